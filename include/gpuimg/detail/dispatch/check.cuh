// Everything that `copy` checks before it writes.
#pragma once

#include <gpuimg/detail/dispatch/check_overlap.cuh>
#include <gpuimg/detail/step/stencilled.cuh>
#include <gpuimg/memory/workspace.cuh>
#include <gpuimg/memory/yuv_view.cuh>

namespace gpuimg::detail {

/// Reports the first bad step of a chain. An empty image is bad only if `needs_pixels`.
template <class Image>
status check_chain(const Image& image, const char* name, bool needs_pixels) {
  const auto check_input = [&](const auto& input, const char* its_name, int) {
    return check_chain(input, its_name, needs_pixels);
  };
  if (status result = check_inputs(image, name, check_input); !result) return result;
  if constexpr (stored_image<Image>) {
    if (status result = stored<Image>::check(image, name); !result) return result;
  } else if constexpr (declared_step<Image>) {
    if (status result = image.check(); !result) return result;
  }
  const extent size = image.size();
  if (status result = check_size(name, size); !result) return result;
  if (needs_pixels && is_empty(size)) {
    return failure(status_code::bad_size, "%s is empty (%dx%d), but the destination is not", name, size.width,
                   size.height);
  }
  return {};
}

/// Refuses a bad batch in a chain, and one that has not the `count` images that `other` has.
template <class Image>
status check_counts(const Image& image, const char* name, int count, const char* other) {
  if constexpr (!picks_images<Image>) {
    return check_inputs(image, name, [&](const auto& input, const char* its_name, int) {
      return check_counts(input, its_name, count, other);
    });
  } else {
    if constexpr (instance_of<Image, batched>) {
      if (status result = batch_traits<decltype(image.batch)>::check(image.batch, name); !result) return result;
    }
    if (status result = check_count(name, image.count()); !result) return result;
    if (image.count() != count)
      return failure(status_code::size_mismatch, "%s has %d images, but %s has %d", name, image.count(), other, count);
    if constexpr (Image::traits.reads_arrays) {
      if (count > 0) return image.check_sources();
    } else if constexpr (Image::traits.follows_list) {
      return check_counts(image.source, name, count, other);
    }
    return {};
  }
}

/// Calls `check(chain, index)` for each of `count` images or, unless they may differ, for the first.
template <bool MayDiffer, class Image, class Check>
status check_each(Image image, int count, Check check) {
  if constexpr (!MayDiffer) {
    return count == 0 ? status() : check(image, 0);
  } else {
    for (int index = 0; index < count; ++index) {
      select_image(image, selection::to_check(index));
      if (const status result = check(image, index); !result)
        return failure(result.code(), "image %d: %s", index, result.message());
    }
    return {};
  }
}

/// Checks `count` images of a chain that has no destination.
template <class Image>
status check_alone(const Image& image, const char* name, int count) {
  return check_each<sizes_vary_on_host<Image>>(
      image, count, [&](const Image& one, int) { return check_chain(one, name, !is_empty(one.size())); });
}

/// Refuses `per_image` values that lie in the wrong memory space.
template <memory_space Space, class Image>
status check_values(const Image& image, cudaStream_t stream) {
  if constexpr (picks_value<Image>) {
    if (!lies_outside(Space, image.all, stream)) return {};
    return failure(status_code::bad_format, "per_image values at %p are in %s memory, but the images are in %s memory",
                   static_cast<const void*>(image.all), name_of(other_than(Space)), name_of(Space));
  } else {
    return check_inputs(image, "",
                        [&](const auto& input, const char*, int) { return check_values<Space>(input, stream); });
  }
}

/// Refuses a neighbourhood that takes several launches, unless the chain `can_split` there.
template <class Image>
status check_widths(const Image& image, bool can_split, bool in_user_step = false) {
  if constexpr (may_be_wide<Image>) {
    if (is_wide(image) && (!can_split || in_user_step)) {
      return failure(status_code::bad_size, "%s size is %dx%d; past %d pixels a side it %s", image.stencil.name,
                     image.stencil.sides.width, image.stencil.sides.height, widest_in_one_kernel<pixel_t<Image>>,
                     in_user_step ? "must be written to an image before a struct of your own reads it"
                                  : "needs a workspace in the place of the stream");
    }
  }
  return check_inputs(image, "", [&](const auto& input, const char*, int) {
    return check_widths(input, can_split, in_user_step || user_step<Image>);
  });
}

/// Refuses a chain from a frame to one of other primaries, unless a step on the way may have changed them.
template <class Image>
status check_primaries([[maybe_unused]] const Image& image, [[maybe_unused]] yuv_space written) {
  constexpr step_traits traits = traits_of_step<Image>;
  if constexpr (requires { image.colour_space(); }) {
    const bool is_wide = image.colour_space() >= yuv_space::bt2020_limited;
    if (is_wide == (written >= yuv_space::bt2020_limited)) return {};
    return failure(status_code::bad_format, "%s",
                   is_wide ? "source is a BT.2020 frame, but destination is not; add hdr_to_sdr or, for a source that "
                             "is no HDR, change_primaries between to_linear and from_linear"
                           : "destination is a BT.2020 frame, but source is not; add change_primaries between "
                             "to_linear and from_linear");
  } else if constexpr (user_step<Image> || traits.calls_user || traits.gives == content::unknown) {
    return {};
  } else {
    return check_inputs(image, "",
                        [&](const auto& input, const char*, int) { return check_primaries(input, written); });
  }
}

/// All but `check_overlap` and `check_widths`.
template <class Source, class Destinations>
status check_copy(const Source& source, const Destinations& destinations, [[maybe_unused]] cudaStream_t stream) {
  using traits = batch_traits<Destinations>;
  if (status result = traits::check(destinations, "destination"); !result) return result;
  if constexpr (is_batch<Source>) {
    if (status result = check_counts(source, "source", destinations.count(), "destination"); !result) return result;
  }
  extent size{};
  const auto check_one = [&](const Source& chain, int index) {
    if (traits::varies || index == 0) {
      size = destinations[index].size();
      if (status result = stored<image_in<Destinations>>::check(destinations[index], "destination"); !result)
        return result;
    }
    if constexpr (writable_yuv<image_in<Destinations>>) {
      if (status result = check_primaries(chain, destinations[index].colour_space()); !result) return result;
    }
    if (status result = check_chain(chain, "source", !is_empty(size));
        !result || is_empty(size) || chain.size() == size)
      return result;
    return failure(status_code::size_mismatch, "destination is %dx%d, but what is to be written to it is %dx%d",
                   size.width, size.height, chain.size().width, chain.size().height);
  };
  constexpr bool may_differ = sizes_vary_on_host<Source> || traits::varies;
  if (status result = check_each<may_differ>(source, destinations.count(), check_one); !result) return result;
  if (destinations.count() == 0 || (!traits::varies && is_empty(destinations[0].size()))) return {};
  // Images at a stride lie to their neighbours as the first does.
  for (int index = 0; index < (traits::varies ? destinations.count() : 1); ++index) {
    if (status result = check_writes(destinations, index); !result) return result;
  }
  if constexpr (needs_index<Source>) return check_values<image_in<Destinations>::space>(source, stream);
  return {};
}

}  // namespace gpuimg::detail
