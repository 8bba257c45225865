// JPEG files on a GPU.
#pragma once

#include <gpuimg/interop/nvjpeg.cuh>
#include <list>
#include <mutex>

#include "images.cuh"

namespace gpuimg::python {

/// Runs `use(coder)` with one that no other thread has. Starting one takes milliseconds, so they are kept, and past the
/// end of the program, when CUDA may be gone.
template <class Coder, class Use, class... Argument>
void with_idle(int device, Use use, Argument... arguments) {
  static std::mutex guard;
  static auto& idle = *new std::list<std::pair<int, Coder>>;
  std::list<std::pair<int, Coder>> own;
  {
    const std::scoped_lock lock(guard);
    for (auto kept = idle.begin(); kept != idle.end(); ++kept) {
      if (kept->first != device) continue;
      own.splice(own.end(), idle, kept);
      break;
    }
  }
  if (own.empty()) own.emplace_back(device, Coder(arguments...));
  use(own.front().second);
  const std::scoped_lock lock(guard);
  idle.splice(idle.end(), own);
}

/// A row of Python's table. A file that nvJPEG has not decoded gets a length of 0.
struct file_in_memory {
  const unsigned char* data;
  std::size_t length;
};

inline void decode_files(call& in, int table_at, double most_pixels) {
  const auto& table = cell_of<DLTensor>(in[table_at]);
  const std::span given(reinterpret_cast<file_in_memory*>(first_byte_of(table)), std::size_t(table.shape[0]));
  std::vector<file_bytes> files;
  for (const file_in_memory& file : given) files.emplace_back(file.data, file.length);
  std::vector<image_view<uchar3>> images;
  const auto provide = [&](std::span<const jpeg_job> jobs) {
    for (const jpeg_job& job : jobs) {
      const extent size = job.planes.size();
      images.emplace_back(reinterpret_cast<uchar3*>(in.result<std::uint8_t>({size.height, size.width, 3})), size);
    }
  };
  const auto convert = [&](std::span<const jpeg_job> jobs) {
    const int count = int(jobs.size());
    copy(listed(in, count, [&](int i) { return jobs[i].planes; }), listed(in, count, [&](int i) { return images[i]; }),
         in.stream())
        .check();
    for (int i = 0; i < count; ++i) given[i].length *= unsigned(bool(jobs[i].result));
  };
  const auto decode = [&](jpeg_batch_decoder& decoder) {
    decoder.decode(files, std::int64_t(most_pixels), in.stream(), provide, convert);
  };
  with_idle<jpeg_batch_decoder>(in.device(), decode, jpeg_decoder_options{});
}

template <class Image>
void encode_file(call& in, const Image& image, jpeg_encoder_options options) {
  workspace work = in.work();
  with_idle<jpeg_encoder>(in.device(),
                          [&](jpeg_encoder& encoder) { in.give(encoder.encode_with(work, image, options)); });
}

}  // namespace gpuimg::python
