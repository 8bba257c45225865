// The step that blurs and morphology share, and its plain form, which the engines equal bit for bit.
#pragma once

#include <gpuimg/detail/sample/extreme.cuh>
#include <gpuimg/detail/step/read.cuh>

namespace gpuimg::detail {

/// Each column of the bordered `Source` through `Line`, as a row. Two of these filter both ways and turn back.
template <readable_image Source, class Line>
struct columns_as_rows {
  static constexpr step_traits traits{.reads = reading::by_columns};

  Source source;
  Line line;

  GPUIMG_HOST_DEVICE extent size() const { return {source.size().height, source.size().width}; }
  GPUIMG_DETAIL_OUTLINE typename Line::output operator()(int x, int y) const {
    return filter_line(line, x, [&](int row) { return read(y, row); });
  }

  template <class Other>
  columns_as_rows<Other, Line> with_inputs(const Other& other) const {
    return {other, line};
  }

  static status check() { return {}; }

 private:
  GPUIMG_DETAIL_OUTLINE pixel_t<Source> read(int x, int y) const { return source(x, y); }
};

/// The bordered `input` filtered down and then across.
template <class Input, class Down, class Across>
GPUIMG_HOST_DEVICE auto down_then_across(const Input& input, const Down& down, const Across& across) {
  using first_axis = columns_as_rows<Input, Down>;
  if constexpr (has_constant_border<Input>) {
    using second_input = bordered<first_axis, constant_border<typename Down::output>>;
    const auto outside = filter_line(down, 0, [&](int) { return input.border.value; });
    return columns_as_rows<second_input, Across>{{{input, down}, {outside}}, across};
  } else {
    return columns_as_rows<bordered<first_axis, decltype(Input::border)>, Across>{{{input, down}, {}}, across};
  }
}

/// So many `taps` of column `x` of the bordered `input` filtered down, from row `top` on.
template <class Input, class Stencil>
GPUIMG_DETAIL_INLINE auto filter_column(const Input& input, const Stencil& stencil, int x, int top, int taps) {
  using packets = packet_run<typename Stencil::packet, pixel_t<Input>, 1>;
  auto sums = packets::of([&](int) { return stencil.nothing(); });
  GPUIMG_DETAIL_NO_UNROLL
  for (int tap = 0; tap < taps; ++tap) {
    const auto values = packets::from_pixels(as_run(input(x, top + tap)));
    sums = packets::of([&](int i) { return stencil.down(sums.packets[i], values.packets[i], {tap, taps}); });
  }
  return sums;
}

/// The stencil over `area` of the bordered `input`, with nothing shared between pixels.
template <class Input, class Stencil>
GPUIMG_DETAIL_INLINE pixel_run<pixel_t<Input>, 1> stencil_pixel(const Input& input, const Stencil& stencil, rect area) {
  using packets = packet_run<typename Stencil::packet, pixel_t<Input>, 1>;
  typename Stencil::total totals[packets::count];
  GPUIMG_DETAIL_UNROLL
  for (auto& total : totals) total = stencil.start();
  GPUIMG_DETAIL_NO_UNROLL
  for (int tap = 0; tap < area.width; ++tap) {
    const packets sums = filter_column(input, stencil, area.x + tap, area.y, area.height);
    GPUIMG_DETAIL_UNROLL
    for (int i = 0; i < packets::count; ++i) totals[i] = stencil.across(totals[i], sums.packets[i], {tap, area.width});
  }
  return packets::of([&](int i) { return stencil.finish(totals[i]); }).to_pixels();
}

template <class Image>
concept may_be_wide = reads_as<Image, reading::by_stencil> && decltype(Image::stencil)::may_be_wide;

/// Whether a step is a stencil that is too large for one kernel.
template <class Image>
GPUIMG_HOST_DEVICE bool is_wide([[maybe_unused]] const Image& step) {
  if constexpr (may_be_wide<Image>) {
    return max_of(step.stencil.sides.width, step.stencil.sides.height) > widest_in_one_kernel<pixel_t<Image>>;
  } else {
    return false;
  }
}

template <class Stencil>
bool is_rectangle([[maybe_unused]] const Stencil& stencil) {
  if constexpr (Stencil::kind == stencil_kind::extreme) {
    return stencil.shape == shape::rectangle;
  } else {
    return true;
  }
}

/// The bordered `Source` through a stencil.
template <readable_image Source, class Stencil>
struct stencilled {
  static constexpr step_traits traits{.reads = reading::by_stencil, .knows_reach = true};

  Source source;
  Stencil stencil;

  GPUIMG_HOST_DEVICE extent size() const { return source.size(); }
  GPUIMG_HOST_DEVICE rect reach(rect area) const {
    const rect read = with_halo(area, stencil.sides);
    return {area.x - anchor_of(stencil).x, area.y - anchor_of(stencil).y, read.width, read.height};
  }

  GPUIMG_DETAIL_OUTLINE unwritable<pixel_t<Source>> operator()(int x, int y) const {
    if constexpr (Stencil::kind == stencil_kind::extreme) {
      pixel_run<pixel_t<Source>, 1> best{};
      bool is_first = true;
      stencil.each_rectangle([&](rect part) {
        const auto own = stencil_pixel(source, stencil, {x + part.x, y + part.y, part.width, part.height});
        best = is_first ? own : stencil.merge(best, own);
        is_first = false;
      });
      return best[0];
    } else {
      if constexpr (Stencil::may_be_wide) {
        if (is_wide(*this)) return wide_pixel(x, y);
      }
      return stencil_pixel(source, stencil, reach({x, y, 1, 1}))[0];
    }
  }
  GPUIMG_DETAIL_WHOLE_PLACES_ONLY;

  /// The same image as one line filter after another, if the stencil is wide and a rectangle.
  GPUIMG_HOST_DEVICE auto axis_by_axis() const {
    return down_then_across(source, stencil.down_line(), stencil.across_line());
  }

  /// The same for one of the rectangles of a shape.
  auto axis_by_axis(rect part) const {
    using line = typename Stencil::line;
    return down_then_across(source, line{{part.height, -part.y}}, line{{part.width, -part.x}});
  }

  template <class Other>
  stencilled<Other, Stencil> with_inputs(const Other& other) const {
    return {other, stencil};
  }

  status check() const { return stencil.check(); }

 private:
  GPUIMG_DETAIL_OUTLINE pixel_t<Source> wide_pixel(int x, int y) const { return axis_by_axis()(x, y); }
};

template <class Source, class Stencil>
stencilled(Source, Stencil) -> stencilled<Source, Stencil>;

/// The operation that joins an extreme stencil's results over two rectangles.
template <class Stencil>
struct merge_rectangles : no_parameters {
  static constexpr const char* source_name = nullptr;
  static constexpr const char* second_name = nullptr;

  template <class P>
  GPUIMG_DETAIL_INLINE P operator()(const P& earlier, const P& later) const {
    return Stencil::merge(as_run(earlier), as_run(later))[0];
  }
};

}  // namespace gpuimg::detail
