// `copy`, the one call that does work: it checks a chain, picks its engine and runs it.
#pragma once

#include <gpuimg/launch/kept_samples.cuh>
#include <gpuimg/launch/split.cuh>
#include <gpuimg/launch/transfer.cuh>
#include <gpuimg/step/pipe.cuh>
#include <gpuimg/step/placed.cuh>

namespace gpuimg {
namespace detail {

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

/// Calls `write(source, destinations)` with both widened in that way.
template <class Source, class Destinations, class Write>
status write_in_whole_cells(const Source& source, const Destinations& destinations, Write write) {
  if constexpr (part_of_frame<image_in<Destinations>>) {
    const auto widened = in_whole_cells_if_parts(destinations);
    const rect own = widened[0].own;
    return write(placed<Source>{source, widened[0].size(), {own.x, own.y}, {}}, widened);
  } else {
    return write(source, destinations);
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
  constexpr bool is_writable = writable_memory<Destination> || writable_yuv<Destination>;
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
  if constexpr (!is_writable || !takes_batch || !same_pixels) {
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

}  // namespace detail

/// What `copy` would say against an image, a batch or a chain by itself. It does no work.
template <class Image>
status check(const Image& image) {
  const auto source = detail::as_source(image);
  using chain = std::remove_const_t<decltype(source)>;
  const int count = detail::is_batch<chain> ? detail::count_of(source) : 1;
  if (status result = detail::check_counts(source, "image", count, "another"); !result) return result;
  return detail::check_alone(source, "image", count);
}

/// Writes `source`, which is memory or a chain, to `destination`. On device memory that is one kernel on `stream`;
/// on host memory it is done on return. Between host and device memory it is an upload or a download. A batch
/// is written to a batch of as many images, and one image to each image of a batch.
///
/// With a `workspace` in the place of the stream it takes as many launches as are fastest.
///
/// Refuses a bad view, a bad step and sizes that differ. Without a workspace it also refuses a destination that
/// overlaps a source, except that per-pixel steps work in place. After a refusal nothing has been written.
template <class Source, class Destination, detail::stream_like Stream = cudaStream_t>
status copy(const Source& source, Destination&& destination, Stream&& stream = nullptr) {
  if constexpr (std::is_integral_v<std::remove_cvref_t<Stream>>) {
    if (stream != 0) return detail::failure(status_code::bad_value, "stream is the number %ld", long{stream});
  }
  const auto write = [&](const auto& chain, const auto& destinations) {
    if constexpr (detail::is_workspace<Stream>) {
      return detail::write_with(stream, chain, destinations);
    } else {
      detail::performance runner{detail::stream_of(stream)};
      return detail::write_in_one_launch(chain, destinations, runner);
    }
  };
  const auto cross = [&](const auto& from, const auto& to) {
    if (detail::only_counts_scratch(stream)) return status();
    return detail::transfer(from, to, detail::stream_of(stream));
  };
  return detail::check_and_write<detail::is_workspace<Stream>>(
      detail::as_source(source), detail::as_destinations(destination), detail::stream_of(stream), write, cross);
}

}  // namespace gpuimg
