// The steps that only Python has: a formula of the user's, and those that other libraries' recipes need.
#pragma once

#include <gpuimg/ops/channels.cuh>
#include <gpuimg/ops/convert.cuh>
#include <gpuimg/ops/fit.cuh>
#include <gpuimg/ops/orient.cuh>
#include <gpuimg/ops/transform.cuh>
#include <gpuimg/ops/window.cuh>

#include "slots.cuh"

namespace gpuimg::python {

/// `image | step`, in the pixels of `pixel_for`.
template <class Image, class Step>
auto then(const Image& image, const Step& step) {
  const auto made = image | step;
  using P = pixel_t<std::remove_const_t<decltype(made)>>;
  if constexpr (!pixel<P>) {  // NOLINT(bugprone-branch-clone): only a pixel has the channels asked for below
    return made;
  } else if constexpr (std::is_same_v<P, pixel_for<channel_t<P>, channel_count<P>>>) {
    return made;
  } else {
    return mapped{made, relabel_pixel<pixel_for<channel_t<P>, channel_count<P>>>{}};
  }
}

/// The step that reads `image`, whatever its own source is.
template <class Image, class Step>
auto over_image(const Image& image, const Step& step) {
  return adaptor{[=](const auto&) { return image | step; }};
}

/// `step`, whose neighbourhoods have sides from `Least` to `Most`.
template <int Least, int Most, bool IsRectangle, class Step>
auto within(const Step& step) {
  return adaptor{
      [=]<class Source>(Source source) { return with_known_sides<Source, Least, Most, IsRectangle>(source | step); }};
}

template <class... Others>
auto merged_with(const Others&... others) {
  return adaptor{[=]<class Source>(Source source) {
    using merged = pixel_for<number_in<Source>, (channels_in<Source> + ... + channels_in<Others>)>;
    return source | views::merge<merged>(others...);
  }};
}

template <class Turn>
status check_turn(Turn turn) {
  if (turn >= 1 && turn <= 8) return {};
  return failure(status_code::bad_value, "orientation is %g; it must be from 1 to 8", double(turn));
}

/// `orient` with a turn for each image. Where the host sees that none swaps the sides, the images need not be square.
template <class Turn, class Image>
auto orient_each(call& in, int index, const Image& image) {
  const per_image<Turn> turns = each<Turn>(in, index, "turn", image, check_turn<Turn>);
  bool may_swap = !in.can_check(index);
  check_items<Turn>(in, index, "turn", [&](Turn turn) { return may_swap = may_swap || turn > 4, status(); });
  return adaptor{
      [=]<class Source>(Source source) { return each_oriented<Source, Turn>{source, {turns.values}, may_swap}; }};
}

/// The images of a list, turned by tags that the host can read too. So each has a size of its own, as any step expects.
template <class Source>
struct knowingly_oriented : freely_oriented<Source, int> {
  static constexpr step_traits traits{
      .reads = reading::scattered, .updates = updating::with_sizes, .sizes_differ = true};

  mirrored_array<int> tags;

  GPUIMG_DETAIL_INLINE void update(selection which) { this->swaps = tags[std::size_t(which.index)] > 4; }

  template <class Other>
  knowingly_oriented<Other> with_inputs(const Other& other, const image_value<int>& turns) const {
    return {freely_oriented<Source, int>::with_inputs(other, turns), tags};
  }
};

/// From tags that Python has packed.
template <class Image>
auto orient_list(call& in, int index, const Image& image) {
  const std::span<const char> bytes = bytes_in(in[index]);
  const int count = int(bytes.size() / sizeof(int));
  if (count != batch_length(image))
    refuse("ValueError", "turn has a length of %d, but the number of images is %d", count, batch_length(image));
  int* const tags = in.keep(host_image<int>({max_of(count, 1), 1})).data();
  bool may_swap = false;
  for (int i = 0; i < count; ++i) {
    tags[i] = from_bytes<int>(&bytes[i * sizeof(int)]);
    may_swap = may_swap || tags[i] > 4;
    if (const status own = check_turn(tags[i]); !own) refuse("ValueError", "turn[%d]: %s", i, own.message());
  }
  const mirrored_array<int> both{tags, in.readable(tags, std::size_t(count))};
  return adaptor{[=]<class Source>(Source source) {
    const each_oriented<Source, int> turned{source, {both.on_device}, may_swap};
    if constexpr (size_varies<Source>) {
      return knowingly_oriented<Source>{{turned, tags[0] > 4}, both};
    } else {
      return turned;
    }
  }};
}

/// Makes each channel of a `To` by `Formula::of(v, c, p, q, k, at)`, in floating point.
template <class Formula, class From, class To, int Constants>
struct by_formula {
  using real = real_t<channel_t<From>, channel_t<To>>;

