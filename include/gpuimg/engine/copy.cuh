// `copy`, the one call that does work: it checks a chain, picks its engine and runs it.
#pragma once

#include <gpuimg/engine/check.cuh>
#include <gpuimg/engine/host_engines.cuh>
#include <gpuimg/engine/launch.cuh>
#include <gpuimg/engine/pipe.cuh>
#include <gpuimg/engine/plain_engine.cuh>
#include <gpuimg/engine/run_engine.cuh>
#include <gpuimg/engine/separable_engine.cuh>
#include <gpuimg/engine/stencil_engine.cuh>
#include <gpuimg/engine/tile_engine.cuh>
#include <gpuimg/engine/varying_engine.cuh>
#include <gpuimg/engine/walk_engine.cuh>
#include <gpuimg/engine/write_yuv.cuh>

namespace gpuimg {
namespace detail {

template <class Engine, class Source, class Destinations>
status run_with(const Source& source, const Destinations& destinations, [[maybe_unused]] cudaStream_t stream) {
  constexpr std::size_t job_bytes = is_batch<Source> ? sizeof(job<Engine, Source>) + vector_bytes : 0;
  if constexpr (sizeof(typename Engine::storage) + job_bytes > tuning::shared_bytes) {
    return run_with<plain_engine<Source, image_in<Destinations>>>(source, destinations, stream);
  } else {
    const job<Engine, Source> first{source, Engine::make_plan(source, destinations.count())};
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
}

template <class Source, class Destination, int Taps, bool Growing>
using short_engine = std::conditional_t<written_by_rows<Destination>, strip_engine<Source, Destination, Taps>,
                                        walk_engine<Source, Destination, Taps, Growing>>;

/// Writes a checked batch, with the engine that suits how the chain's core reads.
template <class Source, class Destinations>
status run_batch(const Source& source, const Destinations& destinations, cudaStream_t stream) {
  using Destination = image_in<Destinations>;
  using core = core_t<Source>;
  const auto run = [&]<class Engine>(Engine) { return run_with<Engine>(source, destinations, stream); };
  if constexpr (widest_pixel<Source>() > tuning::largest_pixel) {
    return run(plain_engine<Source, Destination>{});
  } else if constexpr (reads_as<core, reading::by_tile>) {
    return run(tile_engine<Source, Destination>{});
  } else if constexpr (reads_as<core, reading::around>) {
    // Wider values wait on memory whatever the loops cost.
    if constexpr (has_byte_channels<pixel_t<core>> && is_loadable<source_t<core>>()) {
      const extent taps = core_of(source).kernel.taps;
      if (taps == extent{3, 3}) return run(stencil_engine<Source, Destination, 3>{});
      if (taps == extent{5, 5}) return run(stencil_engine<Source, Destination, 5>{});
    }
    return run(stencil_engine<Source, Destination, 0>{});
  } else if constexpr (reads_as<core, reading::separably>) {
    using kernel_type = decltype(core::kernel);
    [[maybe_unused]] const kernel_type kernel = core_of(source).kernel;
    if constexpr (short_kernel<kernel_type>) {
      constexpr int taps = kernel_type::taps;
      if constexpr (taps <= 4) {
        if (!tuning::is_growing(taps, kernel.vertical.step, source.size(), destinations.count()))
          return run(short_engine<Source, Destination, taps, false>{});
      }
      return run(short_engine<Source, Destination, taps, true>{});
    } else if constexpr (sizes_vary<Source>) {
      return run(varying_engine<Source, Destination>{});
    } else {
      if constexpr (sometimes_short<kernel_type>) {
        if (kernel.most_taps() <= 2) return run(short_engine<Source, Destination, 2, false>{});
        if (kernel.most_taps() <= 4) return run(short_engine<Source, Destination, 4, false>{});
      }
      using whole = separable_engine<Source, Destination, false>;
      return whole::make_plan(source, destinations.count()).is_segmented()
                 ? run(separable_engine<Source, Destination, true>{})
                 : run(whole{});
    }
  } else if constexpr (written_by_rows<Destination> && is_loadable<core>()) {
    return run(row_engine<Source, Destination>{});
  } else {
    return run(run_engine<Source, Destination>{});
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
  if constexpr (!writable_memory<Destination> && !writable_yuv<Destination>) {
    static_assert(writable_memory<Destination>,
                  "gpuimg: the destination must be an image, or a view of pixels that are not const. Of video frames, "
                  "it may be nv12, nv21, i420 or yv12");
    return {};
  } else if constexpr (one && is_batch<Source>) {
    static_assert(!one, "gpuimg: the source is a batch, so the destination must be one: a batch_view or a view_list");
    return {};
  } else if constexpr (!std::is_same_v<pixel_t<Source>, pixel_t<Destination>>) {
    static_assert(std::is_same_v<pixel_t<Source>, pixel_t<Destination>>,
                  "gpuimg: source and destination have different pixel types. Use convert to change channels or depth, "
                  "cast to keep the numbers, or as<>() to relabel the same bytes");
    return {};
  } else {
    constexpr auto other_space = Destination::space == memory_space::host ? memory_space::device : memory_space::host;
    constexpr bool is_transfer = one && memory_view<Source> && plane_count<Source> == plane_count<Destination>;
    if (status result = check_copy(source, destinations); !result || destinations.count() == 0) return result;
    if (!batch_traits<Destinations>::varies && is_empty(destinations[0].size())) return {};
    if constexpr (!reads_from<Source, other_space>()) {
      return run_batch(source, destinations, stream);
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
  auto to = detail::as_destination(destination);
  if constexpr (detail::image_batch<decltype(to)>) {
    return detail::copy_views(detail::as_source(source), to, stream);
  } else {
    return detail::copy_views(detail::as_source(source), detail::single<decltype(to)>{to}, stream);
  }
}

}  // namespace gpuimg
