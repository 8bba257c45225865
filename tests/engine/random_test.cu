// Draws an operation, a pixel type, sizes, a layout and parameters. GPUIMG_RANDOM_CASES says how many times, and
// GPUIMG_RANDOM_FIRST from which seed on.
#include <cstdlib>

#include "support/testing.cuh"

namespace {

namespace views = gi::views;

class dice {
 public:
  explicit dice(unsigned seed) : random_(seed) {}

  int from(int low, int high) { return low + int(random_() % unsigned(high - low + 1)); }
  double between(double low, double high) { return low + (high - low) * double(random_()) * 0x1p-32; }

  /// Often tiny, and now and then wider than any tile.
  int length(int longest) { return from(1, from(0, 3) == 0 ? 6 : from(0, 7) == 0 ? longest : longest / 8); }
  gi::extent size() { return {length(560), length(100)}; }
  gi::extent taps() {
    return from(0, 1) == 0 ? gi::extent{2 * from(1, 2) + 1, 2 * from(1, 2) + 1}
                           : gi::extent{2 * length(32) - 1, 2 * from(0, 3) + 1};
  }

  gi::affine matrix() {
    const double scale = std::exp2(between(-3, 2));
    return {scale * between(0.5, 1), between(-0.4, 0.4) * scale, between(-40, 40), between(-1, 1) * scale, scale,
            between(-20, 20)};
  }

 private:
  std::mt19937 random_;
};

/// The engines must equal the chain's own pixels, on both backends and from a graph.
template <class P, class Steps>
void require_engines_equal_pixels(const picture<P>& source, const Steps& steps) {
  gi::host_image<P> plain(source.size);
  std::memcpy(plain.data(), source.bytes.data(), source.bytes.size());
  const auto chain = plain | steps;
  require_same(source >> steps, draw(chain.size(), chain));
}

template <class P>
void try_one(dice& roll) {
  const gi::extent from = roll.size();
  const gi::extent to = roll.size();
  const auto source = noise<P>(from, unsigned(roll.from(0, 1 << 30)));
  const auto flip = views::flip(gi::axis(roll.from(1, 3)));

  const auto with = [&](const auto& step) { require_engines_equal_pixels(source, step); };
  const int operation = roll.from(0, 10);
  CAPTURE(operation, from.width, from.height, to.width, to.height);
  switch (operation) {
    case 0: {
      const gi::point corner{roll.from(0, from.width - 1), roll.from(0, from.height - 1)};
      return with(
          views::crop({corner.x, corner.y, roll.from(1, from.width - corner.x), roll.from(1, from.height - corner.y)}) |
          flip | views::gamma(roll.between(0.3, 3)) | views::convert<float3>());
    }
    case 1:
      return with(views::pad(to, {roll.from(-30, 30), roll.from(-9, 9)}, gi::border::reflect));
    case 2:
      return with(views::orient(gi::orientation(roll.from(1, 8))));
    case 3:
      return with(views::letterbox(to, 114) | flip);
    case 4:
      return with(views::resize(to, gi::filter::cubic(roll.between(-1, 0))));
    case 5:
      return with(flip | views::resize(to, gi::filter::pillow_bilinear));
    case 6:
      return with(views::warp(to, roll.matrix()));
    case 7:
      return with(views::warp(
          to, gi::homography(1, 0, 0, 0, 1, 0, roll.between(-0.02, 0.02), roll.between(-0.02, 0.02), 1) * roll.matrix(),
          gi::filter::cubic, gi::border::wrap));
    case 8:
      return with(views::gaussian_blur(roll.taps(), roll.between(0.1, 4)) | flip);
    case 9:
      return with(views::dilate(roll.taps()));
    default:
      return with(views::threshold<gi::channels<std::uint8_t, gi::pixel_traits<P>::channel_count>>(0.5) |
                  views::pick_channels<0>() | views::boundary());
  }
}

unsigned from_environment(const char* name, unsigned otherwise) {
  const char* const text = std::getenv(name);
  return text != nullptr ? unsigned(std::stoul(text)) : otherwise;
}

}  // namespace

TEST_CASE("In random cases the engines equal the plain form, and write nothing else") {
  const unsigned first = from_environment("GPUIMG_RANDOM_FIRST", 0);
  for (unsigned seed = first; seed < first + from_environment("GPUIMG_RANDOM_CASES", 300); ++seed) {
    CAPTURE(seed);
    dice roll(seed);
    const only_placings only({{std::size_t(roll.from(0, 15)), std::size_t(roll.from(0, 15)),
                               std::size_t(roll.from(0, 1) * roll.from(0, 33))}});
    constexpr void (*types[])(dice&) = {try_one<std::uint8_t>, try_one<uchar3>, try_one<float2>};
    types[roll.from(0, 2)](roll);
  }
}
