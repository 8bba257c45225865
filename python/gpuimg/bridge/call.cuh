// One call from Python: its arguments, its device and stream, its memory and its errors.
//
// It uses only the C interface of TVM FFI, which is stable and costs the compiler no time.
#pragma once

#include <tvm/ffi/c_api.h>
#include <tvm/ffi/extra/c_env_api.h>

#include <gpuimg/interop/strided_array.cuh>
#include <gpuimg/memory/workspace.cuh>
#include <span>

#include "device_guard.cuh"
#include "driver.cuh"

namespace gpuimg::python {

using namespace detail;

/// The same source serves arrays on a GPU and on the host.
#ifdef GPUIMG_DETAIL_LAUNCHES
inline constexpr memory_space space = memory_space::device;
#else
inline constexpr memory_space space = memory_space::host;
#endif
inline constexpr bool on_gpu = space == memory_space::device;

/// Thrown once Python's exception has been set.
struct raised {};

template <class... Value>
[[noreturn]] void refuse(const char* exception, const char* format, Value... values) {
  char message[400];
  std::snprintf(message, sizeof message, format, values...);
  TVMFFIErrorSetRaisedFromCStr(exception, message);
  throw raised{};
}

// Python passes bytes, arrays and lists of those.

template <class Cell>
const Cell& cell_of(const TVMFFIAny& object) {
  return *reinterpret_cast<const Cell*>(object.v_obj + 1);
}

inline std::span<const char> bytes_in(const TVMFFIAny& given) {
  if (given.type_index == kTVMFFISmallBytes) return {given.v_bytes, given.small_str_len};
  return {cell_of<TVMFFIByteArray>(given).data, cell_of<TVMFFIByteArray>(given).size};
}

inline std::span<const TVMFFIAny> items_in(const TVMFFIAny& given) {
  const auto& list = cell_of<TVMFFISeqCell>(given);
  return {static_cast<const TVMFFIAny*>(list.data), std::size_t(list.size)};
}

/// A number from Python, which takes the type of whatever it initializes.
struct any_number {
  double value;

  template <class T>
    requires std::is_arithmetic_v<T> || std::is_enum_v<T>
  operator T() const {
    if constexpr (std::is_enum_v<T>) {
      return T(int(value));
    } else {
      return T(value);
    }
  }
};

/// `T{numbers...}`, from `Count` doubles that may lie at any address.
template <class T, int Count>
T made_from(std::span<const char> bytes) {
  if (bytes.size() != Count * sizeof(double))
    refuse("RuntimeError", "a value has %zu bytes, and not %d numbers", bytes.size(), Count);
  return [&]<int... Index>(std::integer_sequence<int, Index...>) {
    return T{any_number{from_bytes<double>(&bytes[Index * sizeof(double)])}...};
  }(std::make_integer_sequence<int, Count>{});
}

inline bool is_on_host(const DLTensor& tensor) {
  return tensor.device.device_type == kDLCPU || tensor.device.device_type == kDLCUDAHost;
}

inline unsigned char* first_byte_of(const DLTensor& tensor) {
  return moved(static_cast<unsigned char*>(tensor.data), tensor.byte_offset);
}

#ifdef GPUIMG_DETAIL_LAUNCHES
/// Bytes that travel as a kernel's argument. Unlike a copy from the host, that never waits and can be captured.
template <int Capacity>
struct parcel {
  uint4 vectors[Capacity];
  uint4* destination;
  int count;
};

#ifdef __CUDACC__
template <class Parcel>
__global__ void deliver(const __grid_constant__ Parcel given) {
  for (int i = int(threadIdx.x); i < given.count; i += int(blockDim.x)) given.destination[i] = given.vectors[i];
}
#else
template <class Parcel>
void deliver(Parcel given);
#endif

using current_device = device_guard<cuda_calls>;
#else
struct current_device {
  explicit current_device(int) {}
  void enter() const {}
};
#endif

/// The arguments that every call starts with.
enum common_argument { waits_at, checks_at, graph_flag_at, allocate_at, device_at, stream_at, own_at };

class call {
 public:
  call(const TVMFFIAny* arguments, TVMFFIAny* result)
      : allocate_(arguments[allocate_at].v_obj),
        device_(int(arguments[device_at].v_int64)),
        guard_(device_),
        checks_values_(arguments[checks_at].v_int64 != 0),
        own_(arguments + own_at),
        result_(result) {
    if constexpr (on_gpu) {
      const TVMFFIAny& stream = arguments[stream_at];
      stream_ = static_cast<cudaStream_t>(stream.type_index == kTVMFFINone ? TVMFFIEnvGetStream(kDLCUDA, device_)
                                                                           : stream.v_ptr);
      if (arguments[graph_flag_at].v_ptr != nullptr) set_when_graph_ends(arguments[graph_flag_at].v_ptr);
    }
  }

