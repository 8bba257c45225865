// gpuimg_bench_files FILE...: the wall time from JPEG files in memory to an ImageNet tensor, beside that of nvJPEG's
// own batched call. benchmarks/inference.py saves such files, and holds the pixels to Pillow's.
#include <algorithm>
#include <chrono>
#include <fstream>
#include <gpuimg/gpuimg.cuh>
#include <gpuimg/interop/nvjpeg.cuh>
#include <iostream>

namespace gi = gpuimg;
namespace views = gi::views;
using file = std::vector<unsigned char>;

namespace {

/// The median of 21 runs, each until the GPU is idle.
template <class Work>
double milliseconds(Work work) {
  std::vector<double> times;
  for (int run = 0; run < 21; ++run) {
    const auto start = std::chrono::steady_clock::now();
    work();
    gi::detail::from_cuda(cudaDeviceSynchronize(), "waiting").check();
    times.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  std::sort(times.begin(), times.end());
  return times[10];
}

/// To planes, on the hardware decoder.
double time_nvjpeg(const std::vector<file>& files, const gi::jpeg_images& decoded) {
  const auto must = [](nvjpegStatus_t code) { gi::detail::from_nvjpeg(code, "nvJPEG alone").check(); };
  gi::detail::nvjpeg_handle library;
  gi::detail::owned<nvjpegJpegState_t, nvjpegJpegStateDestroy> state;
  must(nvjpegCreateEx(NVJPEG_BACKEND_HARDWARE, nullptr, nullptr, 0, library.place()));
  must(nvjpegJpegStateCreate(library, state.place()));
  must(nvjpegDecodeBatchedInitialize(library, state, decoded.count(), 1, NVJPEG_OUTPUT_UNCHANGED));
  std::vector<const unsigned char*> starts;
  std::vector<std::size_t> lengths;
  std::vector<gi::image<std::uint8_t>> memory;
  const auto planes = std::make_unique<nvjpegImage_t[]>(files.size());
  for (int i = 0; i < decoded.count(); ++i) {
    starts.push_back(files[i].data());
    lengths.push_back(files[i].size());
    const int side = gi::detail::round_up(std::max(decoded[i].size().width, decoded[i].size().height), 256);
    for (int plane = 0; plane < 3; ++plane) {
      planes[i].channel[plane] = memory.emplace_back(gi::extent{side, side}).data();
      planes[i].pitch[plane] = memory.back().pitch();
    }
  }
  return milliseconds(
      [&] { must(nvjpegDecodeBatched(library, state, starts.data(), lengths.data(), planes.get(), nullptr)); });
}

}  // namespace

int main(int count, char** arguments) try {
  std::vector<file> files;
  for (const char* path : std::span(arguments + 1, arguments + count)) {
    std::ifstream opened(path, std::ios::binary);
    files.emplace_back(std::istreambuf_iterator<char>(opened), std::istreambuf_iterator<char>());
  }
  gi::image<float3> memory({224 * 224 * int(files.size()), 1});
  const auto tensor = gi::nchw<float3>(&memory.data()->x, int(files.size()), {224, 224});
  const auto prepare = views::resize_centre_crop({224, 224}, 256) | views::convert<float3>() |
                       views::normalize(float3{0.485F, 0.456F, 0.406F}, float3{0.229F, 0.224F, 0.225F});
  for (const bool may_use_hardware : {false, true}) {
    gi::jpeg_decoder decoder(nullptr, {.may_use_hardware = may_use_hardware});
    const double ours = milliseconds([&] {
      const gi::jpeg_images photos = decoder.decode(files);
      photos.check();
      gi::copy(photos | prepare, tensor).check();
    });
    std::cout << files.size() << " files to a tensor, " << (may_use_hardware ? "with" : "without")
              << " the hardware decoder: " << ours << " ms\n";
    if (may_use_hardware)
      std::cout << "nvJPEG alone, to planes: " << time_nvjpeg(files, decoder.decode(files)) << " ms\n";
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
