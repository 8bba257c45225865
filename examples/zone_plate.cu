// gpuimg_zone_plate SHEET.png: shrinks a zone plate with each filter, on
// the host. Rings away from a centre are aliasing.
#include <cmath>
#include <cstdio>
#include <gpuimg/gpuimg.cuh>

#include "files.cuh"

namespace gi = gpuimg;

namespace {

constexpr int cell = 220;
constexpr int margin = 10;
constexpr int caption_height = 28;

/// Rings that reach the finest detail the image can hold at the middle of
/// each edge.
struct zone_plate {
  static constexpr int side = 750;

  GPUIMG_HOST_DEVICE static gi::extent size() { return {side, side}; }

  GPUIMG_HOST_DEVICE float operator()(int x, int y) const {
    const double radius =
        hypot(x - (side - 1) / 2.0, y - (side - 1) / 2.0);
    return float(0.5 + 0.5 * cos(M_PI * radius * radius / side));
  }
};

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::fputs("usage: gpuimg_zone_plate SHEET.png\n", stderr);
    return 2;
  }
  gi::host_image<std::uint8_t> plate(zone_plate::size());
  gi::host_image<std::uint8_t> small({cell, cell});
  gi::host_image<uchar3> sheet(
      {5 * (cell + margin) + margin,
       2 * (cell + margin + caption_height) + margin});
  gi::convert(zone_plate{}, plate).check();
  gi::fill(sheet, 32).check();

  int index = 0;
  const auto show = [&](const char* name, auto filter) {
    const gi::point corner{
        margin + index % 5 * (cell + margin),
        margin + index / 5 * (cell + margin + caption_height)};
    gi::resize(plate, small, filter).check();
    gi::convert(small, sheet.subview({corner.x, corner.y + caption_height,
                                      cell, cell}))
        .check();
    write_caption(sheet, corner, name);
    ++index;
  };
  show("nearest", gi::filter::nearest);
  show("opencv_nearest", gi::filter::opencv_nearest);
  show("linear", gi::filter::linear);
  show("cubic", gi::filter::cubic);
  show("lanczos4", gi::filter::lanczos4);
  show("area", gi::filter::area);
  show("pillow_box", gi::filter::pillow_box);
  show("pillow_bilinear", gi::filter::pillow_bilinear);
  show("pillow_bicubic", gi::filter::pillow_bicubic);
  show("pillow_lanczos", gi::filter::pillow_lanczos);
  write_png(argv[1], sheet);
  return 0;
} catch (const std::exception& problem) {
  std::fprintf(stderr, "gpuimg_zone_plate: %s\n", problem.what());
  return 1;
}
