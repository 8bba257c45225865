// From one video frame to another, a pixel that a chain only moves, or leaves as it is, keeps its Y, U and V.
//
// Through RGB it would lose what RGB cannot hold, such as luma below black. So beside the chain runs a second one,
// which has only its moving steps and reads the frame undecoded. Where the first gives the colour that those samples
// decode to, the samples are written in its place. A fourth channel tells the sink which of the two a pixel is.
#pragma once

#include <gpuimg/detail/step/per_pixel.cuh>
#include <gpuimg/detail/step/stages.cuh>
#include <gpuimg/memory/interpolated_chroma.cuh>

namespace gpuimg::detail {

/// As a source, its pixels are Y, U and V.
template <class Layout>
struct undecoded : Layout {
  static constexpr bool is_decoded = false;
};

/// As a destination, it takes pixels with that fourth channel.
template <class Layout>
struct marked : Layout {
  using pixel = std::conditional_t<Layout::bits == 8, uchar4, ushort4>;
};

/// The type of a frame, or of what holds one, with `Tag` round its layout.
template <template <class> class Tag, class View>
struct tagged {};
template <template <class> class Tag, class Layout, memory_space Space>
struct tagged<Tag, basic_yuv_view<Layout, Space>>
    : std::type_identity<basic_yuv_view<same_const_t<Layout, Tag<std::remove_const_t<Layout>>>, Space>> {};
template <template <class> class Tag, template <class> class Holder, class Frame>
  requires among<Holder<Frame>, frame_part<Frame>, interpolated_chroma<Frame>>
struct tagged<Tag, Holder<Frame>> : std::type_identity<Holder<typename tagged<Tag, Frame>::type>> {};

template <class View>
concept taggable = requires { typename tagged<undecoded, View>::type; };

template <template <class> class Tag, taggable View>
GPUIMG_DETAIL_INLINE auto with_tag(const View& view) {
  return from_bytes<typename tagged<Tag, View>::type>(&view);
}

template <template <class> class Tag, class Batch>
struct tagged_batch : Batch {
  GPUIMG_DETAIL_INLINE auto operator[](int index) const { return with_tag<Tag>(Batch::operator[](index)); }
};

template <template <class> class Tag, class Batch>
struct batch_traits<tagged_batch<Tag, Batch>> : batch_traits<Batch> {};

/// Whether a step's pixels are all pixels of its source.
template <class Step>
concept only_moves = (moving_step<Step> && !Step::traits.has_background) || traits_of_step<Step>.may_swap;

/// How a chain leads to a frame: by steps that only move, and perhaps by some that may change a pixel where it is.
enum class frame_path { none, moves, edits };

template <class Image>
constexpr frame_path path_to_frame();

/// The first input of a per-pixel step that leads to a frame, or -1.
template <class Step, class... Input>
constexpr int edited_input(type_list<Input...>) {
  constexpr frame_path paths[] = {path_to_frame<Input>()...};
  for (int position = 0; position < (Step::traits.reads_table ? 1 : int(sizeof...(Input))); ++position) {
    if (paths[position] != frame_path::none) return position;
  }
  return -1;
}

template <class Image>
constexpr frame_path path_to_frame() {
  if constexpr (taggable<Image>) {
    return frame_path::moves;
  } else if constexpr (only_moves<Image> || instance_of<Image, batched>) {
    return path_to_frame<source_t<Image>>();
  } else if constexpr (per_pixel_step<Image>) {
    return edited_input<Image>(inputs_of<Image>{}) >= 0 ? frame_path::edits : frame_path::none;
  } else {
    return frame_path::none;
  }
}

template <int Position, class Step, auto First, auto... Rest>
const auto& input_at(const Step& step, gpuimg::inputs<First, Rest...>) {
  if constexpr (Position == 0) {
    return step.*First;
  } else {
    return input_at<Position - 1>(step, gpuimg::inputs<Rest...>{});
  }
}

/// The second chain.
template <class Image>
auto moved_samples(const Image& image) {
  if constexpr (taggable<Image>) {
    return with_tag<undecoded>(image);
  } else if constexpr (instance_of<Image, batched>) {
    return batched<tagged_batch<undecoded, decltype(image.batch)>>{{image.batch}};
  } else if constexpr (only_moves<Image>) {
    return with_each_input(image, [](const auto& input, auto position) {
      if constexpr (position == 0) {
        return moved_samples(input);
      } else {
        return input;
      }
    });
  } else {
    return moved_samples(input_at<edited_input<Image>(inputs_of<Image>{})>(image, typename members_of<Image>::type{}));
  }
}

template <class Samples>
yuv_space colour_space_under(const Samples& samples, [[maybe_unused]] int index) {
  if constexpr (instance_of<Samples, batched>) {
    return samples.batch[index].colour_space();
  } else if constexpr (stored_image<Samples>) {
    return samples.colour_space();
  } else {
    return colour_space_under(samples.source, index);
  }
}

/// Gives a pixel its fourth channel.
template <class Layout>
struct mark_samples : no_parameters {
  static constexpr const char* source_name = nullptr;
  static constexpr const char* second_name = "source";
  using pixel = typename Layout::pixel;
  using output = typename marked<Layout>::pixel;

  yuv_decoder<Layout::bits> decoder;

  GPUIMG_DETAIL_INLINE output operator()(const pixel& samples) const { return {samples.x, samples.y, samples.z, 1}; }

  GPUIMG_DETAIL_INLINE output operator()(const pixel& colour, const pixel& samples) const {
    const channels<int, 3> tint = decoder.tint(samples.y, samples.z);
    const auto was = [&](int c) { return saturate<channel_t<pixel>>(decoder.colour(samples.x, tint[c])); };
    const bool is_unchanged = colour.x == was(0) && colour.y == was(1) && colour.z == was(2);
    return pick(is_unchanged, (*this)(samples), output{colour.x, colour.y, colour.z, 0});
  }
};

template <class Source>
using moved_samples_t = decltype(moved_samples(std::declval<const Source&>()));

/// Under an edit, a transposition would be a second engine's work.
template <class Source, class Destination>
concept may_keep_samples =
    taggable<Destination> && path_to_frame<Source>() != frame_path::none &&
    std::is_same_v<pixel_t<moved_samples_t<Source>>, pixel_t<Source>> &&
    (path_to_frame<Source>() == frame_path::moves || sampler_count<moved_samples_t<Source>> == 0);

/// Samples mean the same only within one colour space. An edit decodes them with that of the first frame.
template <class Source, class Destinations>
bool shares_colour_spaces(const Source& source, const Destinations& destinations) {
  const auto samples = moved_samples(source);
  const bool may_differ = sizes_vary<Source> || batch_traits<Destinations>::varies;
  for (int index = 0; index < (may_differ ? destinations.count() : 1); ++index) {
    const yuv_space own = colour_space_under(samples, index);
    if (own != destinations[index].colour_space()) return false;
    if (path_to_frame<Source>() == frame_path::edits && own != destinations[0].colour_space()) return false;
  }
  return true;
}

/// `source` for a destination that is `marked`, and otherwise like `frame`.
template <class Source, class Frame>
auto with_samples_kept(const Source& source, const Frame& frame) {
  using operation = mark_samples<typename layout_t<Frame>::format>;
  const operation mark{{}, decltype(operation::decoder)(frame.colour_space())};
  if constexpr (path_to_frame<Source>() == frame_path::edits) {
    return combined{source, moved_samples(source), mark};
  } else {
    return mapped{moved_samples(source), mark};
  }
}

}  // namespace gpuimg::detail
