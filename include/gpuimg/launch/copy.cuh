// `copy`, the one call that does work: it checks a chain, picks its engine and runs it.
#pragma once

#include <gpuimg/launch/check.cuh>
#include <gpuimg/launch/choose_engine.cuh>
#include <gpuimg/launch/launch.cuh>
#include <gpuimg/launch/run_on_host.cuh>
#include <gpuimg/step/pipe.cuh>

namespace gpuimg {
namespace detail {

template <class Engine, class Source, class Destinations>
status run_job(const job<Engine, Source>& first, const Destinations& destinations,
               [[maybe_unused]] cudaStream_t stream) {
  const tile_grid grid(destinations, first.plan.tile());
  if (grid.lines == 0) return {};
  if (grid.lines > 1U << 31)
    return failure(status_code::bad_size, "destination has %d images of %d rows, which is more than one launch takes",
                   destinations.count(), destinations[0].size().height);
  if constexpr (image_in<Destinations>::space == memory_space::host) {
    run_on_host(first, destinations, grid);
    return {};
  } else {
#ifdef __CUDACC__
    return launch(first, destinations, grid, stream);
#else
    static_assert(sizeof(Engine) == 0,
                  "gpuimg: work on device memory launches a kernel, so this file must be compiled by nvcc");
    return {};
#endif
  }
}

template <memory_view Source, memory_view Destination>
status transfer(const Source& source, const Destination& destination, cudaStream_t stream) {
  constexpr bool upload = Destination::space == memory_space::device;
  for (int p = 0; p < plane_count<Source>; ++p) {
    const auto from = plane_of(source, p);
    const auto to = plane_of(destination, p);
    // The driver works out the direction, which for managed memory is neither.
    const cudaError_t error =
        cudaMemcpy2DAsync(to.data(), to.pitch(), from.data(), from.pitch(), layout_of(to).row_bytes(),
                          std::size_t(to.size().height), cudaMemcpyDefault, stream);
    if (error != cudaSuccess) return from_cuda(error, upload ? "the upload" : "the download");
  }
  return {};
}

template <class Source, class Destinations>
status copy_views(const Source& source, const Destinations& destinations, cudaStream_t stream) {
  using Destination = image_in<Destinations>;
  constexpr bool one = std::is_same_v<Destinations, single<Destination>>;
  constexpr bool is_writable = writable_memory<Destination> || writable_yuv<Destination>;
  constexpr bool takes_batch = !one || !is_batch<Source>;
  constexpr bool same_pixels = std::is_same_v<pixel_t<Source>, pixel_t<Destination>>;
  // A step whose pixel is `no_result` has already said what is wrong with the user's function.
  constexpr bool has_pixels = !std::is_same_v<pixel_t<Source>, no_result>;
  static_assert(is_writable,
                "gpuimg: the destination must be an image, or a view of pixels that are not const. Of video frames, "
                "it may be nv12, nv21, i420 or yv12");
  static_assert(takes_batch,
                "gpuimg: the source is a batch, so the destination must be one: a batch_view or a view_list");
  static_assert(same_pixels || !has_pixels,
                "gpuimg: source and destination have different pixel types. Use convert to change channels or depth, "
                "cast to keep the numbers, or as<>() to relabel the same bytes");
  if constexpr (!is_writable || !takes_batch || !same_pixels) {
    return {};
  } else {
    constexpr auto other_space = Destination::space == memory_space::host ? memory_space::device : memory_space::host;
    constexpr bool is_transfer = one && memory_view<Source> && plane_count<Source> == plane_count<Destination>;
    if (status result = check_copy(source, destinations); !result || destinations.count() == 0) return result;
    if (!batch_traits<Destinations>::varies && is_empty(destinations[0].size())) return {};
    if constexpr (!reads_from<Source, other_space>) {
      return with_engine<Destination>(source, destinations.count(),
                                      [&](const auto& first) { return run_job(first, destinations, stream); });
    } else if constexpr (is_transfer) {
      return transfer(source, destinations[0], stream);
    } else {
      static_assert(
          is_transfer,
          "gpuimg: this call mixes host and device memory. Only a plain copy between two images of one layout "
          "crosses over: upload or download with copy first, an image or a plane at a time");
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
  return detail::check_each<detail::sizes_vary<chain>>(source, count, [](const chain& one, int) {
    return detail::check_chain(one, "image", !detail::is_empty(one.size()));
  });
}

/// Writes `source`, which is memory or a chain, to `destination`. On device memory that is one kernel on `stream`;
/// on host memory it is done on return. Between host and device memory it is an upload or a download. A batch
/// is written to a batch of as many images, and one image to each image of a batch.
///
/// Refuses a bad view, a bad step, sizes that differ, and a destination that overlaps a source, except that
/// per-pixel steps work in place. After a refusal nothing has been written.
template <class Source, class Destination>
status copy(const Source& source, Destination&& destination, cudaStream_t stream = nullptr) {
  auto to = detail::as_view(destination);
  if constexpr (detail::image_batch<decltype(to)>) {
    return detail::copy_views(detail::as_source(source), to, stream);
  } else {
    return detail::copy_views(detail::as_source(source), detail::single<decltype(to)>{to}, stream);
  }
}

}  // namespace gpuimg
