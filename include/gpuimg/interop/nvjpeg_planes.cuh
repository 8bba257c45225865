// Decodes a batch of JPEG files to their planes with nvJPEG, on several host threads.
//
// Small files keep the thread that feeds the hardware decoder busy, so two threads take half a batch each. More
// threads, or two for large files, only wait for each other. Each file that the hardware does not take has its entropy
// decoded by itself: on a host thread or, if it is large, on the GPU.
#pragma once

#include <nvjpeg.h>

#include <atomic>
#include <gpuimg/interop/jpeg_planes.cuh>
#include <memory>
#include <thread>
#include <vector>

namespace gpuimg::detail {

inline status from_nvjpeg(nvjpegStatus_t code, const char* action) {
  if (code == NVJPEG_STATUS_SUCCESS) return {};
  if (code == NVJPEG_STATUS_BAD_JPEG || code == NVJPEG_STATUS_INCOMPLETE_BITSTREAM)
    return failure(status_code::bad_value, "it is damaged");
  if (code == NVJPEG_STATUS_JPEG_NOT_SUPPORTED) return failure(status_code::bad_format, "nvJPEG does not support it");
  return failure(code == NVJPEG_STATUS_ALLOCATOR_FAILURE ? status_code::out_of_memory : status_code::cuda_failure,
                 "%s failed with nvJPEG's status %d", action, int(code));
}

/// Owns a handle of nvJPEG or CUDA.
template <class Handle, auto Destroy>
class owned {
 public:
  owned() = default;
  owned(owned&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  owned& operator=(owned&& other) noexcept { return std::swap(handle_, other.handle_), *this; }
  ~owned() {
    if (handle_ != nullptr) Destroy(handle_);
  }

  operator Handle() const { return handle_; }
  /// For the call that creates it.
  Handle* place() { return &handle_; }

 private:
  Handle handle_ = nullptr;
};

using nvjpeg_handle = owned<nvjpegHandle_t, nvjpegDestroy>;

/// From this size on, decoding a file takes longer than handing it to the GPU.
inline constexpr int large_file_pixels = 1 << 20;

struct jpeg_job {
  file_bytes file;
  jpeg_header header;
  jpeg_planes<memory_space::device> planes;
  status result;

  nvjpegImage_t destination() const {
    nvjpegImage_t image{};
    for (int plane = 0; plane < header.components; ++plane) {
      image.channel[plane] = planes.data + planes.start(plane);
      image.pitch[plane] = unsigned(planes.pitch(plane));
    }
    return image;
  }
};

/// What one host thread decodes with. Each part is made when it is first needed.
class jpeg_worker {
 public:
  /// Returns once the planes are written. A file that fails gets its own `result`.
  void decode(nvjpegHandle_t library, std::span<jpeg_job* const> jobs, bool in_hardware) {
    if (in_hardware && decode_in_hardware(library, jobs)) return;
    for (jpeg_job* job : jobs) job->result = decode_alone(library, *job);
  }

 private:
  struct entropy_decoder {
    owned<nvjpegJpegDecoder_t, nvjpegDecoderDestroy> decoder;
    owned<nvjpegBufferPinned_t, nvjpegBufferPinnedDestroy> pinned;
    owned<nvjpegBufferDevice_t, nvjpegBufferDeviceDestroy> on_device;
    owned<nvjpegJpegStream_t, nvjpegJpegStreamDestroy> parsed;
    owned<nvjpegDecodeParams_t, nvjpegDecodeParamsDestroy> parameters;
    owned<nvjpegJpegState_t, nvjpegJpegStateDestroy> state;

    nvjpegStatus_t create(nvjpegHandle_t library, nvjpegBackend_t backend) {
      nvjpegStatus_t code = nvjpegDecoderCreate(library, backend, decoder.place());
      if (code == 0) code = nvjpegBufferPinnedCreate(library, nullptr, pinned.place());
      if (code == 0) code = nvjpegBufferDeviceCreate(library, nullptr, on_device.place());
      if (code == 0) code = nvjpegJpegStreamCreate(library, parsed.place());
      if (code == 0) code = nvjpegDecodeParamsCreate(library, parameters.place());
      if (code == 0) code = nvjpegDecodeParamsSetOutputFormat(parameters, NVJPEG_OUTPUT_UNCHANGED);
      if (code == 0) code = nvjpegDecoderStateCreate(library, decoder, state.place());
      if (code == 0) code = nvjpegStateAttachPinnedBuffer(state, pinned);
      return code == 0 ? nvjpegStateAttachDeviceBuffer(state, on_device) : code;
    }
  };

  status make_stream() {
    if (stream_ != nullptr) return {};
    return from_cuda(cudaStreamCreateWithFlags(stream_.place(), cudaStreamNonBlocking), "making a stream to decode on");
  }

  /// Returns false if any file is bad, since nvJPEG then fails the whole batch and does not say which.
  bool decode_in_hardware(nvjpegHandle_t library, std::span<jpeg_job* const> jobs) {
    std::vector<const unsigned char*> files;
    std::vector<std::size_t> lengths;
    // nvcc 13.0 crashes on a vector of this struct, which has no name of its own.
    const auto destinations = std::make_unique<nvjpegImage_t[]>(jobs.size());
    for (const jpeg_job* job : jobs) {
      destinations[files.size()] = job->destination();
      files.push_back(job->file.data());
      lengths.push_back(job->file.size());
    }
    if (!make_stream() || (batch_ == nullptr && nvjpegJpegStateCreate(library, batch_.place()) != 0)) return false;
    nvjpegStatus_t code = nvjpegDecodeBatchedInitialize(library, batch_, int(jobs.size()), 1, NVJPEG_OUTPUT_UNCHANGED);
    if (code == 0)
      code = nvjpegDecodeBatched(library, batch_, files.data(), lengths.data(), destinations.get(), stream_);
    return cudaStreamSynchronize(stream_) == cudaSuccess && code == 0;
  }

