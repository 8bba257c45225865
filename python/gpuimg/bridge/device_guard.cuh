// Makes the images' GPU the current one for a call, and leaves the caller's thread as it was.
#pragma once

#include <gpuimg/core/status.cuh>

namespace gpuimg::python {

/// It puts back the thread's context, and not its device number: choosing a device creates a context there, which on a
/// thread that has none yet would take half a gigabyte of GPU 0. `Cuda` is the runtime and the driver.
template <class Cuda>
class device_guard {
 public:
  explicit device_guard(int device) : device_(device), callers_(Cuda::context()) {
    // Without a context, the runtime names the device that it last had, and the caller's is 0.
    restores_ = device != (callers_ == nullptr ? 0 : current());
    enter();
  }

  device_guard(const device_guard&) = delete;
  device_guard& operator=(const device_guard&) = delete;

  ~device_guard() {
    if (restores_) Cuda::set_context(callers_);
  }

  /// Again, after the caller's own code has run.
  void enter() const {
    if (Cuda::context() == nullptr || current() != device_)
      detail::from_cuda(Cuda::set_device(device_), "choosing the GPU").check();
  }

 private:
  static int current() {
    int device = 0;
    detail::from_cuda(Cuda::get_device(device), "finding the current GPU").check();
    return device;
  }

  int device_;
  void* callers_;
  bool restores_ = false;
};

}  // namespace gpuimg::python
