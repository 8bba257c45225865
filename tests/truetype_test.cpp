// The bridge to stb_truetype, with the font that GPUIMG_TEST_FONT names. It is DejaVu Sans.
#define STB_TRUETYPE_IMPLEMENTATION
#include <fstream>
#include <gpuimg/interop/truetype.cuh>
#include <iterator>
#include <numeric>

#include "support/testing.cuh"

namespace {

constexpr auto host = gi::memory_space::host;

std::vector<char> font_file() {
  std::ifstream file(GPUIMG_TEST_FONT, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

struct ink {
  gi::rect bounds;
  int sum;
};

ink written(const gi::host_font& font, const char* text) {
  gi::host_image<std::uint8_t> sheet({300, 149});
  const auto labels = gi::make_labels<host>({text});
  gi::fill(sheet, 0).check();
  gi::draw_figures(sheet, gi::figure::text({0, 0}, 0, {{255, 255, 255}}), {&font, labels}).check();
  gi::point low{300, 149};
  gi::point high{};
  for (int n = 0; n < 300 * 149; ++n) {
    if (sheet.data()[n] < 128) continue;
    low = {std::min(low.x, n % 300), std::min(low.y, n / 300)};
    high = {std::max(high.x, n % 300 + 1), std::max(high.y, n / 300 + 1)};
  }
  return {gi::rect::from_edges(low.x, low.y, high.x, high.y), std::reduce(sheet.data(), sheet.data() + 300 * 149, 0)};
}

}  // namespace

TEST_CASE("Letters have the sizes and the places that the font file gives them") {
  // A line is 2384 units, so a pixel is 16. The base line is at 1901. An I runs from 201 to 403, is 1493 tall and moves
  // the pen by 604. The plate's margin is 25 pixels.
  const auto file = font_file();
  const gi::host_font font = gi::font_from_truetype<host>(file.data(), file.size(), 149, "Ï");
  REQUIRE(written(font, "I").bounds == gi::rect::from_edges(25 + 13, 119 - 93, 25 + 25, 119));
  REQUIRE(std::abs(written(font, "I").sum / 255.0 - 202 * 1493 / 256.0) < 5);
  REQUIRE(written(font, "II").bounds.width == 12 + 38);
  REQUIRE(written(font, "Ï").bounds.y < 10);
  // Neither was asked for, and the file lacks the second.
  REQUIRE(written(font, "Ж").bounds == written(font, "中").bounds);
  const gi::host_font whole = gi::font_from_truetype<host>(file.data(), file.size(), 14);
  REQUIRE(written(whole, "Ж").sum != written(whole, "中").sum);
}

TEST_CASE("A file that is no font, or is cut short, is refused") {
  const auto file = font_file();
  const char text[] = "This is no font, but it is long enough.";
  REQUIRE_THROWS_WITH(gi::font_from_truetype<host>(text, sizeof text, 20),
                      "font file is neither TrueType nor OpenType");
  for (const std::size_t bytes : {std::size_t{0}, std::size_t{16}, std::size_t{100}, file.size() / 2}) {
    const std::vector<char> part(file.begin(), file.begin() + std::ptrdiff_t(bytes));
    REQUIRE_THROWS_AS(gi::font_from_truetype<host>(part.data(), bytes, 20), gi::error);
  }
  REQUIRE_THROWS_WITH(gi::font_from_truetype<host>(file.data(), file.size(), 0),
                      "font line height is 0; it must be from 1 to 1024");
}
