// The integral image, or summed-area table.
//
// A first pass sums each tile by itself, and keeps only its last row and column. A second adds those up across the
// tiles. The third sums each tile again, and starts from what lies above it and to its left.
#pragma once

#include <gpuimg/detail/block/block_scan.cuh>
#include <gpuimg/detail/dispatch/whole_image.cuh>
#include <gpuimg/ops/copy.cuh>
#include <gpuimg/ops/pad.cuh>

namespace gpuimg {
namespace detail {

/// `Source` after a row and a column of zeros.
template <readable_image Source>
struct after_zeros : placed<Source> {
  static constexpr step_traits traits{
      .reads = reading::shifted, .updates = updating::with_sizes, .has_background = true};

  GPUIMG_HOST_DEVICE explicit after_zeros(const Source& image)
      : placed<Source>{
            image, {}, {1, 1}, make_pixel<pixel_t<Source>>([](int) { return channel_t<pixel_t<Source>>{}; })} {
    update({});
  }

  GPUIMG_HOST_DEVICE void update(selection) {
    this->canvas = {min_of(this->source.size().width, max_side) + 1, min_of(this->source.size().height, max_side) + 1};
  }

  template <class Other>
  after_zeros<Other> with_inputs(const Other& other) const {
    return after_zeros<Other>(other);
  }
};

/// The sums along the edges of the tiles, for each of `Count` channels.
template <class Sum, int Count>
struct tile_edges {
  static constexpr int threads = 128;
  static constexpr int registers = 0;
  static constexpr int width = threads;
  static constexpr int height = 32;

  extent tiles;
  image_arrays<Sum> bottoms;
  image_arrays<Sum> rights;

  GPUIMG_DETAIL_INLINE Sum& bottom(int image, int c, int tile_y, int x) const {
    return bottoms[image][(std::size_t(tile_y) * Count + c) * (tiles.width * width) + x];
  }
  GPUIMG_DETAIL_INLINE Sum& right(int image, int c, int tile_x, int y) const {
    return rights[image][(std::size_t(tile_x) * Count + c) * (tiles.height * height) + y];
  }
};

/// The first pass if `Destinations` is `no_source`, and else the third.
template <class Sum, int Count, class Destinations>
struct sum_tiles : tile_edges<Sum, Count> {
  using edges = tile_edges<Sum, Count>;
  using edges::height;
  using edges::threads;
  using edges::width;
  static constexpr const char* name = "sums";
  static constexpr bool is_last = !std::is_same_v<Destinations, no_source>;
  static constexpr int length = 16;
  static constexpr int across = width / length;

  struct storage {
    Sum in_run[height][across][length + 1];  ///< One spare, against bank conflicts.
    Sum before_run[height][across];
    Sum to_left[height];
    block_scan<Sum, threads> corner;
  };

  Destinations destinations;

  GPUIMG_HOST_DEVICE static extent tile() { return {width, height}; }

  template <class Block, class Source>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage& shared, const Source& source, int image, rect tile) const {
    const point own{tile.x / width, tile.y / height};
    GPUIMG_DETAIL_UNROLL
    for (int c = 0; c < Count; ++c) {
      typename block_scan<Sum, threads>::per_thread corners;
      typename Block::template per_thread<Sum> above;
      block.phase([&](unsigned thread) {
        if constexpr (is_last) {
          above[thread] = this->bottom(image, c, own.y, tile.x + int(thread));
          corners[thread] = 0;
          for (int x = int(thread); x < own.x; x += threads)
            corners[thread] = plus{}(corners[thread], this->bottom(image, c, own.y, x * width + width - 1));
          if (thread < height) shared.to_left[thread] = this->right(image, c, own.x, tile.y + int(thread));
        }
        sum_runs(shared, source, tile, c, thread);
      });
      block.phase([&](unsigned thread) {
        if (thread >= height) return;
        Sum before = 0;
        for (int run = 0; run < across; ++run) {
          shared.before_run[thread][run] = before;
          before = plus{}(before, shared.in_run[thread][run][length - 1]);
        }
      });
      if constexpr (is_last) shared.corner.scan_warps(block, corners, plus{});
      block.phase([&](unsigned thread) {
        if constexpr (is_last) {
          write_column(shared, image, tile, c, thread, plus{}(above[thread], shared.corner.total(plus{})));
        } else {
          this->bottom(image, c, own.y, tile.x + int(thread)) = sum_column(shared, thread, [&](int y, Sum sum) {
            if (thread == width - 1) this->right(image, c, own.x, tile.y + y) = sum;
          });
        }
      });
    }
  }

