// gpuimg_outline PHOTO MASK RESULT.png: draws the outline of a mask's
// bright part on its photograph, and prints its points.
#include <thrust/host_vector.h>

#include <cstdio>
#include <gpuimg/gpuimg.cuh>
#include <gpuimg/interop/points.cuh>

#include "files.cuh"

namespace gi = gpuimg;
namespace views = gi::views;

gi::image<uchar4> upload(const char* path) {
  const gi::host_image<uchar4> file = read_image(path);
  gi::image<uchar4> image(file.size());
  gi::copy(file, image).check();
  return image;
}

struct red_where_set {
  GPUIMG_HOST_DEVICE uchar3 operator()(uchar4 photo,
                                       std::uint8_t outline) const {
    return outline != 0 ? uchar3{255, 0, 0}
                        : uchar3{photo.x, photo.y, photo.z};
  }
};

int main(int argc, char** argv) try {
  if (argc != 4) {
    std::fputs("usage: gpuimg_outline PHOTO MASK RESULT.png\n", stderr);
    return 2;
  }
  const auto photo = upload(argv[1]);
  const auto mask = upload(argv[2]);

  // The outline is never stored: the drawing and the list each work it out
  // as they go.
  const auto outline = mask | views::convert<std::uint8_t>() |
                       views::threshold(127) | views::boundary();
  gi::image<uchar3> drawn(photo.size());
  gi::transform(photo, outline, drawn, red_where_set{}).check();
  const thrust::host_vector<gi::point> points =
      gi::nonzero_points(outline);

  for (const gi::point at : points) std::printf("%d %d\n", at.x, at.y);
  gi::host_image<uchar3> result(drawn.size());
  gi::copy(drawn, result).check();
  write_png(argv[3], result);
  return 0;
} catch (const std::exception& problem) {
  std::fprintf(stderr, "gpuimg_outline: %s\n", problem.what());
  return 1;
}
