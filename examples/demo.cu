// gpuimg_demo SHEET.png [PHOTO]: shows each operation on a photograph, or
// on a scene of its own.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <gpuimg/gpuimg.cuh>
#include <vector>

#include "files.cuh"

namespace gi = gpuimg;
namespace views = gi::views;

namespace {

constexpr gi::extent cell{300, 300};
constexpr int columns = 4;
constexpr int rows = 3;
constexpr int margin = 12;
constexpr int caption_height = 30;
constexpr gi::extent sheet_size{
    columns * (cell.width + margin) + margin,
    rows*(cell.height + caption_height + margin) + margin};
constexpr uchar3 background{32, 34, 40};

/// A sunset over a chequered floor. Anything with `size()` and
/// `operator()(x, y)` is an image.
struct test_scene {
  GPUIMG_HOST_DEVICE static gi::extent size() { return {600, 450}; }

  GPUIMG_HOST_DEVICE float3 operator()(int x, int y) const {
    const auto across = float(x);
    const auto down = float(y);
    if (y > 290) {
      const float distance = 400 / (down - 230);
      const bool dark = (int(floorf((across - 300) * distance / 160)) +
                         int(distance * 2)) %
                            2 ==
                        0;
      return dark ? float3{0.1F, 0.25F, 0.3F} : float3{0.85F, 0.8F, 0.65F};
    }
    if (down > 170 + 0.8F * fabsf(across - 430))
      return {0.25F, 0.15F, 0.4F};
    if (hypotf(across - 190, down - 170) < 60) return {1, 0.85F, 0.2F};
    return {0.15F + down / 330, 0.3F + down / 1200, 0.75F - down / 600};
  }
};

/// An orange ring with soft edges.
struct ring {
  GPUIMG_HOST_DEVICE static gi::extent size() { return {160, 160}; }

  GPUIMG_HOST_DEVICE float4 operator()(int x, int y) const {
    const float off_line =
        fabsf(hypotf(float(x) - 79.5F, float(y) - 79.5F) - 55);
    return {1, 0.55F, 0.1F,
            fminf(fmaxf(1.5F - off_line / 16, 0.0F), 0.9F)};
  }
};

struct negative {
  GPUIMG_HOST_DEVICE uchar3 operator()(uchar3 pixel) const {
    return make_uchar3(255 - pixel.x, 255 - pixel.y, 255 - pixel.z);
  }
};

/// The photograph on white, or the test scene.
gi::host_image<uchar3> load_photo(const char* path) {
  if (path == nullptr) {
    gi::host_image<uchar3> scene(test_scene::size());
    gi::convert(test_scene{}, scene).check();
    return scene;
  }
  const gi::host_image<uchar4> file = read_image(path);
  gi::host_image<uchar3> photo(file.size());
  gi::fill(photo, 255).check();
  gi::over(file, photo).check();
  return photo;
}

/// The largest size of `size`'s shape that fits a cell.
gi::extent fitted(gi::extent size) {
  const double scale = std::min(double(cell.width) / size.width,
                                double(cell.height) / size.height);
  return {std::max(int(size.width * scale), 1),
          std::max(int(size.height * scale), 1)};
}

gi::point corner_of_cell(int index) {
  return {margin + index % columns * (cell.width + margin),
          margin + caption_height +
              index / columns * (cell.height + caption_height + margin)};
}

/// The same code serves both backends: `Image` is `gi::image` or
/// `gi::host_image`.
template <template <class> class Image>
gi::host_image<uchar3> make_sheet(const gi::host_image<uchar3>& original) {
  Image<uchar3> photo(original.size());
  Image<uchar3> small(fitted(photo.size()));
  Image<uchar4> sprite(ring::size());
  Image<uchar3> sheet(sheet_size);
  gi::copy(original, photo).check();
  gi::resize(photo, small, gi::filter::linear).check();
  gi::convert(ring{}, sprite).check();
  gi::fill(sheet, background).check();

  std::vector<const char*> captions;
  const auto show = [&](const char* caption, auto&& image) {
    const auto [x, y] = corner_of_cell(int(captions.size()));
    const auto [width, height] = image.size();
    gi::copy(image, sheet.subview({x + (cell.width - width) / 2,
                                   y + (cell.height - height) / 2, width,
                                   height}))
        .check();
    captions.push_back(caption);
  };

  const auto [width, height] = small.size();
  const gi::rect detail{width * 3 / 8, height / 4, (width + 5) / 6,
                        (height + 5) / 6};
  const auto outside = gi::border::constant(background);
  show("resize", small);
  show("crop",
       small | views::crop({width / 6, height / 8, (2 * width + 2) / 3,
                            (2 * height + 2) / 3}));
  show("crop | resize nearest",
       small | views::crop(detail) |
           views::resize(small.size(), gi::filter::nearest));
  show("crop | resize linear",
       small | views::crop(detail) |
           views::resize(small.size(), gi::filter::linear));
  show("flip", small | views::flip(gi::axis::x));
  show("transpose", small | views::transpose());
  show("rotate 30, scale 0.75",
       small | views::rotate(cell, {gi::degrees(30), 0.75},
                             gi::filter::linear, outside));
  show("blend",
       small | views::blend(small | views::flip(gi::axis::x), 0.4));
  show("over", small | views::over(sprite, {width - 130, height - 140}));
  show("convert to grey",
       small | views::convert<std::uint8_t>() | views::convert<uchar3>());
  show("brightness, contrast",
       small | views::brightness_contrast(0.1, 1.6));
  show("transform", small | views::transform(negative{}));

  gi::host_image<uchar3> result(sheet_size);
  gi::copy(sheet, result).check();
  for (int index = 0; const char* caption : captions) {
    const auto [x, y] = corner_of_cell(index++);
    write_caption(result, {x, y - caption_height + 6}, caption);
  }
  return result;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2 && argc != 3) {
    std::fputs("usage: gpuimg_demo SHEET.png [PHOTO]\n", stderr);
    return 2;
  }
  const gi::host_image<uchar3> photo =
      load_photo(argc == 3 ? argv[2] : nullptr);
  cudaDeviceProp gpu{};
  const bool has_gpu = cudaGetDeviceProperties(&gpu, 0) == cudaSuccess;
  write_png(argv[1], has_gpu ? make_sheet<gi::image>(photo)
                             : make_sheet<gi::host_image>(photo));
  std::printf("wrote %s on %s\n", argv[1],
              has_gpu ? gpu.name : "the host backend, as there is no GPU");
  return 0;
} catch (const std::exception& problem) {
  std::fprintf(stderr, "gpuimg_demo: %s\n", problem.what());
  return 1;
}
