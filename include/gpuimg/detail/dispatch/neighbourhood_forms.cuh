// Which engine runs a stencil, which is separable, and which a window, which is not.
#pragma once

#include <gpuimg/detail/dispatch/form_table.cuh>
#include <gpuimg/detail/kernel/stencil/matrix.cuh>
#include <gpuimg/detail/kernel/stencil/sliding_extreme.cuh>
#include <gpuimg/detail/kernel/stencil/stencil.cuh>
#include <gpuimg/detail/kernel/stencil/tiled.cuh>
#include <gpuimg/detail/kernel/window/bit_plane_median.cuh>
#include <gpuimg/detail/kernel/window/histogram_median.cuh>
#include <gpuimg/detail/kernel/window/window.cuh>
#include <gpuimg/detail/step/known_sides.cuh>

namespace gpuimg::detail {

/// The sides of the neighbourhood of `Core`. An answer is `known` where its bounds decide it.
template <class Core>
struct sides_question {
  using bounds = known_sides_of<Core>;

  extent sides;

  template <int Length>
  auto reach() const {
    constexpr bool must = bounds::least >= Length;
    constexpr bool may = bounds::most >= Length;
    return when<must> || (when<may> && max_of(sides.width, sides.height) >= Length);
  }

  template <int Side>
  auto are() const {
    constexpr bool must = bounds::least == Side && bounds::most == Side;
    constexpr bool may = bounds::least <= Side && Side <= bounds::most;
    return when<must> || (when<may> && sides == extent{Side, Side});
  }
};

/// What the table of stencils asks about a call.
template <class Source, class Destination>
struct stencil_call : sides_question<core_t<Source>> {
  using core = core_t<Source>;
  using pixel = pixel_t<core>;
  using stencil_type = decltype(core::stencil);
  using bounds = known_sides_of<core>;

  static constexpr bool loads_words = is_loadable<source_t<core>>;
  /// Only bytes gain from unrolled loops. Wider values wait on memory whatever the loops cost.
  static constexpr bool unrolls =
      has_byte_channels<pixel> && loads_words && core::traits.updates != updating::with_values;
  static constexpr bool can_slide = stencil_type::kind == stencil_kind::extreme && loads_words &&
                                    sizeof(pixel) <= tuning::sliding_extreme::largest_pixel;

  const Source& source;
  int images;
  chip gpu = current_chip<Source>();

  /// Whether the images have so many `waves` of pixels, and are wide enough for the engines whose tiles do not adapt.
  bool is_large(double waves) const {
    return size_varies<Source> ||
           (source.size().width >= gpu.tuned.wide_image && gpu.is_filled(waves, source.size(), images));
  }

  auto is_shaped() const {
    constexpr bool may = stencil_type::kind == stencil_kind::extreme && bounds::may_be_shaped;
    return when<may> && (!when<bounds::may_be_rectangle> || !is_rectangle(core_of(source).stencil));
  }

  /// Whether the engine that streams rows, with its loops unrolled, beats a staged tile.
  auto is_worth_streaming() const {
    constexpr bool may = unrolls && bounds::may_be_rectangle;
    return when<may> && !is_shaped() && (this->template are<3>() || this->template are<5>()) &&
           (when<!may_tile_planes<Source, Destination>> ||
            is_large(gpu.tuned.streaming_stencil_waves / channel_count<pixel>));
  }

  auto suits_tiles() const {
    if constexpr (!may_tile_planes<Source, Destination>) {
      return when<false>;
    } else if constexpr (bounds::most <= tuning::always_tiled_side) {
      return when<true>;
    } else {
      const int side = max_of(this->sides.width, this->sides.height);
      const double most = !is_rectangle(core_of(source).stencil)
                              ? min_of(gpu.tuned.direct_shape_side, 1.0 * most_tap_rows)
                          : can_slide ? gpu.tuned.direct_extreme_side
                                      : max_taps;
      return side <= most && tiled_stencil_engine<Source, Destination>::holds(source);
    }
  }

  /// A sliding extreme needs a window that spans half a block of its outputs.
  auto is_long_enough_to_slide() const {
    if constexpr (can_slide) {
      return this->template reach<line_sums<typename stencil_type::line, pixel, 1>::least_taps_for_half>();
    } else {
      return when<false>;
    }
  }