  channels<double, Constants> constants;

  GPUIMG_DETAIL_INLINE To operator()(const From& own) const { return (*this)(own, own); }

  template <class Other>
  GPUIMG_DETAIL_INLINE To operator()(const From& own, const Other& other) const {
    return make([&](int, int) { return own; }, other);
  }

  template <int Width, int Height>
  GPUIMG_DETAIL_INLINE To operator()(neighbourhood<From, Width, Height> at) const {
    return make(at, at(0, 0));
  }

 private:
  template <class P>
  GPUIMG_DETAIL_INLINE static channels<real, channel_count<P>> reals_of(const P& value) {
    return make_pixel<channels<real, channel_count<P>>>([&](int c) { return to_real<real>(unpack(value)[c]); });
  }

  template <class At, class Other>
  GPUIMG_DETAIL_INLINE To make(const At& at, const Other& other) const {
    return make_pixel<To>([&](int c) {
      const auto value_at = [&](int dx, int dy) { return reals_of(at(dx, dy))[min_of(c, channel_count<From> - 1)]; };
      return saturate<channel_t<To>>(
          real(Formula::of(value_at(0, 0), c, reals_of(at(0, 0)), reals_of(other), reals_of(constants), value_at)));
    });
  }
};

/// A recipe equals its original only for these. `Channels` is 3 to make colours of grey.
template <int Channels>
auto as_photo() {
  return adaptor{[]<class Source>(Source source) {
    static_assert(has_byte_channels<pixel_t<Source>> && (channels_in<Source> == 1 || channels_in<Source> == 3),
                  "gpuimg: a recipe takes uint8 images of grey or RGB, as Pillow's modes L and RGB are");
    return source | convert_to<pixel_for<std::uint8_t, max_of(Channels, channels_in<Source>)>>();
  }};
}

/// A resize to each image's own `short_side_size`.
template <class Resized>
struct short_side_resized : placed<Resized> {
  static constexpr step_traits traits{
      .reads = reading::shifted, .updates = updating::with_sizes, .sizes_differ = true, .has_background = true};

  int side;
  int longest;

  GPUIMG_HOST_DEVICE void update(selection which) {
    this->canvas = this->source.target = short_side_size(this->source.source.size(), side, longest);
    this->source.update(which);
  }

  template <class Other>
  short_side_resized<Other> with_inputs(const Other& other) const {
    return {placed<Resized>::with_inputs(other), side, longest};
  }
};

template <class Filter>
auto resize_short_side(int side, int longest, Filter filter) {
  return adaptor{[=]<class Source>(Source source) {
    const auto first = resize_as_it_lies(source, short_side_size(source.size(), side, longest), filter);
    if constexpr (size_varies<Source>) {
      return short_side_resized<std::remove_const_t<decltype(first)>>{{first, first.size(), {}, {}}, side, longest};
    } else {
      return first;
    }
  }};
}

/// That of `resize_centre_crop`, for an image that keeps its size.
struct middle_rule : centre_crop_rule {
  GPUIMG_HOST_DEVICE placement place(extent from) const {
    return centre_crop_placement(from, wanted, min_of(from.width, from.height), options);
  }
};

inline auto centre_crop(extent size, centre_crop_options options) {
  return adaptor{[rule = middle_rule{{size, 1, options}}]<class Source>(Source source) {
    if constexpr (size_varies<Source>) {
      return source | fit_by(rule, zero_pixel{}, filter::nearest);
    } else {
      const rect area = rule.place(source.size()).area;
      return source | views::pad(rule.wanted, {area.x, area.y});
    }
  }};
}

/// Zeros to the right and below, up to `size` or, where that is empty, to the widest and the tallest image.
template <class Image>
auto pad_at_ends(const Image& image, extent size) {
  const extent largest = largest_size(as_source(image), batch_length(image));
  if (!is_empty(size) && !contains(size, whole(largest)))
    refuse("ValueError", "pad_size is %dx%d, but the images need %dx%d", size.width, size.height, largest.width,
           largest.height);
  return views::pad(is_empty(size) ? largest : size, {});
}

}  // namespace gpuimg::python
