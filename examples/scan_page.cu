// gpuimg_scan_page PHOTO PNG: finds a bright page that lies tilted in a
// photograph, makes it upright, and writes it in black and white. One CUDA
// graph takes it from the upload to the download.
#include <cstdio>
#include <gpuimg/gpuimg.cuh>
#include <stdexcept>

#include "files.cuh"

namespace gi = gpuimg;
namespace views = gi::views;

constexpr gi::extent page_size{840, 1188};
constexpr int most_points = 1 << 16;

/// Memory for one contour.
struct outline {
  int count;
  int point_count;
  int starts[2];
  gi::point points[most_points];
};

gi::contour_table table_in(outline* memory) {
  return {.count = &memory->count,
          .point_count = &memory->point_count,
          .capacity = 1,
          .point_capacity = most_points,
          .starts = memory->starts,
          .points = memory->points};
}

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
  if (argc != 3) {
    std::fputs("usage: gpuimg_scan_page PHOTO PNG\n", stderr);
    return 2;
  }
  const gi::host_image<uchar4> file = read_image(argv[1]);
  gi::pinned_image<std::uint8_t> frame(file.size());
  gi::convert(file, frame).check();

  gi::image<std::uint8_t> grey(frame.size());
  gi::image<std::uint8_t> mask(frame.size());
  gi::image<std::uint8_t> level({1, 1});
  gi::image<outline> outlines({2, 1});
  gi::image<gi::homography> matrix({1, 1});
  gi::image<uchar3> page(page_size);
  gi::pinned_image<uchar3> scan(page_size);
  gi::pinned_image<int> corner_count({1, 1});
  const gi::contour_table border = table_in(outlines.data());
  const gi::contour_table corners = table_in(outlines.data() + 1);

  const auto scan_page = [&](gi::workspace& work) {
    gi::copy(frame, grey, work).check();
    gi::otsu_level(grey, level.data(), work).check();
    const auto bright =
        grey |
        views::transform(gi::per_image{level.data()}, is_brighter{});
    gi::largest_region(bright, mask, gi::neighbours::eight, work).check();
    gi::contours(mask, border, work).check();
    gi::simplify(border, corners, gi::share_of_length{0.02}, work).check();
    gi::rectifying_homographies(corners, page_size, matrix.data(), work)
        .check();
    const auto upright =
        grey | views::warp(page_size, gi::slots{matrix.data(), 1});
    gi::convert(upright | views::adaptive_threshold(31, 15),
                gi::batch_view(page.view(), 1, 0), work)
        .check();
    gi::copy(page, scan, work).check();
    gi::copy(gi::image_view<int>(corners.point_count, {1, 1}),
             corner_count, work)
        .check();
  };

  gi::workspace work(cudaStreamPerThread);
  // It cannot grow during the capture.
  work.reserve(gi::scratch_bytes(scan_page)).check();
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  must(cudaStreamBeginCapture(work.stream(), cudaStreamCaptureModeGlobal));
  scan_page(work);
  must(cudaStreamEndCapture(work.stream(), &graph));
  must(cudaGraphInstantiate(&replay, graph));
  must(cudaGraphLaunch(replay, work.stream()));
  must(cudaStreamSynchronize(work.stream()));
  must(cudaGraphExecDestroy(replay));
  must(cudaGraphDestroy(graph));

  if (corner_count(0, 0) != 4)
    throw std::runtime_error(
        "the largest bright shape has no four corners");
  write_png(argv[2], scan);
  return 0;
} catch (const std::exception& problem) {
  std::fprintf(stderr, "gpuimg_scan_page: %s\n", problem.what());
  return 1;
}