 private:
  template <class Source>
  GPUIMG_DETAIL_INLINE static void sum_runs(storage& shared, const Source& source, rect tile, int c, unsigned thread) {
    constexpr int rows_at_once = threads / across;
    channels<pixel_run<pixel_t<Source>, length>, height / rows_at_once> runs;
    const point at{int(thread % across), int(thread / across)};
    GPUIMG_DETAIL_UNROLL
    for (int r = 0; r < height / rows_at_once; ++r)
      runs[r] = read_run<length>(source, tile.x + at.x * length, tile.y + at.y + r * rows_at_once);
    GPUIMG_DETAIL_UNROLL
    for (int r = 0; r < height / rows_at_once; ++r) {
      Sum sum = 0;
      GPUIMG_DETAIL_UNROLL
      for (int i = 0; i < length; ++i)
        shared.in_run[at.y + r * rows_at_once][at.x][i] = sum =
            plus{}(sum, to_real<Sum>(detail::unpack(runs[r][i])[c]));
    }
  }

  /// Calls `take(y, sum)` down a thread's column of the tile by itself, and returns the last sum.
  template <class Take>
  GPUIMG_DETAIL_INLINE static Sum sum_column(const storage& shared, unsigned x, Take take) {
    Sum sum = 0;
    GPUIMG_DETAIL_UNROLL
    for (int y = 0; y < height; ++y) {
      sum = plus{}(sum, plus{}(shared.before_run[y][x / length], shared.in_run[y][x / length][x % length]));
      take(y, sum);
    }
    return sum;
  }

  GPUIMG_DETAIL_INLINE void write_column(const storage& shared, int image, rect tile, int c, unsigned thread,
                                         Sum above) const {
    const auto destination = destinations[image];
    using channel = channel_t<pixel_t<decltype(destination)>>;
    constexpr bool is_planar = planar_memory<std::remove_const_t<decltype(destination)>>;
    const auto plane = plane_of(destination, c);
    const int x = tile.x + int(thread);
    const int rows = x < plane.size().width ? plane.size().height - tile.y : 0;
    sum_column(shared, thread, [&](int y, Sum sum) {
      if (y >= rows) return;
      reinterpret_cast<channel*>(bytes_at(plane, x, tile.y + y))[is_planar ? 0 : c] =
          channel(plus{}(plus{}(above, shared.to_left[y]), sum));
    });
  }
};

/// Turns each edge into the sum of those before it. A thread takes a column of bottoms, or a row of rights.
template <class Sum, int Count>
struct add_up_edges : tile_edges<Sum, Count> {
  static constexpr const char* name = "edges";
  using tile_edges<Sum, Count>::threads;
  struct storage {};

  GPUIMG_HOST_DEVICE static extent tile() { return {threads, 1}; }
  GPUIMG_HOST_DEVICE int columns() const { return this->tiles.width * this->width; }
  GPUIMG_HOST_DEVICE int lines() const { return columns() + this->tiles.height * this->height; }

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage&, no_source, int image, rect tile) const {
    block.warp_phase([&](unsigned thread) {
      const int line = tile.x + int(thread);
      if (line < columns()) {
        add_up(&this->bottom(image, tile.y, 0, line), this->tiles.height, std::size_t(columns()) * Count);
      } else if (line < lines()) {
        add_up(&this->right(image, tile.y, 0, line - columns()), this->tiles.width,
               std::size_t(lines() - columns()) * Count);
      }
    });
  }