  call(const call&) = delete;
  call& operator=(const call&) = delete;

  ~call() {
    while (kept_ != nullptr) delete std::exchange(kept_, kept_->next);
  }

  const TVMFFIAny& operator[](int index) const { return own_[index]; }
  int device() const { return device_; }
  cudaStream_t stream() const { return stream_; }

  /// Whether the values of that array can be checked now. Those that JAX traces only stand in for the real ones.
  bool can_check(int index) const {
    return checks_values_ && own_[index].type_index == kTVMFFITensor && is_on_host(cell_of<DLTensor>(own_[index]));
  }

  template <class T, int Count>
  T made(int index) const {
    return made_from<T, Count>(bytes_in(own_[index]));
  }

  /// An array that must lie where the work runs.
  const DLTensor& tensor(const TVMFFIAny& given, const char* name) const {
    if (given.type_index != kTVMFFITensor) refuse("TypeError", "%s is no array", name);
    const auto& tensor = cell_of<DLTensor>(given);
    const int device = is_on_host(tensor) ? -1 : tensor.device.device_id;
    if (device == device_) return tensor;
    if (device < 0) refuse("ValueError", "%s is on the host, but the images are on GPU %d", name, device_);
    if (device_ < 0) refuse("ValueError", "%s is on GPU %d, but the images are on the host", name, device);
    refuse("ValueError", "%s is on GPU %d, but the images are on GPU %d", name, device, device_);
  }

  /// A new array of the caller's library, which Python then returns. An axis of -1 is left out.
  template <class Number>
  Number* result(std::initializer_list<std::int64_t> shape) {
    return static_cast<Number*>(allocate(true, number_type::of<Number>(), shape));
  }

  /// The same for memory that only this call's work uses. It suits any type's alignment.
  void* scratch(std::size_t bytes) { return allocate(false, number_type::of<std::uint8_t>(), {std::int64_t(bytes)}); }

  workspace work() {
    const auto lend = [](void* self, std::size_t bytes) { return static_cast<call*>(self)->scratch(bytes); };
    return workspace_access::borrowing_from({lend, this}, stream_);
  }

  /// Values of the host's where the work can read them. For a GPU they are copied at once.
  template <class T>
  const T* readable(const T* values, std::size_t count) {
    if constexpr (on_gpu) {
      return static_cast<const T*>(upload(values, count * sizeof(T)));
    } else {
      return values;
    }
  }

  /// The same for an argument's values, which stay as they are. They may be a part of what has been copied already.
  template <class T>
  const T* readable_once(const T* values, std::size_t count) {
    const auto address = reinterpret_cast<std::uintptr_t>(values);
    for (const uploaded* known = uploads_; known != nullptr; known = known->next) {
      const std::size_t offset = address - known->from;
      if (offset % sizeof(uint4) == 0 && offset <= known->bytes && count * sizeof(T) <= known->bytes - offset)
        return reinterpret_cast<const T*>(static_cast<const char*>(known->to) + offset);
    }
    uploads_ = &keep(uploaded{address, count * sizeof(T), readable(values, count), uploads_});
    return static_cast<const T*>(uploads_->to);
  }

  /// Keeps `value` until the call ends.
  template <class T>
  T& keep(T value) {
    auto* const made = new holder<T>(kept_, std::move(value));
    kept_ = made;
    return made->value;
  }

  /// Sets what the function returns to Python.
  void give(std::int64_t number) {
    result_->type_index = kTVMFFIInt;
    result_->v_int64 = number;
  }

  void give(std::span<const std::uint8_t> bytes) {
    const TVMFFIByteArray array{reinterpret_cast<const char*>(bytes.data()), bytes.size()};
    if (TVMFFIBytesFromByteArray(&array, result_) != 0) throw raised{};
  }

  /// For a call that runs outside its library's stream.
  void wait() const {
    if constexpr (on_gpu) from_cuda(cudaStreamSynchronize(stream_), "waiting for the result").check();
  }

