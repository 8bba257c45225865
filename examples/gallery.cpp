// gpuimg_gallery PHOTO FOLDER: shows the operations on a photograph, on
// the host, as a sheet for each topic.
#include <cstdio>
#include <gpuimg/gpuimg.cuh>

#include "files.cuh"

namespace gi = gpuimg;
namespace views = gi::views;

namespace {

constexpr gi::extent cell{200, 200};

using photograph = gi::host_view<const uchar3>;
using grey_photograph = gi::host_view<const std::uint8_t>;

/// Rows of images, each under its name.
class sheet {
 public:
  explicit sheet(int rows)
      : pixels_({columns * pitch.x + margin, rows * pitch.y + margin}) {
    gi::fill(pixels_, 32).check();
  }

  template <class Image>
  void show(const char* name, const Image& image) {
    const gi::point corner{margin + shown_ % columns * pitch.x,
                           margin + shown_ / columns * pitch.y};
    const gi::rect area{corner.x, corner.y + caption_height,
                        image.size().width, image.size().height};
    gi::convert(image, pixels_.subview(area), gi::workspace()).check();
    write_caption(pixels_, corner, name);
    ++shown_;
  }

  void write(const std::string& path) const { write_png(path, pixels_); }

 private:
  static constexpr int columns = 6;
  static constexpr int margin = 8;
  static constexpr int caption_height = 26;
  static constexpr gi::point pitch{cell.width + margin,
                                   cell.height + margin + caption_height};

