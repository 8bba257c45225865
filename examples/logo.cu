// gpuimg_logo PHOTO LOGO RESULT.png: draws a turned, half-transparent logo
// on a photograph, in managed memory.
#include <cstdio>
#include <gpuimg/gpuimg.cuh>

#include "files.cuh"

namespace gi = gpuimg;
namespace views = gi::views;

template <class P>
gi::managed_image<P> load(const char* path) {
  const gi::host_image<uchar4> file = read_image(path);
  gi::managed_image<P> image(file.size());
  gi::convert(file,
              gi::host_view<P>(image.data(), image.size(), image.pitch()))
      .check();
  return image;
}

int main(int argc, char** argv) try {
  if (argc != 4) {
    std::fputs("usage: gpuimg_logo PHOTO LOGO RESULT.png\n", stderr);
    return 2;
  }
  auto photo = load<uchar3>(argv[1]);
  const auto logo = load<uchar4>(argv[2]);

  // Premultiplied, the logo's edges do not darken as they fade into the
  // transparent border.
  const gi::rotation turn(gi::degrees(20),
                          0.4 * photo.size().width / logo.size().width);
  const auto turned =
      logo | views::premultiply() |
      views::rotate(gi::rotated_size(logo.size(), turn), turn);
  gi::over(turned, photo, {16, 16}, gi::alpha::premultiplied(0.5)).check();

  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  write_png(argv[3], {photo.data(), photo.size(), photo.pitch()});
  return 0;
} catch (const std::exception& problem) {
  std::fprintf(stderr, "gpuimg_logo: %s\n", problem.what());
  return 1;
}
