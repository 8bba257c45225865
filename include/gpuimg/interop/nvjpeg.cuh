// JPEG files to images and back, through nvJPEG. Link `CUDA::nvjpeg` and `Threads::Threads`.
#pragma once

#include <gpuimg/interop/nvjpeg_planes.cuh>
#include <gpuimg/ops/convert.cuh>

namespace gpuimg {

struct jpeg_decoder_options {
  /// A larger file is refused from its header, before anything is allocated for it.
  std::int64_t most_pixels = 1 << 28;
  int threads = 0;               ///< How many host threads decode. By default one for each core, up to 16.
  bool may_use_hardware = true;  ///< Whether to use the GPU's JPEG decoder, if it has one.
};

namespace detail {

/// Decodes files to RGB images that its caller provides.
class jpeg_batch_decoder {
 public:
  explicit jpeg_batch_decoder(jpeg_decoder_options options) : decoder_(options.threads, options.may_use_hardware) {
    from_cuda(cudaEventCreateWithFlags(converted_.place(), cudaEventDisableTiming), "making an event").check();
  }

  /// While nvJPEG works, `provide(jobs)` makes room for the images, whose sizes are those of the jobs' planes. Then
  /// `convert(jobs)` must enqueue the reading of the planes on `stream`. The planes of a job that failed are black by
  /// then.
  template <class Provide, class Convert>
  void decode(std::span<const file_bytes> files, std::int64_t most_pixels, cudaStream_t stream, Provide provide,
              Convert convert) {
    if (is_captured(stream)) failure(status_code::bad_value, "decoding files cannot be captured in a graph").check();
    std::vector<jpeg_job> jobs(files.size());
    std::size_t bytes = 0;
    for (std::size_t i = 0; i < files.size(); ++i) {
      jobs[i].file = files[i];
      jobs[i].result = jobs[i].header.read(files[i], most_pixels);
      jobs[i].planes = jobs[i].result ? planes_type::of(jobs[i].header) : black;
      bytes += jobs[i].planes.bytes();
    }
    from_cuda(cudaEventSynchronize(converted_), "waiting for the last batch").check();
    if (bytes > planes_.size()) {
      planes_ = {};
      from_cuda(planes_.grow_to(bytes + bytes / 4, {}), "allocating the files' planes").check();
    }
    auto* next = static_cast<unsigned char*>(planes_.data());
    for (jpeg_job& job : jobs) job.planes.data = std::exchange(next, next + job.planes.bytes());
    decoder_.decode(jobs, [&] { provide(std::span<const jpeg_job>(jobs)); });
    for (jpeg_job& job : jobs) {
      if (job.result.code() == status_code::out_of_memory || job.result.cuda_error() != cudaSuccess) job.result.check();
      if (!job.result) job.planes.data = nullptr;
    }
    convert(std::span<const jpeg_job>(jobs));
    from_cuda(cudaEventRecord(converted_, stream), "recording an event").check();
  }

 private:
  using planes_type = jpeg_planes<memory_space::device>;
  static constexpr planes_type black{.full = {1, 1}};

  jpeg_plane_decoder decoder_;
  growing_block<device_allocator> planes_;
  owned<cudaEvent_t, cudaEventDestroy> converted_;
};

/// Refills a list, which grows if it must.
template <class View>
void refill(view_list<View>& list, const std::vector<View>& views, cudaStream_t stream) {
  const int count = int(views.size());
  if (count > list.capacity()) list = view_list<View>::with_capacity(count, stream);
  list.assign(views.data(), count, stream).check();
}

/// The memory of one decoded batch. The decoder uses it again once nobody else holds it.
struct decoded_batch {
  growing_block<device_allocator> pixels;
  view_list<image_view<const uchar3>> images;
  std::vector<status> results;
};

}  // namespace detail

/// What `jpeg_decoder::decode` returns: a list of upright RGB images, which any chain reads. Keep it until the work
/// that reads it has been enqueued on the decoder's stream, or has ended on any other.
class jpeg_images {
 public:
  int count() const { return batch_->images.count(); }

  /// The image of file `index`, unchecked. That of a file that failed is black.
  image_view<const uchar3> operator[](int index) const { return batch_->images[index]; }

  /// Whether file `index` was decoded and, if not, why.
  const status& status_of(int index) const { return batch_->results[std::size_t(index)]; }

  /// Throws `gpuimg::error` for the first file that failed.
  void check() const {
    for (const status& result : batch_->results) result.check();
  }

 private:
  friend class jpeg_decoder;
  template <class Image>
  friend auto detail::as_view(Image&&);

