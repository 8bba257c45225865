// The examples of docs/own_steps.md, which quotes this file line for line.
#include <gpuimg/gpuimg.cuh>

namespace gi = gpuimg;
namespace views = gi::views;

struct negative {
  GPUIMG_HOST_DEVICE float operator()(float value) const {
    return 1 - value;
  }
};

gi::status draw_negative(gi::image_view<const float> photo,
                         gi::image_view<float> result) {
  return gi::copy(
      photo | views::flip(gi::axis::x) | views::transform(negative{}),
      result);
}

struct edge_strength {
  GPUIMG_HOST_DEVICE float operator()(
      gi::neighbourhood<float, 3, 3> at) const {
    return std::abs(at(1, 0) - at(-1, 0)) + std::abs(at(0, 1) - at(0, -1));
  }
};

gi::status draw_edges(gi::image_view<const float> photo,
                      gi::image_view<float> sketch) {
  const auto edges =
      views::window<3, 3>(edge_strength{}, gi::border::replicate);
  return gi::copy(photo | edges | views::transform(negative{}), sketch);
}

struct chequered {
  GPUIMG_HOST_DEVICE float operator()(int x, int y) const {
    return float((x / 8 + y / 8) % 2);
  }
};

gi::status draw_pale_board(gi::image_view<float> board) {
  return gi::blend(views::generate(board.size(), chequered{}),
                   views::constant(board.size(), 1.0F), board, 0.8);
}

struct amplify {
  GPUIMG_HOST_DEVICE float operator()(float value, float gain) const {
    return value * gain;
  }
};

using batch = gi::batch_view<gi::image_view<float>>;

gi::status augment(batch photos, const bool* mirrored, const float* gains,
                   batch result) {
  const auto flip = views::flip(gi::axis::x, gi::per_image{mirrored});
  return gi::copy(
      photos | flip | views::transform(gi::per_image{gains}, amplify{}),
      result);
}

template <gi::readable_image Source, gi::readable_image Shifts>
struct sheared {
  Source source;
  Shifts shifts;
  using inputs = gi::inputs<&sheared::source, &sheared::shifts>;

  GPUIMG_HOST_DEVICE gi::extent size() const { return source.size(); }
  GPUIMG_HOST_DEVICE auto operator()(int x, int y) const {
    return source((x + shifts(0, y)) % size().width, y);
  }
};

gi::status shear_rows(batch photos, const gi::image<std::uint16_t>& shifts,
                      batch result) {
  const auto wrap = []<class Source, class Shifts>(Source source,
                                                   Shifts by) {
    return sheared<Source, Shifts>{source, by};
  };
  return gi::copy(photos | views::step(wrap, shifts), result);
}
