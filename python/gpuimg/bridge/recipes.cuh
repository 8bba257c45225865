// The steps that other libraries' recipes are made of.
#pragma once

#include <gpuimg/ops/pad.cuh>

#include "size_rules.cuh"
#include "values.cuh"

namespace gpuimg::python {

/// Pillow's `alpha_composite` over white.
struct on_white_pixel : no_parameters {
  GPUIMG_DETAIL_INLINE uchar3 operator()(const channels<std::uint8_t, 4>& value) const {
    return make_pixel<uchar3>([&](int c) { return std::uint8_t(255 - ((255U - value[c]) * value[3] + 127) / 255); });
  }
};

/// A recipe equals its original only for these. With `AsColours` they become RGB.
template <bool AsColours, bool OnWhite>
auto as_photo() {
  return adaptor{[]<class Source>(Source source) {
    constexpr int count = channels_in<Source>;
    static_assert(has_byte_channels<pixel_t<Source>> && count != 2 && count <= 4,
                  "gpuimg: a recipe takes uint8 images of grey, RGB or RGBA");
    if constexpr (OnWhite && count == 4) {
      return source | each_pixel(on_white_pixel{});
    } else {
      return source | convert_to<pixel_for<std::uint8_t, AsColours ? 3 : count>>();
    }
  }};
}

/// `of(size)` for each image, in memory of the host's that lasts as long as the call.
template <class Image, class Of>
auto for_each_size(call& in, const Image& image, Of of) {
  gpuimg::check(image).check();
  auto source = as_source(image);
  const int count = std::abs(batch_length(image));
  auto* const all = in.keep(host_image<decltype(of(extent{}))>({count, 1})).data();
  for (int index = 0; index < count; ++index) {
    select_image(source, selection::to_check(index));
    if (is_empty(source.size())) refuse("ValueError", "image %d is empty", index);
    all[index] = of(source.size());
  }
  return std::span(all, std::size_t(count));
}

/// A resize of each image of a list to a size of its own.
template <class Resized>
struct each_fitted : placed<Resized> {
  static constexpr step_traits traits{
      .reads = reading::shifted, .updates = updating::with_sizes, .sizes_differ = true, .has_background = true};

  mirrored_array<fit> fits;

  GPUIMG_DETAIL_INLINE void update(selection which) {
    const fit own = fits[std::size_t(which.index)];
    this->canvas = own.canvas;
    this->corner = {own.area.x, own.area.y};
    resize_in(this->source).target = size_of(own.area);
    update_resize(this->source, which);
  }

  template <class Other>
  each_fitted<Other> with_inputs(const Other& other) const {
    return {placed<Resized>::with_inputs(other), fits};
  }
};

inline fit as_fit(fit own) { return own; }
inline fit as_fit(extent size) { return {size, whole(size)}; }

/// A resize to what one of the `rules` gives.
template <class Rule, class Filter>
auto resize_by_rule(call& in, const Rule& rule, Filter filter) {
  return adaptor{[=, &in]<class Source>(Source source) {
    const std::span<fit> fits = for_each_size(in, source, [&](extent size) {
      const fit own = as_fit(rule(size));
      if (is_empty(size_of(own.area)))
        refuse("ValueError", "an image of %dx%d would become %dx%d", size.width, size.height, own.area.width,
               own.area.height);
      return own;
    });
    const fit first = fits.empty() ? as_fit(extent{1, 1}) : fits[0];
    const point corner{first.area.x, first.area.y};
    auto made = resize_as_it_lies(source, size_of(first.area), filter);
    if constexpr (size_varies<Source>) {
      return each_fitted<decltype(made)>{{made, first.canvas, corner, {}},
                                         {fits.data(), in.readable(fits.data(), fits.size())}};
    } else if constexpr (std::is_same_v<decltype(rule(extent{})), fit>) {
      return made | views::pad(first.canvas, corner);
    } else {
      return made;
    }
  }};
}

/// That of `resize_centre_crop`, for an image that keeps its size.
struct middle_rule : centre_crop_rule {
  GPUIMG_HOST_DEVICE placement place(extent from) const {
    return centre_crop_placement(from, wanted, min_of(from.width, from.height), options);
  }
};

template <class Fill>
auto centre_crop(extent size, centre_crop_options options, Fill fill) {
  return adaptor{[fill, rule = middle_rule{{size, 1, options}}]<class Source>(Source source) {
    if constexpr (size_varies<Source>) {
      return source | fit_by(rule, fill, filter::nearest);
    } else {
      const rect area = rule.place(source.size()).area;
      return source | views::pad(rule.wanted, {area.x, area.y}, border::constant(fill));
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