  explicit jpeg_images(std::shared_ptr<const detail::decoded_batch> batch) : batch_(std::move(batch)) {}
  auto view() const { return detail::as_view(batch_->images); }

  std::shared_ptr<const detail::decoded_batch> batch_;
};

template <>
inline constexpr bool detail::is_owner<jpeg_images> = true;

/// Decodes batches of JPEG files on the current device, to the pixels that Pillow gives. It keeps its memory from one
/// batch to the next, and serves one thread at a time. `stream` must outlive it and its results.
class jpeg_decoder {
 public:
  /// Throws `gpuimg::error` if nvJPEG cannot start.
  explicit jpeg_decoder(cudaStream_t stream = nullptr, jpeg_decoder_options options = {})
      : stream_(stream), most_pixels_(options.most_pixels), decoder_(options) {}

  /// `files` is a range of spans, vectors or strings of bytes. The call waits for nvJPEG, so they may be freed after
  /// it, and the images are then ready in the order of the stream. A file that cannot be decoded spoils no other: ask
  /// `status_of` or `check`. It throws `gpuimg::error` only if memory runs out or CUDA fails.
  template <class Files>
  jpeg_images decode(const Files& files) {
    std::vector<detail::file_bytes> all;
    for (const auto& file : files) {
      static_assert(sizeof *std::data(file) == 1, "gpuimg: decode takes a range of files, each a span of bytes");
      all.emplace_back(reinterpret_cast<const unsigned char*>(std::data(file)), std::size(file));
    }
    const std::shared_ptr<detail::decoded_batch> batch = unused_batch();
    decoder_.decode(
        all, most_pixels_, stream_, [&](auto jobs) { make_room(*batch, jobs); },
        [&](auto jobs) { convert(*batch, jobs); });
    return jpeg_images(batch);
  }

 private:
  std::shared_ptr<detail::decoded_batch> unused_batch() {
    for (const auto& batch : batches_) {
      if (batch.use_count() == 1) return batch;
    }
    // Two are kept, for a program that decodes one batch while it works on another.
    if (batches_.size() == 2) batches_.erase(batches_.begin());
    return batches_.emplace_back(std::make_shared<detail::decoded_batch>());
  }

  void make_room(detail::decoded_batch& batch, std::span<const detail::jpeg_job> jobs) {
    const auto pitch_of = [](extent size) {
      return detail::round_up<std::size_t>(sizeof(uchar3) * unsigned(size.width), 32);
    };
    std::size_t bytes = 0;
    for (const auto& job : jobs) bytes += pitch_of(job.planes.size()) * unsigned(job.planes.size().height);
    if (bytes > batch.pixels.size())
      detail::from_cuda(batch.pixels.grow_to(bytes + bytes / 4, {true, stream_}), "allocating the decoded images")
          .check();
    std::vector<image_view<uchar3>> views;
    auto* next = static_cast<uchar3*>(batch.pixels.data());
    for (const auto& job : jobs) {
      const extent size = job.planes.size();
      views.emplace_back(next, size, pitch_of(size));
      next = detail::moved(next, pitch_of(size) * unsigned(size.height));
    }
    detail::refill(written_, views, stream_);
    detail::refill(batch.images, {views.begin(), views.end()}, stream_);
  }

  /// As a template, it has a kernel only in the files that decode.
  template <class Jobs>
  void convert(detail::decoded_batch& batch, Jobs jobs) {
    std::vector<detail::jpeg_planes<memory_space::device>> planes;
    batch.results.assign(jobs.size(), {});
    for (const auto& job : jobs) {
      const std::size_t index = planes.size();
      if (!job.result)
        batch.results[index] = detail::failure(job.result.code(), "file %zu: %s", index, job.result.message());
      planes.push_back(job.planes);
    }
    detail::refill(planes_, planes, stream_);
    gpuimg::copy(planes_, written_, stream_).check();
  }

  cudaStream_t stream_;
  std::int64_t most_pixels_;
  detail::jpeg_batch_decoder decoder_;
  view_list<detail::jpeg_planes<memory_space::device>> planes_;
  view_list<image_view<uchar3>> written_;
  std::vector<std::shared_ptr<detail::decoded_batch>> batches_;
};

struct jpeg_encoder_options {
  int quality = 90;        ///< From 1 to 100, on libjpeg's scale.
  bool subsamples = true;  ///< Whether colours are stored as 4:2:0, and not as 4:4:4.
};

/// Encodes images on the current device as JPEG files. It serves one thread at a time, and `stream` must outlive it.
class jpeg_encoder {
 public:
  /// Throws `gpuimg::error` if nvJPEG cannot start.
  explicit jpeg_encoder(cudaStream_t stream = nullptr) : work_(stream) {
    detail::from_nvjpeg(nvjpegCreateSimple(library_.place()), "starting nvJPEG").check();
    detail::from_nvjpeg(nvjpegEncoderStateCreate(library_, state_.place(), stream), "making an encoder").check();
    detail::from_nvjpeg(nvjpegEncoderParamsCreate(library_, parameters_.place(), stream), "making an encoder").check();
  }

