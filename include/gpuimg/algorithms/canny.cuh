// Canny's edge detector.
#pragma once

#include <gpuimg/algorithms/connect.cuh>
#include <gpuimg/detail/block/halo_tile.cuh>
#include <gpuimg/ops/gradients.cuh>

namespace gpuimg {

/// How the length of a gradient is taken.
enum class gradient_norm {
  l1,  ///< |x| + |y|
  l2,
};

namespace detail {

/// Finds the *ridges*: the pixels whose gradient is longer than `low`, and than their neighbours' along it. Those past
/// `high` are *strong*. Few pixels pass the first test, so a block lists them and then shares them out evenly.
template <class P>
struct ridge_pass : pass_defaults {
  static constexpr const char* name = "ridges";
  using pixel = P;
  static constexpr int length = 8;
  static constexpr int width = 32 * word_pass::across;
  static constexpr int height = word_pass::down;
  GPUIMG_HOST_DEVICE static constexpr halo_tile<P> layout() { return {width, {5, 5}}; }
  /// A colour tile leaves room to list only some of its rows at a time.
  static constexpr int rows_at_once = sizeof(pixel) == 1 ? height : threads / 32;

  struct storage {
    alignas(vector_bytes) unsigned char staged[layout().bytes(height)];
    std::uint16_t steep[width * rows_at_once];
    int steep_counts[height / rows_at_once];
    word ridges[threads];
    word strong[threads];
  };

  bit_masks ridges;
  bit_masks strong;
  int low;
  int high;
  bool squares;

  GPUIMG_HOST_DEVICE static extent tile() { return {width, height}; }

  template <class Block, class Input>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage& shared, const Input& input, int image, rect tile) const {
    const bool is_inside = touches(input.size(), tile);  // In a list it may not be.
    const rect used = intersection(tile, whole(input.size()));
    const int lane_bits = highest_bit(word(max_of(2 * used.width - 1, length)) / length);
    block.phase([&](unsigned thread) {
      shared.ridges[thread] = shared.strong[thread] = 0;
      if (thread < height / rows_at_once) shared.steep_counts[thread] = 0;
      const rect staged{tile.x, tile.y, length << lane_bits, height};
      if (is_inside) layout().template stage<ridge_pass>(shared.staged, input, staged, thread);
    });
    for (int top = 0; is_inside && top < height; top += rows_at_once) {
      int& count = shared.steep_counts[top / rows_at_once];
      block.phase([&](unsigned thread) {
        GPUIMG_DETAIL_NO_UNROLL
        for (int y = int(thread >> lane_bits); y < rows_at_once; y += threads >> lane_bits)
          list_steep(shared, count, {int(thread & ~(~0U << lane_bits)) * length, top + y});
      });
      block.phase([&](unsigned thread) {
        for (int i = int(thread); i < count; i += threads) try_ridge(shared, shared.steep[i], tile, input.size());
      });
    }
    block.warp_phase([&](unsigned thread) {
      const point place = word_pass::place_of(thread, {tile.x / 32, tile.y, 0, 0});
      ridges[image].set(place, shared.ridges[thread]);
      strong[image].set(place, shared.strong[thread]);
    });
  }

 private:
  struct gradient {
    int x;
    int y;
    int length;
  };

  /// Of the first channel in which it is longest.
  template <class At>
  GPUIMG_DETAIL_INLINE static gradient longest_at(const At& at, int x, bool squared) {
    gradient longest{};
    GPUIMG_DETAIL_UNROLL
    for (int c = 0; c < channel_count<pixel>; ++c) {
      const auto own = gradient_at(at, x, c);
      const int size = squared ? own[0] * own[0] + own[1] * own[1] : std::abs(own[0]) + std::abs(own[1]);
      if (c == 0 || size > longest.length) longest = {own[0], own[1], size};
    }
    return longest;
  }

  GPUIMG_DETAIL_INLINE void list_steep(storage& shared, int& count, point at) const {
    const held_window<pixel, 3, 3, length> window(shared.staged + layout().offset(at.x, at.y), layout().pitch);
    const auto steep_bits = [&](bool squared) {
      word bits = 0;
      GPUIMG_DETAIL_UNROLL
      for (int i = 0; i < length; ++i) bits |= longest_at(window, i, squared).length > low ? 1U << i : 0;
      return bits;
    };
    word bits = squares ? steep_bits(true) : steep_bits(false);
    if (bits == 0) return;
    for (int next = atomic_add(count, count_bits(bits)); bits != 0; bits &= bits - 1)
      shared.steep[next++] = std::uint16_t(at.y * width + at.x + lowest_bit(bits));
  }

