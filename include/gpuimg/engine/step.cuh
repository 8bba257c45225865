// How a step tells the engines the way it reads its input, and what follows from that for a whole chain.
//
// A step keeps its input in `source`, and any other input, which it reads at its own coordinates, in `second`.
// An input that it reads anywhere is its `table`. It may have `check()`, for its own parameters. With no more than
// that it is run a pixel at a time. An image that makes a run faster than its pixels has `run<N>(x, y)`, which must
// be safe for every run that touches it.
#pragma once

#include <gpuimg/memory/stored.cuh>

namespace gpuimg::detail {

/// The value of a step's static member `reads`.
enum class reading {
  /// A run comes from one run of the source, at `footprint(area)`; `finish(run, x, y)` turns that into its own.
  in_order,
  /// The same, but pixels change places, so the step cannot work in place.
  reordered,
  /// The tile at (x, y) comes from `footprints(size)(x, y)`, which has one size wherever it is. `sample<N>(from, x,
  /// y)` makes a run, where `from(corner)(i, j)` is a pixel there. `turns` says whether it can be larger than the tile.
  by_tile,
  /// The member `kernel` filters across and then down, as sample/window.cuh or sample/wide_kernel.cuh describes.
  separably,
  /// Each pixel comes from the rectangle round it, through the member `kernel`, as sample/stencil.cuh describes.
  around,
  /// Pixels come from places that cannot be told beforehand, though mostly from near those of their neighbours.
  scattered,
};

template <class Image>
concept has_source = requires(Image image) { requires readable_image<std::remove_cvref_t<decltype(image.source)>>; };

template <class Image>
concept has_second = requires(Image image) { requires readable_image<std::remove_cvref_t<decltype(image.second)>>; };

template <class Image>
concept has_table = requires(Image image) {
  requires readable_image<std::remove_cvref_t<decltype(image.table)>>;
  Image::reads;
};

template <class Image>
using source_t = std::remove_cvref_t<decltype(Image::source)>;

template <class Image>
using second_t = std::remove_cvref_t<decltype(Image::second)>;

template <class Image, reading How>
concept reads_as = Image::reads == How;

template <class Image>
concept run_step = reads_as<Image, reading::in_order> || reads_as<Image, reading::reordered>;

template <class Image>
concept makes_runs = requires(Image image) {
  requires std::is_same_v<decltype(image.template run<1>(0, 0)), pixel_run<pixel_t<Image>, 1>>;
};

/// What a step, or a part of one, says of its own parameters.
template <class Part>
status check_parameters([[maybe_unused]] const Part& part) {
  if constexpr (requires { requires std::is_same_v<decltype(part.check()), status>; }) {
    return part.check();
  } else {
    return {};
  }
}

/// What is left of a chain without the run steps at its end: memory, or the last step that samples.
template <class Image>
GPUIMG_DETAIL_INLINE const auto& core_of(const Image& image) {
  if constexpr (run_step<Image>) {
    return core_of(image.source);
  } else {
    return image;
  }
}

template <class Image>
using core_t = std::remove_cvref_t<decltype(core_of(std::declval<const Image&>()))>;

/// The part of the core that `area` comes from. It has the same size, and may reach outside the core.
template <class Image>
GPUIMG_DETAIL_INLINE rect core_area([[maybe_unused]] const Image& image, rect area) {
  if constexpr (run_step<Image>) {
    return core_area(image.source, image.footprint(area));
  } else {
    return area;
  }
}

/// The run at (x, y), from the run of the core that it comes from.
template <class Image, class P, int N>
GPUIMG_DETAIL_INLINE pixel_run<pixel_t<Image>, N> finish_steps([[maybe_unused]] const Image& image,
                                                               const pixel_run<P, N>& core_run, [[maybe_unused]] int x,
                                                               [[maybe_unused]] int y) {
  if constexpr (run_step<Image>) {
    const rect from = image.footprint({x, y, N, 1});
    return image.finish(finish_steps(image.source, core_run, from.x, from.y), x, y);
  } else {
    return core_run;
  }
}

/// Whether a run may come from wholly outside the core, as where the core is put on a larger canvas.
template <class Image>
GPUIMG_HOST_DEVICE constexpr bool may_miss_core() {
  if constexpr (run_step<Image>) {
    return requires(Image image) { image.background; } || may_miss_core<source_t<Image>>();
  } else {
    return false;
  }
}

/// Whether the run steps down to the core are all inlined, and index no array of their own.
template <class Image>
GPUIMG_HOST_DEVICE constexpr bool is_plain() {
  if constexpr (run_step<Image>) {
    return !has_second<Image> && !has_table<Image> && !requires(Image image) { image.function; } &&
           is_plain<source_t<Image>>();
  } else {
    return true;
  }
}

/// The size of the largest pixel that a run is held in, from the core on.
template <class Image>
GPUIMG_HOST_DEVICE constexpr int widest_pixel() {
  int widest = sizeof(pixel_t<Image>);
  if constexpr (run_step<Image>) widest = max_of(widest, widest_pixel<source_t<Image>>());
  if constexpr (has_second<Image>) widest = max_of(widest, widest_pixel<second_t<Image>>());
  return widest;
}

/// Whether `Test` holds for `Image` or anything under it.
template <template <class> class Test, class Image>
GPUIMG_HOST_DEVICE constexpr bool any_step() {
  bool found = Test<Image>::value;
  if constexpr (has_source<Image>) found = found || any_step<Test, source_t<Image>>();
  if constexpr (has_second<Image>) found = found || any_step<Test, second_t<Image>>();
  if constexpr (has_table<Image>) found = found || any_step<Test, decltype(Image::table)>();
  return found;
}

template <class Image, memory_space Space>
concept stored_in = stored_image<Image> && (Image::space == Space);

template <class Image>
using in_host_memory = std::bool_constant<stored_in<Image, memory_space::host>>;

template <class Image>
using in_device_memory = std::bool_constant<stored_in<Image, memory_space::device>>;

/// Whether any memory under `Image` lies in `Space`.
template <class Image, memory_space Space>
GPUIMG_HOST_DEVICE constexpr bool reads_from() {
  return Space == memory_space::host ? any_step<in_host_memory, Image>() : any_step<in_device_memory, Image>();
}

enum class input_kind { source, second, table };

/// Calls `visit(input, name, kind)` for each input of a step, until one fails. A step may say what messages call its
/// inputs; otherwise `source` keeps the step's own `name`.
template <class Image, class Visit>
status each_input([[maybe_unused]] const Image& image, [[maybe_unused]] const char* name,
                  [[maybe_unused]] Visit visit) {
  if constexpr (has_source<Image>) {
    if constexpr (requires { Image::source_name; }) name = Image::source_name;
    if (status result = visit(image.source, name, input_kind::source); !result) return result;
  }
  if constexpr (has_second<Image>) {
    name = "second source";
    if constexpr (requires { Image::second_name; }) name = Image::second_name;
    if (status result = visit(image.second, name, input_kind::second); !result) return result;
  }
  if constexpr (has_table<Image>)
    return visit(image.table, "table", input_kind::table);
  else
    return {};
}

}  // namespace gpuimg::detail