  auto suits_tensor_cores() const {
    if constexpr (stencil_type::kind == stencil_kind::byte_mean && channel_count<pixel> <= 4 && loads_words &&
                  bounds::most > tuning::always_tiled_side &&
                  (emulates_gpu || reads_from<Source, memory_space::device>)) {
      const int taps = this->sides.width + this->sides.height;
      const bool has_rival = may_tile_planes<Source, Destination> && taps <= max_taps;
      return taps >= gpu.tuned.matrix_taps && (!has_rival || is_large(gpu.tuned.matrix_waves)) &&
             matrix_stencil_engine<Source, Destination>::holds(source, gpu);
    } else {
      return when<false>;
    }
  }
};

template <class Destination, class Source>
auto choose_stencil_form(const Source& source, int images) {
  using call_type = stencil_call<Source, Destination>;
  using S = Source;
  using D = Destination;
  const call_type call{{core_of(source).stencil.sides}, source, images};
  const auto streams = call.is_worth_streaming();
  // clang-format off
  return detail::first_that_applies<D>(source, images,
      form<stencil_engine<S, D, 3>>(      streams && call.template are<3>()),
      form<stencil_engine<S, D, 5>>(      streams && call.template are<5>()),
      form<matrix_stencil_engine<S, D>>(  call.suits_tensor_cores()),
      form<tiled_stencil_engine<S, D>>(   call.suits_tiles()),
      form<sliding_extreme_engine<S, D>>( when<call_type::can_slide> && (call.is_shaped() || call.is_long_enough_to_slide())),
      form<plain_engine<S, D>>(           when<!call_type::can_slide> && call.is_shaped()),
      form<stencil_engine<S, D, 0>>(      otherwise));
  // clang-format on
}

/// For a stencil that is known to be a 3×3 or 5×5 rectangle over bytes.
struct small_stencil_chooser {
  template <class Destination, class Source>
  static auto choose(const Source& source, int images) {
    const sides_question<core_t<Source>> sides{core_of(source).stencil.sides};
    return detail::first_that_applies<Destination>(
        source, images, form<stencil_engine<Source, Destination, 3>>(sides.template are<3>()),
        form<stencil_engine<Source, Destination, 5>>(otherwise));
  }
};

template <class Destination, class Source>
auto choose_window_form(const Source& source, int images) {
  using core = core_t<Source>;
  using S = Source;
  using D = Destination;
  constexpr window_traits window = core::window;
  constexpr bool counts_bytes = [] {
    if constexpr (core::window.work == window_work::sorts)
      return has_byte_channels<pixel_t<core>> && channel_count<pixel_t<core>> <= 4;
    return false;
  }();
  constexpr bool sums_planes = [] {
    if constexpr (core::window.work == window_work::sums && !core::window.has_fixed_sides())
      return may_tile_planes<S, D>;
    return false;
  }();
  using bounds = known_sides_of<core>;
  constexpr bool unrolls_curves =
      window.work == window_work::curves && bounds::least == bounds::most && !written_by_rows<D>;
  constexpr bool sorts = window.work == window_work::sorts;
  // The host has no quick population count.
  constexpr bool prefers_counts = counts_bytes && written_by_rows<D>;
  const sides_question<core> sides{core_of(source).sides()};
  // clang-format off
  return detail::first_that_applies<D>(source, images,
      form<window_engine<S, D, window.largest.width, window.largest.height>>(when<window.has_fixed_sides()>),
      form<window_engine<S, D, bounds::most, bounds::most>>(when<unrolls_curves>),
      form<window_engine<S, D, 3, 3>>(     when<window.unrolls(3)> && sides.template are<3>()),
      form<window_engine<S, D, 5, 5>>(     when<window.unrolls(5)> && sides.template are<5>()),
      form<window_engine<S, D, 7, 7>>(     when<window.unrolls(7)> && sides.template are<7>()),
      form<tiled_stencil_engine<S, D>>(    when<sums_planes>),
      form<histogram_median_engine<S, D>>( when<prefers_counts> || (when<counts_bytes> && sides.template reach<longest_by_bit_planes + 1>())),
      form<bit_plane_median_engine<S, D>>( when<sorts>),
      form<window_engine<S, D, 0, 0>>(     otherwise));
  // clang-format on
}

}  // namespace gpuimg::detail
