#include <array>
#include <gpuimg/detail/dispatch/check.cuh>
#include <gpuimg/interop/runtime.cuh>
#include <gpuimg/memory/image.cuh>
#include <utility>

#include "c_call.cuh"

namespace gpuimg::detail {
namespace {

static_assert(GPUIMG_I010 == int(runtime::format::i010) &&
              GPUIMG_PILLOW_NEAREST == int(runtime::filter::pillow_nearest) &&
              GPUIMG_BT2020_FULL == int(yuv_space::bt2020_full) && GPUIMG_BAD_FORMAT == int(status_code::bad_format));

constexpr std::size_t most_arguments = 3;

__global__ void nothing() {}

/// Fails without a GPU, and with one that the library has no code for.
cudaError_t find_gpu() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, nothing);
}

gpuimg_result result_of(const status& outcome, gpuimg_backend backend = GPUIMG_ANY) {
  gpuimg_result result{int(outcome.code()), outcome ? backend : GPUIMG_ANY, {}};
  std::snprintf(result.message, sizeof result.message, "%s", outcome.message());
  return result;
}

template <class View>
View view_from(const gpuimg_image& image) {
  return {
      image.data, {image.width, image.height}, runtime::format(image.format), image.pitch, yuv_space(image.yuv_space)};
}

/// A device copy of a host image, freed in the order of the stream.
class staged_image {
 public:
  staged_image() = default;
  staged_image(const staged_image&) = delete;
  staged_image& operator=(const staged_image&) = delete;
  ~staged_image() {
    if (memory_ != nullptr) allocator_.free(memory_);
  }

  /// Points `view`, which is `argument`'s, at the copy.
  status stage(const c_argument& argument, runtime::view& view, cudaStream_t stream) {
    allocator_.stream = stream;
    const auto measure = [&]<class T>(T) {
      const auto image = typed<T>(view_from<runtime::host_view>(*argument.image));
      if (status result = check_chain(image, argument.name, false); !result || is_empty(image.size())) return result;
      if constexpr (pixel<T>) {
        host_ = layout_of(image);
        view.pitch = 0;
      } else {  // Its planes go together, as one long row.
        const byte_bounds span = bounds_of(image);
        host_ = {span.first, {1, 1}, span.end - span.first, span.end - span.first, 1, {}};
      }
      return status();
    };
    if (status result = with_format(view.format, argument.name, all_formats{}, measure);
        !result || is_empty(host_.size))
      return result;
    const std::size_t bytes = host_.row_bytes() * unsigned(host_.size.height);
    char action[80];
    std::snprintf(action, sizeof action, "allocating %zu bytes for a device copy of %s", bytes, argument.name);
    if (status result = from_cuda(allocator_.allocate(&memory_, bytes), action); !result) return result;
    host_data_ = std::exchange(view.data, memory_);
    return argument.how == use::written ? status()
                                        : move(memory_, host_.row_bytes(), host_data_, host_.pitch, "the upload");
  }

  status download() const {
    return memory_ == nullptr ? status() : move(host_data_, host_.pitch, memory_, host_.row_bytes(), "the download");
  }

 private:
  status move(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch, const char* action) const {
    if (host_.size.height == 1)
      return from_cuda(cudaMemcpyAsync(to, from, host_.row_bytes(), cudaMemcpyDefault, allocator_.stream), action);
    return from_cuda(cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, host_.row_bytes(), unsigned(host_.size.height),
                                       cudaMemcpyDefault, allocator_.stream),
                     action);
  }

  layout host_{};
  void* host_data_ = nullptr;
  void* memory_ = nullptr;
  device_allocator allocator_{.in_stream_order = true};
};

status run_on_gpu(std::span<const c_argument> arguments, const c_work<runtime::view>& work, cudaStream_t stream) {
  std::array<runtime::view, most_arguments> views;
  std::array<staged_image, most_arguments> staged;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    views[i] = view_from<runtime::view>(*arguments[i].image);
    if (arguments[i].image->memory == GPUIMG_DEVICE_MEMORY) continue;
    if (status result = staged[i].stage(arguments[i], views[i], stream); !result) return result;
  }
  if (status result = work(views.data(), stream); !result) return result;
  return staged[arguments.size() - 1].download();  // What is written comes last.
}

}  // namespace

gpuimg_result run_c_call(std::span<const c_argument> arguments, const gpuimg_options* options,
                         const c_work<runtime::host_view>& on_host, const c_work<runtime::view>& on_device) noexcept {
  const auto [backend, any_stream] = options != nullptr ? *options : gpuimg_options{GPUIMG_ANY, nullptr};
  if (backend < GPUIMG_ANY || backend > GPUIMG_GPU)
    return result_of(failure(status_code::bad_value, "backend is %d; it must be from 0 to 2", backend));
  std::size_t in_host_memory = 0;
  for (const auto& [name, image, how] : arguments) {
    if (image == nullptr) return result_of(failure(status_code::null_pointer, "%s is a null pointer", name));
    if (image->memory != GPUIMG_HOST_MEMORY && (image->memory != GPUIMG_DEVICE_MEMORY || backend == GPUIMG_CPU)) {
      return result_of(failure(
          status_code::bad_value,
          "%s memory is %d; it must be GPUIMG_HOST_MEMORY, or GPUIMG_DEVICE_MEMORY if the backend is not GPUIMG_CPU",
          name, image->memory));
    }
    in_host_memory += std::size_t(image->memory == GPUIMG_HOST_MEMORY);
  }

  const cudaError_t no_gpu = backend == GPUIMG_CPU ? cudaErrorNoDevice : find_gpu();
  if (no_gpu == cudaSuccess) {
    const auto stream = static_cast<cudaStream_t>(any_stream);
    const status outcome = run_on_gpu(arguments, on_device, stream);
    // After a failure too, because an upload may still be reading the caller's memory.
    const status waited =
        in_host_memory > 0 ? from_cuda(cudaStreamSynchronize(stream), "waiting for the stream") : status();
    return result_of(outcome ? waited : outcome, GPUIMG_GPU);
  }
  if (backend == GPUIMG_GPU || in_host_memory < arguments.size()) return result_of(from_cuda(no_gpu, "finding a GPU"));
  std::array<runtime::host_view, most_arguments> views;
  for (std::size_t i = 0; i < arguments.size(); ++i) views[i] = view_from<runtime::host_view>(*arguments[i].image);
  return result_of(on_host(views.data(), nullptr), GPUIMG_CPU);
}

}  // namespace gpuimg::detail

namespace gi = gpuimg;

int gpuimg_has_gpu(void) { return int(gi::detail::find_gpu() == cudaSuccess); }

const char* gpuimg_format_name(int format) { return gi::runtime::name_of(gi::runtime::format(format)); }

gpuimg_result gpuimg_parse_format(const char* name, int* format) {
  if (name == nullptr || format == nullptr)
    return gi::detail::result_of(gi::detail::failure(gi::status_code::null_pointer, "%s is a null pointer",
                                                     name == nullptr ? "name" : "format"));
  gi::runtime::format parsed{};
  const gi::status outcome = gi::runtime::parse(name, parsed);
  if (outcome) *format = int(parsed);
  return gi::detail::result_of(outcome);
}
