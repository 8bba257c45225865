// gpuimg_count_objects PHOTO: counts and measures the bright objects in a
// photograph. One CUDA graph takes it from the upload to the table, so a
// camera's next frame would cost the host one call.
#include <algorithm>
#include <cstdio>
#include <gpuimg/gpuimg.cuh>
#include <stdexcept>

#include "files.cuh"

namespace gi = gpuimg;
namespace views = gi::views;

constexpr int most_objects = 256;
constexpr int least_area = 50;

struct findings {
  std::uint8_t level;
  int count;
  gi::box boxes[most_objects];
  int areas[most_objects];
  float2 centroids[most_objects];
};

struct is_brighter {
  GPUIMG_HOST_DEVICE std::uint8_t operator()(std::uint8_t value,
                                             std::uint8_t level) const {
    return value > level;
  }
};

void must(cudaError_t error) {
  if (error != cudaSuccess)
    throw std::runtime_error(cudaGetErrorString(error));
}

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::fputs("usage: gpuimg_count_objects PHOTO\n", stderr);
    return 2;
  }
  const gi::host_image<uchar4> file = read_image(argv[1]);
  gi::pinned_image<uchar4> frame(file.size());
  gi::copy(file, frame).check();

  gi::image<uchar4> photo(frame.size());
  gi::image<std::uint8_t> grey(frame.size());
  gi::image<std::int32_t> labels(frame.size());
  gi::image<findings> on_device({1, 1});
  gi::pinned_image<findings> on_host({1, 1});
  findings* const found = on_device.data();

  const auto analyse = [&](gi::workspace& work) {
    gi::copy(frame, photo, work).check();
    gi::median_blur(photo | views::convert<std::uint8_t>(), grey, 5, work)
        .check();
    gi::otsu_level(grey, &found->level, work).check();
    const auto mask =
        grey |
        views::transform(gi::per_image{&found->level}, is_brighter{}) |
        views::opening({3, 3});
    const gi::region_table table{&found->count, most_objects, found->boxes,
                                 found->areas, found->centroids};
    gi::label(mask, labels, table, gi::neighbours::eight, least_area, work)
        .check();
    gi::copy(on_device, on_host, work).check();
  };

  gi::workspace work(cudaStreamPerThread);
  // It cannot grow during the capture.
  work.reserve(gi::scratch_bytes(analyse)).check();
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  must(cudaStreamBeginCapture(work.stream(), cudaStreamCaptureModeGlobal));
  analyse(work);
  must(cudaStreamEndCapture(work.stream(), &graph));
  must(cudaGraphInstantiate(&replay, graph));
  must(cudaGraphLaunch(replay, work.stream()));
  must(cudaStreamSynchronize(work.stream()));

  const findings& result = on_host(0, 0);
  std::printf("%d objects brighter than %d\n", result.count, result.level);
  std::printf("%6s %8s %16s %6s %6s %6s %6s\n", "label", "area",
              "centroid", "left", "top", "right", "bottom");
  for (int i = 0; i < std::min(result.count, most_objects); ++i) {
    const auto [left, top, right, bottom] = result.boxes[i];
    std::printf("%6d %8d %8.1f%8.1f %6g %6g %6g %6g\n", i + 1,
                result.areas[i], result.centroids[i].x,
                result.centroids[i].y, left, top, right, bottom);
  }
  must(cudaGraphExecDestroy(replay));
  must(cudaGraphDestroy(graph));
  return 0;
} catch (const std::exception& problem) {
  std::fprintf(stderr, "gpuimg_count_objects: %s\n", problem.what());
  return 1;
}