  /// The file of one image, video frame or chain, of grey or colours without alpha. It waits for the stream. Throws
  /// `gpuimg::error` for a bad source or quality, and for a side over 65,500.
  template <class Source>
  std::vector<std::uint8_t> encode(const Source& source, jpeg_encoder_options options = {}) {
    return encode_with(work_, source, options);
  }

  /// The same on the stream of `work`, whose scratch the chain may use.
  template <class Source>
  std::vector<std::uint8_t> encode_with(workspace& work, const Source& source, jpeg_encoder_options options = {}) {
    constexpr int channel_count = detail::channel_count<detail::pixel_of<const Source>>;
    static_assert(channel_count == 1 || channel_count == 3,
                  "gpuimg: JPEG holds grey or three colours; drop any alpha with convert");
    const extent size = source.size();
    if (options.quality < 1 || options.quality > 100)
      detail::failure(status_code::bad_value, "JPEG quality is %d; it must be from 1 to 100", options.quality).check();
    gpuimg::check(source).check();
    if (detail::is_empty(size) || detail::max_of(size.width, size.height) > 65500)
      detail::failure(status_code::bad_size, "source is %dx%d; JPEG takes sides from 1 to 65500", size.width,
                      size.height)
          .check();
    const std::size_t pitch = detail::round_up(unsigned(size.width), 128U);
    if (const std::size_t bytes = pitch * unsigned(size.height) * channel_count; bytes > planes_.size())
      detail::from_cuda(planes_.grow_to(bytes, {}), "allocating the planes to encode").check();
    nvjpegImage_t image{};
    for (int plane = 0; plane < channel_count; ++plane) {
      image.channel[plane] = static_cast<unsigned char*>(planes_.data()) + pitch * unsigned(size.height * plane);
      image.pitch[plane] = pitch;
    }
    const auto write_as = [&]<class Layout>(Layout) {
      const yuv_view<Layout> frame({{image.channel[0], pitch}, {image.channel[1], pitch}, {image.channel[2], pitch}},
                                   size, yuv_space::bt601_full);
      gpuimg::convert(source, frame, work).check();
    };
    if constexpr (channel_count == 1) {
      gpuimg::convert(source, image_view<std::uint8_t>(image.channel[0], size, pitch), work).check();
    } else {
      options.subsamples ? write_as(i420{}) : write_as(i444{});
    }
    const auto sampling = channel_count == 1 ? NVJPEG_CSS_GRAY : options.subsamples ? NVJPEG_CSS_420 : NVJPEG_CSS_444;
    return compressed(image, size, sampling, options.quality, work.stream());
  }

 private:
  std::vector<std::uint8_t> compressed(const nvjpegImage_t& image, extent size, nvjpegChromaSubsampling_t sampling,
                                       int quality, cudaStream_t stream) {
    const auto must = [](nvjpegStatus_t code) { detail::from_nvjpeg(code, "encoding").check(); };
    const auto wait = [&] { detail::from_cuda(cudaStreamSynchronize(stream), "encoding").check(); };
    must(nvjpegEncoderParamsSetQuality(parameters_, quality, stream));
    must(nvjpegEncoderParamsSetSamplingFactors(parameters_, sampling, stream));
    must(nvjpegEncodeYUV(library_, state_, parameters_, &image, sampling, size.width, size.height, stream));
    std::size_t length = 0;
    must(nvjpegEncodeRetrieveBitstream(library_, state_, nullptr, &length, stream));
    wait();
    std::vector<std::uint8_t> file(length);
    must(nvjpegEncodeRetrieveBitstream(library_, state_, file.data(), &length, stream));
    wait();
    file.resize(length);
    return file;
  }

  workspace work_;
  detail::nvjpeg_handle library_;
  detail::owned<nvjpegEncoderState_t, nvjpegEncoderStateDestroy> state_;
  detail::owned<nvjpegEncoderParams_t, nvjpegEncoderParamsDestroy> parameters_;
  detail::growing_block<detail::device_allocator> planes_;
};

}  // namespace gpuimg