 private:
  /// Many loads come before their stores, so that they are in flight together.
  GPUIMG_DETAIL_INLINE static void add_up(Sum* values, int count, std::size_t stride) {
    constexpr int batch = 96 / sizeof(Sum);
    Sum before = 0;
    for (int first = 0; first < count; first += batch, values += batch * stride) {
      const auto loaded =
          make_pixel<channels<Sum, batch>>([&](int i) { return first + i < count ? values[i * stride] : 0; });
      GPUIMG_DETAIL_UNROLL
      for (int i = 0; i < batch; ++i) {
        if (first + i < count) values[i * stride] = before;
        before = plus{}(before, loaded[i]);
      }
    }
  }
};

/// Integers are summed without a sign, which lets them wrap round.
template <class Channel>
using integral_sum = typename std::conditional_t<std::is_integral_v<Channel>, std::make_unsigned<Channel>,
                                                 std::type_identity<double>>::type;

template <class From, class To>
status check_integral_range([[maybe_unused]] extent size) {
  if constexpr (std::is_integral_v<To> && std::is_signed_v<To>) {
    if (full_scale<From>() * (size.width - 1) * (size.height - 1) +
            std::is_signed_v<From> * double(size.width) * size.height >
        full_scale<To>())
      return failure(status_code::bad_size,
                     "source is %dx%d, so its integral could overflow the destination's channels; use wider ones, or "
                     "unsigned ones, which wrap round",
                     size.width - 1, size.height - 1);
  }
  return {};
}

template <class Passes, class Source, class Destinations>
void integrate(Passes& all, const Source& source, const Destinations& destinations) {
  using to = pixel_t<image_in<Destinations>>;
  using sum = integral_sum<channel_t<to>>;
  constexpr int count = channel_count<to>;
  using edges = tile_edges<sum, count>;
  status& result = all.split.result;
  if (result) result = check_integral_range<channel_t<pixel_t<Source>>, channel_t<to>>(all.size);
  const extent tiles{divide_up(all.size.width, edges::width), divide_up(all.size.height, edges::height)};
  const std::size_t tile_count = std::size_t(tiles.width) * unsigned(tiles.height) * count;
  const edges found{tiles, all.template arrays<sum>(tile_count * edges::width),
                    all.template arrays<sum>(tile_count * edges::height)};
  all.read(source, [&](const auto& chain) {
    const add_up_edges<sum, count> second{found};
    all.run(sum_tiles<sum, count, no_source>{found, {}}, all.size, chain);
    all.run(second, {second.lines(), count});
    all.run(sum_tiles<sum, count, Destinations>{found, destinations}, all.size, chain);
  });
}

}  // namespace detail

/// Writes to each pixel the sum of the source's pixels above it and to its left, as `cv::integral`. The destination is
/// a pixel wider and taller. Its channels are integers of 32 or 64 bits, which are exact, or `float` or `double`, which
/// are summed as doubles. Refuses signed integers that could overflow; unsigned ones wrap round, which keeps the sum of
/// any rectangle right if it fits. Refuses a destination that overlaps the source.
template <class Source, class Destination>
status integral(const Source& source, Destination&& destination, detail::needed_workspace work) {
  using from = detail::pixel_of<const Source>;
  using to = detail::pixel_of<Destination>;
  static_assert(detail::array_of_channels<to> && detail::channel_count<from> == detail::channel_count<to> &&
                    sizeof(detail::channel_t<to>) >= 4 &&
                    (std::is_integral_v<detail::channel_t<from>> || !std::is_integral_v<detail::channel_t<to>>),
                "gpuimg: integral keeps the channel count, and needs channels of 32 or 64 bits; floats need floats");
  const detail::after_zeros padded(detail::as_source(source));
  return detail::run_algorithm(*work, padded, destination, {}, [&](auto& all, const auto& chain, const auto& sums) {
    const auto all_sums = detail::as_destinations(destination);
    if (all.first == 0 && all.split.result &&
        !detail::check_reads(padded, {"source", detail::everywhere, false, {}, -1, all_sums.count()}, all_sums))
      all.split.result =
          detail::failure(status_code::overlap, "destination overlaps source; integral does not *work in place");
    detail::integrate(all, chain, sums);
  });
}

}  // namespace gpuimg
