// What `copy` does before it picks an engine: its checks, and widening or marking the frames that it writes.
#pragma once

#include <gpuimg/detail/dispatch/kept_samples.cuh>
#include <gpuimg/detail/dispatch/split.cuh>
#include <gpuimg/detail/dispatch/transfer.cuh>
#include <gpuimg/detail/step/pipe.cuh>
#include <gpuimg/detail/step/placed.cuh>
#include <gpuimg/detail/step/user_function.cuh>

namespace gpuimg::detail {

template <class Destination>
auto as_destinations(Destination& destination) {
  auto view = as_view(destination);
  if constexpr (image_batch<decltype(view)>) {
    return view;
  } else {
    return single<decltype(view)>{view};
  }
}

/// The batch of `change(image)` for each of `images`, which lie at a stride.
template <class Images, class Change>
auto with_each_image(const Images& images, Change change) {
  static_assert(!batch_traits<Images>::varies, "gpuimg: this call takes one frame or a batch_view, and no view_list");
  if constexpr (instance_of<Images, single>) {
    return single<decltype(change(images[0]))>{change(images[0])};
  } else {
    return batch_view(change(images[0]), images.count(), images.stride());
  }
}

/// A tile must hold whole cells, so parts of frames are widened to them.
template <class Destinations>
auto in_whole_cells_if_parts(const Destinations& destinations) {
  if constexpr (part_of_frame<image_in<Destinations>>) {
    return with_each_image(destinations, [](const auto& part) { return in_whole_cells(part); });
  } else {
    return destinations;
  }
}

/// Refuses a part of a frame that shares chroma samples with pixels outside it. `rule` says who cannot have that.
template <yuv_image Destination>
status check_whole_cells([[maybe_unused]] const Destination& destination, [[maybe_unused]] const char* rule) {
  if constexpr (part_of_frame<Destination>) {
    if (const Destination cells = in_whole_cells(destination); cells.own != cells.shown) {
      const rect area = destination.shown;
      return failure(status_code::bad_size, "destination subview {x=%d, y=%d, width=%d, height=%d} has an odd edge; %s",
                     area.x, area.y, area.width, area.height, rule);
    }
  }
  return {};
}

/// A list of parts that have passed that check, each as a frame of its own.
template <class Parts>
struct as_frames : Parts {
  GPUIMG_DETAIL_INLINE auto operator[](int index) const { return in_whole_cells(Parts::operator[](index)).frame; }
};

template <class Parts>
struct batch_traits<as_frames<Parts>> : batch_traits<Parts> {};

/// Calls `write(source, destinations)`. For parts of frames, both are widened in that way.
template <class Source, class Destinations, class Write>
status write_in_whole_cells(const Source& source, const Destinations& destinations, Write write) {
  if constexpr (!part_of_frame<image_in<Destinations>>) {
    return write(source, destinations);
  } else if constexpr (batch_traits<Destinations>::varies) {
    for (int index = 0; index < destinations.count(); ++index) {
      if (status result = check_whole_cells(destinations[index], "in a list, it must hold whole chroma samples");
          !result)
        return result;
    }
    return write(source, as_frames<Destinations>{destinations});
  } else {
    const auto widened = in_whole_cells_if_parts(destinations);
    const rect own = widened[0].own;
    return write(placed<Source>{source, widened[0].size(), {own.x, own.y}, {}}, widened);
  }
}

/// The same, and from frame to frame it keeps the samples that it can.
template <class Source, class Destinations, class Write>
status write_checked(const Source& source, const Destinations& destinations, Write write) {
  if constexpr (may_keep_samples<Source, image_in<Destinations>>) {
    if (shares_colour_spaces(source, destinations)) {
      return write_in_whole_cells(with_samples_kept(source, destinations[0]), destinations,
                                  [&]<class Frames>(const auto& chain, const Frames& frames) {
                                    return write(chain, tagged_batch<marked, Frames>{frames});
                                  });
    }
  }
  return write_in_whole_cells(source, destinations, write);
}

/// Checks a call, and then has `write(source, destinations)` make it, or `cross(source, destinations)` if it goes from
/// one memory space to the other. `Splits` says that it has a workspace.
template <bool Splits, class Source, class Destinations, class Write, class Cross>
status check_and_write(const Source& source, const Destinations& destinations, [[maybe_unused]] cudaStream_t stream,
                       [[maybe_unused]] Write write, [[maybe_unused]] Cross cross) {
  using Destination = image_in<Destinations>;
  constexpr bool one = std::is_same_v<Destinations, single<Destination>>;
  constexpr bool crosses = is_transfer<Source, Destination>;
  constexpr bool is_writable = writable_memory<Destination> || writable_yuv<Destination> || patched_memory<Destination>;
  constexpr bool takes_batch = !one || !is_batch<Source>;
  constexpr bool same_pixels = std::is_same_v<pixel_t<Source>, pixel_t<Destination>>;
  // A step whose pixel is `no_result` has already said what is wrong with the user's function.
  constexpr bool has_pixels = !std::is_same_v<pixel_t<Source>, no_result>;
  static_assert(is_writable, "gpuimg: the destination must be an image, or a view of pixels that are not const");
  static_assert(takes_batch,
                "gpuimg: the source is a batch, so the destination must be one: a batch_view or a view_list");
  static_assert(same_pixels || !has_pixels,
                "gpuimg: source and destination have different pixel types. Use convert to change channels or depth, "
                "cast to keep the numbers, or as<>() to relabel the same bytes");
  constexpr bool has_scratch = Splits || !facts_of<Source>.surveys;
  static_assert(has_scratch,
                "gpuimg: steps such as equalize need a workspace. Write gpuimg::workspace work(stream); and pass work "
                "in the place of the stream");
  if constexpr (!is_writable || !takes_batch || !same_pixels || !has_scratch ||
                !can_call_functions<facts_of<Source>.has_host_lambda, Destination::space>()) {
    return {};
  } else {
    constexpr auto other_space = other_than(Destination::space);
    if (status result = check_copy(source, destinations, stream); !result || destinations.count() == 0) return result;
    if (!batch_traits<Destinations>::varies && is_empty(destinations[0].size())) return {};
    if constexpr (sampler_count<Source> > 0) {
      if (status result = check_widths(source, Splits); !result) return result;
    }
    if constexpr (!Splits || reads_from<Source, other_space>) {
      if (status result = check_overlap(source, destinations); !result) return result;
    }
    if constexpr (!reads_from<Source, other_space>) {
      return write_checked(with_tables<tuning::table_bytes>(source), destinations, write);
    } else if constexpr (crosses) {
      if (status result = check_transfer(source, destinations); !result) return result;
      return cross(source, destinations);
    } else {
      static_assert(crosses,
                    "gpuimg: this call mixes host and device memory. Only a plain copy between images, batches or "
                    "frames of one layout "
                    "crosses over: upload or download with copy first");
      return {};
    }
  }
}

}  // namespace gpuimg::detail
