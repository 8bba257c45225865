// The Python package's guard of the current GPU, against a model of CUDA that has two. Few machines do.
#include "../python/gpuimg/bridge/device_guard.cuh"

#include <set>

#include "support/testing.cuh"

namespace {

/// As CUDA 12 and later: choosing a device creates its context, and makes that the thread's.
struct two_gpus {
  static inline int contexts[2];
  static inline void* current = nullptr;
  static inline int last_device = 0;
  static inline std::set<int> started;

  two_gpus() {
    current = nullptr;
    last_device = 0;
    started.clear();
  }

  static void* context() { return current; }
  static void set_context(void* context) { current = context; }
  static cudaError_t get_device(int& device) {
    device = current == nullptr ? last_device : int(static_cast<int*>(current) - contexts);
    return cudaSuccess;
  }
  static cudaError_t set_device(int device) {
    started.insert(last_device = device);
    current = &contexts[device];
    return cudaSuccess;
  }
};

using guard = gi::python::device_guard<two_gpus>;

}  // namespace

TEST_CASE_METHOD(two_gpus, "A new thread that works on GPU 1 starts no context on GPU 0") {
  for (int call = 0; call < 2; ++call) {
    const guard on_second(1);
    int device = 0;
    get_device(device);
    REQUIRE(device == 1);
  }
  REQUIRE(current == nullptr);
  REQUIRE(started == std::set{1});
}

TEST_CASE_METHOD(two_gpus, "The GPU is chosen again after a callback, and the caller gets its own back") {
  set_device(0);
  {
    const guard on_second(1);
    set_device(0);
    on_second.enter();
    REQUIRE(current == &contexts[1]);
  }
  REQUIRE(current == &contexts[0]);
}