  /// OpenCV's test, with its fixed-point tangent of 22.5° and its way with ties.
  GPUIMG_DETAIL_INLINE void try_ridge(storage& shared, unsigned place, rect tile, extent size) const {
    const auto neighbour = [&](int dx, int dy) {
      const point at{int(place % width) + dx, int(place / width) + dy};
      const staged_window<pixel, 3, 3> window{shared.staged + layout().offset(at.x, at.y), layout().pitch};
      return pick(contains(size, tile.x + at.x, tile.y + at.y), longest_at(window, 0, squares), gradient{});
    };
    const gradient own = neighbour(0, 0);
    const int rise = std::abs(own.y) << 15;
    const int shallow = std::abs(own.x) * 13573;
    const int dy = int(rise >= shallow);
    const int dx = dy == 0 ? 1 : rise > shallow + (std::abs(own.x) << 16) ? 0 : (own.x ^ own.y) < 0 ? -1 : 1;
    if (own.length <= neighbour(-dx, -dy).length || own.length < neighbour(dx, dy).length + int(dx * dy != 0)) return;
    atomic_or(shared.ridges[place / 32], 1U << place % 32);
    if (own.length > high) atomic_or(shared.strong[place / 32], 1U << place % 32);
  }
};

template <class Passes, class Source>
bit_masks find_edges(Passes& all, const Source& source, double low, double high, gradient_norm norm) {
  const bool squares = norm == gradient_norm::l2;
  const auto level = [&](double given) {
    const double bounded = clamp(given, -1.0, 32767.0);
    return int(std::floor(squares && bounded > 0 ? bounded * bounded : bounded));
  };
  const auto ridges = bit_masks::from(all);
  const auto strong = bit_masks::from(all);
  all.read(source, [&](const auto& chain) {
    auto input = with_border(chain, border::replicate);
    all.run(
        ridge_pass<pixel_t<Source>>{{}, ridges, strong, level(min_of(low, high)), level(max_of(low, high)), squares},
        all.size, input);
  });
  // A region of ridges is an edge if any of them is strong.
  all.run(keep_regions<has_weight>{{}, connected(all, ridges, neighbours::eight, strong, 1), strong, {}}, ridges.size);
  return strong;
}

}  // namespace detail

/// Writes 255 on the edges of an image of up to four 8-bit channels, and else 0, as `cv::Canny` with an aperture of 3.
/// An edge's gradient is above the lower threshold all along, and somewhere above the higher. Refuses thresholds that
/// are not finite.
template <class Source, class Destination>
status canny(const Source& source, Destination&& destination, double low, double high, gradient_norm norm,
             detail::needed_workspace work) {
  using from = detail::pixel_of<const Source>;
  static_assert(detail::has_byte_channels<from> && sizeof(from) <= 4 &&
                    std::is_same_v<detail::pixel_of<Destination>, std::uint8_t>,
                "gpuimg: canny takes up to four 8-bit channels, and writes std::uint8_t; convert first");
  if (status result = detail::check_finite("canny low", low); !result) return result;
  if (status result = detail::check_finite("canny high", high); !result) return result;
  if (norm != gradient_norm::l1 && norm != gradient_norm::l2)
    return detail::failure(status_code::bad_value, "canny norm is %d; it must be l1 or l2", int(norm));
  return detail::run_algorithm(*work, detail::as_source(source), destination, {},
                               [&](auto& all, const auto& chain, const auto& destinations) {
                                 detail::write_out(all, detail::find_edges(all, chain, low, high, norm), destinations);
                               });
}

/// The same with OpenCV's default, `gradient_norm::l1`.
template <class Source, class Destination>
status canny(const Source& source, Destination&& destination, double low, double high, detail::needed_workspace work) {
  return gpuimg::canny(source, destination, low, high, gradient_norm::l1, *work);
}

}  // namespace gpuimg