  gi::host_image<uchar3> pixels_;
  int shown_ = 0;
};

sheet geometry(photograph photo) {
  sheet page(2);
  page.show("source", photo);
  page.show("flip, x", photo | views::flip(gi::axis::x));
  page.show("transpose", photo | views::transpose());
  page.show("quarter_turns(1)",
            photo | views::orient(gi::quarter_turns(1)));
  page.show("rotate, 30", photo | views::rotate(gi::degrees(30)));
  page.show(
      "warp",
      photo | views::warp(
                  cell, gi::homography::from_points(
                            {{0, 0}, {199, 0}, {199, 199}, {0, 199}},
                            {{50, 30}, {160, 10}, {195, 170}, {5, 190}})));

  const auto face = photo.subview({50, 10, 80, 80});
  const auto padded = [&](auto border) {
    return face | views::pad(cell, {60, 60}, border);
  };
  page.show("source", face);
  page.show("constant", padded(gi::border::constant(114)));
  page.show("replicate", padded(gi::border::replicate));
  page.show("reflect", padded(gi::border::reflect));
  page.show("reflect_101", padded(gi::border::reflect_101));
  page.show("wrap", padded(gi::border::wrap));
  return page;
}

sheet colour(photograph photo) {
  sheet page(1);
  page.show("source", photo);
  page.show("gamma, 2.2", photo | views::gamma(2.2));
  page.show("colour_matrix",
            photo | views::colour_matrix({{0.39, 0.77, 0.19},
                                          {0.35, 0.69, 0.17},
                                          {0.27, 0.53, 0.13}}));
  page.show("pick_channels", photo | views::pick_channels<2, 1, 0>());
  page.show("threshold", photo | views::threshold(128));
  page.show("brightness_contrast",
            photo | views::brightness_contrast(0.1, 1.6));
  return page;
}

sheet neighbourhoods(grey_photograph grey) {
  sheet page(2);
  page.show("source", grey);
  page.show("gaussian_blur", grey | views::gaussian_blur({9, 9}));
  page.show("box_blur", grey | views::box_blur({9, 9}));
  page.show("top_hat", grey | views::top_hat({9, 9}));
  page.show("black_hat", grey | views::black_hat({9, 9}));
  page.show("morph. gradient",
            grey | views::morphological_gradient({3, 3}));

  gi::host_image<std::uint8_t> mask(cell);
  gi::threshold(grey, mask, 110).check();
  page.show("a mask", mask);
  page.show("erode", mask | views::erode({5, 5}));
  page.show("dilate", mask | views::dilate({5, 5}));
  page.show("opening", mask | views::opening({5, 5}));
  page.show("closing", mask | views::closing({5, 5}));
  page.show("boundary", mask | views::boundary());
  return page;
}

struct colour_of_label {
  GPUIMG_HOST_DEVICE uchar3 operator()(int label) const {
    const auto shade = [&](int stride) {
      return std::uint8_t(label == 0 ? 0 : 70 + label * stride % 186);
    };
    return {shade(67), shade(113), shade(151)};
  }
};

sheet analysis(photograph photo, grey_photograph grey) {
  sheet page(4);
  const auto signed_as_grey = [](double scale) {
    return views::cast<std::uint8_t>(scale, 128);
  };

  page.show("source", photo);
  page.show("median_blur", photo | views::median_blur(5));
  page.show("bilateral_blur", photo | views::bilateral_blur(9, 90, 4));
  page.show("unsharp_mask", photo | views::unsharp_mask(2, 1.5));
  page.show(
      "filter_2d",
      photo | views::filter_2d({{-2, -1, 0}, {-1, 1, 1}, {0, 1, 2}}));
  page.show("in_range", photo | views::in_range(uchar3{150, 40, 0},
                                                uchar3{255, 150, 110}));

  page.show("sobel, x",
            grey | views::sobel(gi::axis::x) | signed_as_grey(0.3));
  page.show("scharr, y",
            grey | views::scharr(gi::axis::y) | signed_as_grey(0.08));
  page.show("laplacian", grey | views::laplacian() | signed_as_grey(1));
  page.show("gradient_magnitude", grey | views::gradients() |
                                      views::gradient_magnitude() |
                                      views::cast<std::uint8_t>(0.5));
  page.show("gradient_angle", grey | views::gradients() |
                                  views::gradient_angle() |
                                  views::cast<std::uint8_t>(255.0 / 360));
  page.show("adaptive_threshold", grey | views::adaptive_threshold(15, 5));

  const auto dull = grey | views::cast<std::uint8_t>(0.3, 70);
  page.show("a dull source", dull);
  page.show("stretch", dull | views::stretch());
  page.show("equalize", dull | views::equalize());
  page.show("clahe", dull | views::clahe(8, {4, 4}));
  page.show("pyramid_down", photo | views::pyramid_down());
  page.show("and pyramid_up",
            photo | views::pyramid_down() | views::pyramid_up());

  gi::host_image<std::uint8_t> edges(cell);
  gi::host_image<int> labels(cell);
  gi::host_image<float> distances(cell);
  gi::host_image<int> sums({cell.width + 1, cell.height + 1});
  const auto mask = grey | views::threshold(gi::otsu_level(grey));
  int count = 0;
  gi::workspace work;
  gi::canny(grey, edges, 150, 400, work).check();
  gi::label(mask, labels, {&count}, gi::neighbours::four, 20, work)
      .check();
  gi::distance_transform(mask, distances, work).check();
  gi::integral(grey, sums, work).check();
  page.show("canny", edges);
  page.show("above otsu_level", mask);
  page.show("label", labels | views::transform(colour_of_label{}));
  page.show("distance_transform", distances | views::stretch());
  page.show("integral", sums |
                            views::crop({1, 1, cell.width, cell.height}) |
                            views::stretch<std::uint8_t>());
  return page;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) {
    std::fputs("usage: gpuimg_gallery PHOTO FOLDER\n", stderr);
    return 2;
  }
  const gi::host_image<uchar4> file = read_image(argv[1]);
  gi::host_image<uchar3> photo(cell);
  gi::host_image<std::uint8_t> grey(cell);
  gi::convert(file | views::resize(cell, gi::filter::pillow_lanczos),
              photo)
      .check();
  gi::convert(photo, grey).check();

  const std::string folder = argv[2];
  geometry(photo).write(folder + "/geometry.png");
  colour(photo).write(folder + "/colour.png");
  neighbourhoods(grey).write(folder + "/neighbourhoods.png");
  analysis(photo, grey).write(folder + "/analysis.png");
  return 0;
} catch (const std::exception& problem) {
  std::fprintf(stderr, "gpuimg_gallery: %s\n", problem.what());
  return 1;
}
