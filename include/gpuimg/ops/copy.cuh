// `copy`, the one call that does work: it checks a chain, picks its engine and runs it.
#pragma once

#include <gpuimg/detail/dispatch/trailing_stream.cuh>
#include <gpuimg/detail/dispatch/write.cuh>
#include <gpuimg/ops/step.cuh>

namespace gpuimg {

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
    return detail::cross_over(from, to, detail::stream_of(stream));
  };
  return detail::check_and_write<detail::is_workspace<Stream>>(
      detail::as_source(source), detail::as_destinations(destination), detail::stream_of(stream), write, cross);
}

namespace detail {

/// Writes `source | make_step(options...)`. The `rest` are a function's options and its stream, as it got them.
template <class Source, class Destination, class MakeStep, class... Rest>
status write_step(const Source& source, Destination& destination, MakeStep make_step, Rest&... rest) {
  const auto write = [&](auto& stream, const auto&... options) {
    return gpuimg::copy(source | make_step(options...), destination, stream);
  };
  return detail::call_with_stream(write, rest...);
}

template <class Destination>
concept is_list = instance_of<std::remove_const_t<Destination>, view_list>;

/// For a function that takes its size from the destination.
template <class Destination>
extent size_to_fill([[maybe_unused]] const Destination& destination) {
  static_assert(!is_list<Destination>,
                "gpuimg: a view_list has no one size, and only resize, letterbox and resize_centre_crop adapt to each "
                "image's. Name the size in a chain, as in copy(source | views::pad(size, corner), list)");
  if constexpr (is_list<Destination>) {
    return {};
  } else {
    return destination.size();
  }
}

}  // namespace detail
}  // namespace gpuimg