  status decode_alone(nvjpegHandle_t library, const jpeg_job& job) {
    if (status result = make_stream(); !result) return result;
    const auto [width, height] = job.header.size;
    const bool on_gpu = job.header.suits_hardware && width * height >= large_file_pixels;
    std::unique_ptr<entropy_decoder>& own = decoders_[int(on_gpu)];
    if (own == nullptr) {
      auto made = std::make_unique<entropy_decoder>();
      const nvjpegStatus_t code = made->create(library, on_gpu ? NVJPEG_BACKEND_GPU_HYBRID : NVJPEG_BACKEND_HYBRID);
      if (code != 0) return from_nvjpeg(code, "making a decoder");
      own = std::move(made);
    }
    nvjpegImage_t destination = job.destination();
    nvjpegStatus_t code = nvjpegJpegStreamParse(library, job.file.data(), job.file.size(), 0, 0, own->parsed);
    if (code == 0) code = check_sizes(own->parsed, job);
    if (code == 0)
      code = nvjpegDecodeJpeg(library, own->decoder, own->state, own->parsed, &destination, own->parameters, stream_);
    const cudaError_t error = cudaStreamSynchronize(stream_);
    return error != cudaSuccess ? from_cuda(error, "decoding") : from_nvjpeg(code, "decoding");
  }

  /// The planes have only the room that `jpeg_header` found, so nvJPEG must have read the header alike.
  static nvjpegStatus_t check_sizes(nvjpegJpegStream_t parsed, const jpeg_job& job) {
    unsigned components = 0;
    bool agree = nvjpegJpegStreamGetComponentsNum(parsed, &components) == 0 && int(components) == job.header.components;
    for (unsigned plane = 0; agree && plane < components; ++plane) {
      unsigned width = 0;
      unsigned height = 0;
      agree = nvjpegJpegStreamGetComponentDimensions(parsed, plane, &width, &height) == 0 &&
              extent{int(width), int(height)} == (plane == 0 ? job.planes.full : job.planes.chroma);
    }
    return agree ? NVJPEG_STATUS_SUCCESS : NVJPEG_STATUS_JPEG_NOT_SUPPORTED;
  }

  owned<cudaStream_t, cudaStreamDestroy> stream_;
  owned<nvjpegJpegState_t, nvjpegJpegStateDestroy> batch_;
  std::unique_ptr<entropy_decoder> decoders_[2];
};

class jpeg_plane_decoder {
 public:
  /// For the current device.
  jpeg_plane_decoder(int threads, bool may_use_hardware) {
    from_cuda(cudaGetDevice(&device_), "finding the device").check();
    unsigned cores = 0;
    if (!may_use_hardware || nvjpegCreateEx(NVJPEG_BACKEND_HARDWARE, nullptr, nullptr, 0, library_.place()) != 0 ||
        nvjpegGetHardwareDecoderInfo(library_, &engines_, &cores) != 0) {
      engines_ = 0;
      library_ = {};
      from_nvjpeg(nvjpegCreateSimple(library_.place()), "starting nvJPEG").check();
    }
    workers_.resize(std::size_t(threads > 0 ? threads : clamp(int(std::thread::hardware_concurrency()), 1, 16)));
  }

  /// Decodes the jobs that have not failed yet, and waits for them. The caller's thread runs `meanwhile()` first.
  template <class Meanwhile>
  void decode(std::span<jpeg_job> jobs, Meanwhile meanwhile) {
    std::vector<jpeg_job*> together;
    std::vector<jpeg_job*> alone;
    for (jpeg_job& job : jobs) {
      if (job.result) (engines_ > 0 && job.header.suits_hardware ? together : alone).push_back(&job);
    }
    std::size_t pixels = 0;
    for (const jpeg_job* job : together)
      pixels += std::size_t(job->header.size.width) * unsigned(job->header.size.height);
    const bool are_small = pixels < together.size() * large_file_pixels;
    const std::size_t cut = are_small ? together.size() / 2 / engines_ * engines_ : 0;
    const std::span<jpeg_job* const> halves[] = {std::span(together).subspan(cut), std::span(together).first(cut)};
    std::atomic<std::size_t> next_half = 0;
    std::atomic<std::size_t> next_alone = 0;
    const auto work = [&](std::size_t number) {
      static_cast<void>(cudaSetDevice(device_));  // If it fails, so does each file.
      for (std::size_t half = 0; number < 2 && (half = next_half++) < 2 && !halves[half].empty();)
        workers_[number].decode(library_, halves[half], true);
      for (std::size_t at = next_alone++; at < alone.size(); at = next_alone++)
        workers_[number].decode(library_, {&alone[at], 1}, false);
    };
    std::vector<std::jthread> threads;
    const std::size_t count = min_of(alone.size() + unsigned(!together.empty()) + unsigned(cut > 0), workers_.size());
    for (std::size_t number = 0; jobs.size() > 1 && number < count; ++number) threads.emplace_back(work, number);
    meanwhile();
    if (jobs.size() == 1) work(0);
  }

 private:
  int device_ = 0;
  unsigned engines_ = 0;  ///< Of the hardware decoder.
  nvjpeg_handle library_;
  std::vector<jpeg_worker> workers_;
};

}  // namespace gpuimg::detail
