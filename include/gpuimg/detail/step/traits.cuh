// What a step declares about itself. The engines and the checks go by that, and never by which members it has.
//
// A step is an image that wraps other images. The library's own have
//
//   static constexpr step_traits traits{.reads = ...};
//
// `size()`, `operator()(x, y)`, a `check()` of their own parameters, and the members that each chosen value asks for.
// One that has inputs also gives `with_inputs(others...)`: the same step over other images of the same size and pixels.
// A user's struct has no traits, and is read a pixel at a time.
#pragma once

#include <gpuimg/memory/stored.cuh>

namespace gpuimg::detail {

/// How a step reads its source.
enum class reading {
  /// In no way that an engine could use.
  anywhere,

  /// Each pixel comes from the same place. `finish(run, x, y)` turns a run of the source into the step's own.
  per_pixel,

  /// A run comes from the run at `footprint(area)`, and `finish` is as above. Every pixel moves by the same offset.
  shifted,
  /// The same, but pixels may change their order, so the step cannot work in place.
  reordered,

  /// The tile at (x, y) comes from `footprints(size)(x, y)`, which has one size wherever it is. `sample<N>(from, x, y)`
  /// makes a run, where `from(corner)(i, j)` is a pixel there.
  by_tile,
  /// The member `resampler` filters across and then down. See detail/sample/short_resampler.cuh and
  /// detail/sample/wide_resampler.cuh.
  separably,
  /// The member `stencil` sums the rectangle round each pixel, as detail/sample/stencil.cuh describes.
  by_stencil,
  /// The member `line` filters each column, which then becomes a row. See detail/sample/line_filter.cuh.
  by_columns,
  /// `apply<N>(at)` makes a run from the rectangles of `sides()` round it. The constant `window` says more. See
  /// detail/sample/window_access.cuh.
  by_window,
  /// From places that cannot be told beforehand, though mostly near those of the neighbouring pixels.
  scattered,
};

/// When a step's `update(which)` is called, as a chain turns to another image of its batch. See batch.cuh.
enum class updating {
  never,
  /// After its inputs, if sizes can change. The step redoes what it had worked out from them.
  with_sizes,
  /// After its inputs, once `per_image` values can be read. The step redoes what it had worked out from them.
  with_values,
  /// Always. The step stands for one of `count()` images, and itself turns its source to one of `source_count()`.
  picks_image,
  /// Always. The step stands for one of an array of values, which is as long as the batch.
  picks_value,
  /// Always. The step notes the image's number.
  counts,
};

/// What a step's channels hold, where its pixel type cannot say. See content.cuh.
enum class content {
  as_source,
  colours,
  coordinates,    ///< In another colour space, such as HSV. Their order is not that of the type's colours.
  premultiplied,  ///< Colours that are multiplied by alpha.
  unknown,        ///< What a function, a matrix or a grade makes of the source's, perhaps in other primaries.
};

struct step_traits {
  reading reads = reading::anywhere;
  updating updates = updating::never;
  content gives = content::as_source;
  bool sizes_differ = false;  ///< Among the images that it picks from.
  bool steers = false;        ///< It moves each image in another way, so engines plan for each as if sizes differed.
  bool makes_runs = false;    ///< `run<N>(x, y)` is faster than N pixels, and safe for any run that touches the image.
  bool turns = false;         ///< A tile's footprint can be larger than the tile.
  bool is_smooth = false;     ///< It is `scattered`, but has `read_for(x, y)` and `sample_within`. See ops/warped.cuh.
  bool has_background = false;   ///< What lies outside its source is the pixel `background`.
  bool takes_any_size = false;   ///< It may be combined with an image of any size, which the result then has.
  bool reads_table = false;      ///< Its inputs after the first are read anywhere, and not at the pixel's own place.
  bool gathers = false;          ///< Each pixel loads many words of that table, from a place that its value picks.
  bool reads_arrays = false;     ///< It picks its source's images by `arrays()`, and has `check_sources()`.
  bool follows_list = false;     ///< It takes its size from each image of a list, which is as long as its source.
  bool calls_user = false;       ///< `operator()<OnDevice>` calls the user's function. See user_function.cuh.
  bool has_host_lambda = false;  ///< That function is one that the GPU cannot call.
  bool knows_reach = false;      ///< `reach(area)` is what `area` reads of the source. It is largest at (0, 0).
  bool may_swap = false;         ///< It is its source, transposed if the member `swaps` says so.
  bool keeps_sides = false;      ///< It would swap its sides if the next step let it. `free_to_turn()` does.
  bool sets_size = false;        ///< Its size is a parameter, and so is the same for every image of a batch.
  bool is_costly = false;        ///< Working a pixel out takes much longer than reading one.
  bool is_attached = false;      ///< The step that reads it relies on its type, so no stored image may take its place.
  bool surveys = false;          ///< It must first see its whole source. See survey.cuh.
  bool follows_block = false;    ///< It reads `own()` in the place of its source. See block_image.cuh.
  bool is_parameter = false;     ///< It is no image, but holds a value for a step. See per_image.cuh.
  bool stands_in = false;        ///< For another image, whose `on_host` and `on_device` it has. See options.cuh.
  const char* names[2] = {};     ///< What messages call its inputs. By default the first keeps the step's own name.
};

/// One of the library's own steps.
template <class Image>
concept declared_step = std::is_same_v<decltype(Image::traits), const step_traits>;

template <class Image>
inline constexpr step_traits traits_of_step{};
template <declared_step Image>
inline constexpr step_traits traits_of_step<Image> = Image::traits;

template <class Image, reading How>
concept reads_as = traits_of_step<Image>.reads == How;

// The three kinds of step.

/// Changes each pixel where it is.
template <class Image>
concept per_pixel_step = reads_as<Image, reading::per_pixel>;

/// Moves pixels, and keeps a row's neighbours together.
template <class Image>
concept moving_step = reads_as<Image, reading::shifted> || reads_as<Image, reading::reordered>;

/// Reads its source in a way that needs an engine of its own.
template <class Image>
concept sampling_step = traits_of_step<Image>.reads >= reading::by_tile;

/// The first two kinds make a run of pixels from a run, so any engine can apply them as it loads or stores.
template <class Image>
concept run_step = per_pixel_step<Image> || moving_step<Image>;

/// The image that a run step reads.
template <run_step Step>
GPUIMG_DETAIL_INLINE decltype(auto) source_of(const Step& step) {
  if constexpr (Step::traits.follows_block) {
    return step.own();
  } else {
    return (step.source);
  }
}

/// The part of a run step's source that `area` comes from.
template <run_step Step>
GPUIMG_DETAIL_INLINE rect footprint_of([[maybe_unused]] const Step& step, rect area) {
  if constexpr (moving_step<Step>) {
    return step.footprint(area);
  } else {
    return area;
  }
}

/// The base of an operation that has nothing to refuse. Every other one has a `check()` of its own.
struct no_parameters {
  static status check() { return {}; }
};

}  // namespace gpuimg::detail