 private:
  struct uploaded {
    std::uintptr_t from;
    std::size_t bytes;
    const void* to;
    const uploaded* next;
  };

  struct kept {
    kept* next;

    explicit kept(kept* before) : next(before) {}
    virtual ~kept() = default;
  };

  template <class T>
  struct holder : kept {
    T value;

    holder(kept* before, T given) : kept(before), value(std::move(given)) {}
  };

  void* allocate(bool is_result, number_type type, std::initializer_list<std::int64_t> shape) {
    TVMFFIAny arguments[8] = {};
    int count = 0;
    const auto add = [&](std::int64_t number) {
      arguments[count].type_index = kTVMFFIInt;
      arguments[count++].v_int64 = number;
    };
    for (const int number : {int(is_result), int(type.kind), type.bits}) add(number);
    for (const std::int64_t length : shape) {
      if (length >= 0) add(length);
    }
    TVMFFIAny address{};
    if (TVMFFIFunctionCall(allocate_, arguments, count, &address) != 0) throw raised{};
    guard_.enter();
    return address.v_ptr;
  }

#ifdef GPUIMG_DETAIL_LAUNCHES
  void* upload(const void* values, std::size_t bytes) {
    auto* const copy = static_cast<uint4*>(scratch(round_up(bytes, sizeof(uint4))));
    // A launch takes longer the larger its argument is, whatever it uses of that.
    if (bytes <= 4 * sizeof(parcel<248>)) return send<parcel<248>>(values, bytes, copy);
    return send<parcel<2040>>(values, bytes, copy);
  }

  template <class Parcel>
  void* send(const void* values, std::size_t bytes, uint4* copy) const {
    Parcel next{};
    for (std::size_t done = 0; done < bytes; done += sizeof next.vectors) {
      const std::size_t part = min_of(bytes - done, sizeof next.vectors);
      memcpy(next.vectors, static_cast<const char*>(values) + done, part);
      next.destination = copy + done / sizeof(uint4);
      next.count = int(divide_up(part, sizeof(uint4)));
      const cudaLaunchConfig_t config{1, 256, 0, stream_, nullptr, 0};
      launch_kernel(config, deliver<Parcel>, next).check();
    }
    return copy;
  }

  /// Python keeps the arrays of a captured call until this `int` is set, when the graph and its copies are gone.
  void set_when_graph_ends(void* flag) const {
    cudaStreamCaptureStatus capture{};
    cudaGraph_t graph = nullptr;
    cudaUserObject_t watcher = nullptr;
    const auto set = [](void* own) { *static_cast<volatile int*>(own) = 1; };
    const char* const action = "tying the call's memory to its graph";
    from_cuda(cudaStreamGetCaptureInfo(stream_, &capture, nullptr, &graph), action).check();
    from_cuda(cudaUserObjectCreate(&watcher, flag, set, 1, cudaUserObjectNoDestructorSync), action).check();
    from_cuda(cudaGraphRetainUserObject(graph, watcher, 1, cudaGraphUserObjectMove), action).check();
  }
#else
  void* upload(const void* values, std::size_t bytes);
  void set_when_graph_ends(void* flag) const;
#endif

  TVMFFIObjectHandle allocate_;
  int device_;  ///< -1 for the host.
  current_device guard_;
  bool checks_values_;
  cudaStream_t stream_ = nullptr;
  const TVMFFIAny* own_;
  TVMFFIAny* result_;
  kept* kept_ = nullptr;
  const uploaded* uploads_ = nullptr;
};

/// Runs `body`, and turns what it throws into Python's exceptions.
inline int enter(void (*body)(call&), const TVMFFIAny* arguments, TVMFFIAny* result) {
  try {
    call in(arguments, result);
    body(in);
    if (arguments[waits_at].v_int64 != 0) in.wait();
    return 0;
  } catch (const error& refusal) {
    const status_code code = refusal.status().code();
    TVMFFIErrorSetRaisedFromCStr(code == status_code::out_of_memory  ? "MemoryError"
                                 : code == status_code::cuda_failure ? "RuntimeError"
                                                                     : "ValueError",
                                 refusal.what());
  } catch (const std::bad_alloc&) {
    TVMFFIErrorSetRaisedFromCStr("MemoryError", "out of host memory");
  } catch (raised) {
  }
  return -1;
}

}  // namespace gpuimg::python
