#include "files.cuh"

#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_PNG
#define STBI_ONLY_JPEG
#define STBI_FAILURE_USERMSG
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_TRUETYPE_IMPLEMENTATION
#include <stb_easy_font.h>
#include <stb_image.h>
#include <stb_image_write.h>
#include <stb_truetype.h>

#include <fstream>
#include <gpuimg/ops/fill.cuh>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <vector>

namespace gi = gpuimg;

std::string read_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  return {std::istreambuf_iterator<char>(file), {}};
}

gi::host_image<uchar4> read_image(const std::string& path) {
  gi::extent size{};
  const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
      stbi_load(path.c_str(), &size.width, &size.height, nullptr, 4),
      stbi_image_free);
  if (!pixels)
    throw std::runtime_error(
        "cannot read " + path +
        " as a PNG or JPEG: " + stbi_failure_reason());
  gi::host_image<uchar4> image(size);
  gi::copy(gi::host_view<const uchar4>(
               reinterpret_cast<const uchar4*>(pixels.get()), size),
           image)
      .check();
  return image;
}

void write_png(const std::string& path,
               gi::host_view<const uchar3> image) {
  if (stbi_write_png(path.c_str(), image.size().width, image.size().height,
                     3, image.data(), int(image.pitch())) == 0) {
    throw std::runtime_error("cannot write " + path);
  }
}

void write_caption(gi::host_view<uchar3> image, gi::point corner,
                   std::string text) {
  constexpr int scale = 2;
  struct vertex {
    float x, y, z;
    std::uint32_t colour;
  };
  std::vector<vertex> vertices(64 * text.size());
  const int strokes =
      stb_easy_font_print(0, 0, text.data(), nullptr, vertices.data(),
                          int(vertices.size() * sizeof(vertex)));
  for (std::size_t i = 0; i < std::size_t(strokes); ++i) {
    const vertex& from = vertices[4 * i];
    const vertex& to = vertices[4 * i + 2];
    const gi::rect stroke{
        corner.x + int(from.x) * scale, corner.y + int(from.y) * scale,
        int(to.x - from.x) * scale, int(to.y - from.y) * scale};
    gi::fill(image.subview(stroke), 235).check();
  }
}
