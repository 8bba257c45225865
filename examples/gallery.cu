// gpuimg_gallery PHOTO SHEET.png: shows each filter and whole-image algorithm on a photograph, on the host.
#include <algorithm>
#include <cstdio>
#include <gpuimg/gpuimg.cuh>

#include "files.cuh"

namespace gi = gpuimg;
namespace views = gi::views;

namespace {

constexpr gi::extent cell{200, 200};
constexpr int columns = 6;
constexpr int rows = 4;
constexpr int margin = 8;
constexpr int caption_height = 26;

struct colour_of_label {
  GPUIMG_HOST_DEVICE uchar3 operator()(int label) const {
    const auto shade = [&](int stride) { return std::uint8_t(label == 0 ? 0 : 70 + label * stride % 186); };
    return {shade(67), shade(113), shade(151)};
  }
};

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) {
    std::fputs("usage: gpuimg_gallery PHOTO SHEET.png\n", stderr);
    return 2;
  }
  const gi::host_image<uchar4> file = read_image(argv[1]);
  gi::host_image<uchar3> photo(cell);
  gi::host_image<std::uint8_t> grey(cell);
  gi::host_image<uchar3> sheet(
      {columns * (cell.width + margin) + margin, rows * (cell.height + margin + caption_height) + margin});
  gi::workspace work;
  gi::convert(file | views::resize(cell, gi::filter::pillow_lanczos), photo).check();
  gi::convert(photo, grey).check();
  gi::fill(sheet, 32).check();

  int index = 0;
  const auto show = [&](const char* name, const auto& image) {
    const gi::point corner{margin + index % columns * (cell.width + margin),
                           margin + index / columns * (cell.height + margin + caption_height)};
    const gi::extent size{std::min(image.size().width, cell.width), std::min(image.size().height, cell.height)};
    gi::convert(image, sheet.subview({corner.x, corner.y + caption_height, size.width, size.height}), work).check();
    write_caption(sheet, corner, name);
    ++index;
  };
  const auto signed_as_grey = [](double scale) { return views::cast<std::uint8_t>(scale, 128); };

  show("source", photo);
  show("median_blur", photo | views::median_blur(5));
  show("bilateral_blur", photo | views::bilateral_blur(9, 90, 4));
  show("unsharp_mask", photo | views::unsharp_mask(2, 1.5));
  show("filter_2d", photo | views::filter_2d({{-2, -1, 0}, {-1, 1, 1}, {0, 1, 2}}));
  show("in_range", photo | views::in_range(uchar3{150, 40, 0}, uchar3{255, 150, 110}));

  show("sobel, x", grey | views::sobel(gi::axis::x) | signed_as_grey(0.3));
  show("scharr, y", grey | views::scharr(gi::axis::y) | signed_as_grey(0.08));
  show("laplacian", grey | views::laplacian() | signed_as_grey(1));
  show("gradient_magnitude", grey | views::gradients() | views::gradient_magnitude() | views::cast<std::uint8_t>(0.5));
  show("gradient_angle", grey | views::gradients() | views::gradient_angle() | views::cast<std::uint8_t>(255.0 / 360));
  show("adaptive_threshold", grey | views::adaptive_threshold(15, 5));

  const auto dull = grey | views::cast<std::uint8_t>(0.3, 70);
  show("a dull source", dull);
  show("stretch", dull | views::stretch());
  show("equalize", dull | views::equalize());
  show("clahe", dull | views::clahe(8, {4, 4}));
  show("pyramid_down", photo | views::pyramid_down());
  show("and pyramid_up", photo | views::pyramid_down() | views::pyramid_up());

  gi::host_image<std::uint8_t> edges(cell);
  gi::host_image<int> labels(cell);
  gi::host_image<float> distances(cell);
  gi::host_image<int> sums({cell.width + 1, cell.height + 1});
  const auto mask = grey | views::threshold(gi::otsu_level(grey));
  int count = 0;
  gi::canny(grey, edges, 150, 400, work).check();
  gi::label(mask, labels, {&count}, gi::neighbours::four, 20, work).check();
  gi::distance_transform(mask, distances, work).check();
  gi::integral(grey, sums, work).check();
  show("canny", edges);
  show("above otsu_level", mask);
  show("label", labels | views::transform(colour_of_label{}));
  show("distance_transform", distances | views::stretch());
  show("integral", sums | views::crop({1, 1, cell.width, cell.height}) | views::stretch<std::uint8_t>());
  write_png(argv[2], sheet);
  return 0;
} catch (const std::exception& problem) {
  std::fprintf(stderr, "gpuimg_gallery: %s\n", problem.what());
  return 1;
}
