// What the bridges to other libraries share: an array with a shape and strides, checked and made a view.
#pragma once

#include <gpuimg/memory/batch_view.cuh>

namespace gpuimg::detail {

struct number_type {
  number_kind kind;
  int bits;

  template <class Channel>
  static constexpr number_type of() {
    using enum number_kind;
    return {std::is_same_v<Channel, __nv_bfloat16> ? brain_float
            : !std::is_integral_v<Channel>         ? floating
            : std::is_signed_v<Channel>            ? signed_integer
                                                   : unsigned_integer,
            int(8 * sizeof(Channel))};
  }
};

struct strided_array {
  static constexpr int most_dimensions = 4;

  void* data;
  number_type type;
  int rank;
  std::int64_t shape[most_dimensions] = {};
  std::int64_t strides[most_dimensions] = {};  ///< In numbers, not bytes.
  bool for_host = true;
  bool for_device = true;

  /// Adds a last dimension, whose numbers are neighbours.
  void add_channels(int count) {
    if (rank >= 0 && rank < most_dimensions) {
      shape[rank] = count;
      strides[rank] = 1;
    }
    ++rank;
  }
};

/// The dimensions of a kind of view: [image,] row, column, channel; or [image,] channel, row, column.
template <class View>
struct array_layout {
  using image = View;
  static constexpr int batched = 0;
};

template <class View>
struct array_layout<batch_view<View>> {
  using image = View;
  static constexpr int batched = 1;
};

/// `Wanted` if it is a view, and else the interleaved view of those pixels in `Space`.
template <class Wanted, memory_space Space>
using view_for = std::conditional_t<memory_view<Wanted> || image_batch<Wanted>, Wanted, basic_view<Wanted, Space>>;

template <class View>
inline constexpr bool is_writable = writable_memory<typename array_layout<View>::image>;

template <class View>
View refused(view_fault fault) {
  using image = typename array_layout<View>::image;
  if constexpr (array_layout<View>::batched) {
    return {refused<image>(fault), 1, 0};
  } else if constexpr (planar_memory<View>) {
    return with_first_plane(View(), refused<decltype(View().plane(0))>(fault));
  } else {
    return with_fault(View(), fault);
  }
}

inline int narrowed(std::int64_t value) { return int(clamp<std::int64_t>(value, smallest<int>, largest<int>)); }

template <class View>
View view_of_array(strided_array array) {
  using image = typename array_layout<View>::image;
  using P = pixel_t<image>;
  using cause = view_fault::cause;
  static_assert(!packs_itself<P>,
                "gpuimg: another library's array needs a pixel type that is a plain array of channels");
  constexpr int first = array_layout<View>::batched;
  constexpr bool planar = planar_memory<image>;
  constexpr int count = channel_count<P>;
  constexpr number_type type = number_type::of<channel_t<P>>();
  constexpr int row = planar ? first + 1 : first;
  constexpr int channel = planar ? first : first + 2;

  constexpr bool on_device = image::space == memory_space::device;
  if (!(on_device ? array.for_device : array.for_host)) return refused<View>({cause::space, {on_device}});
  if (!planar && count == 1 && array.rank == first + 2) array.add_channels(1);
  if (array.rank != first + 3) return refused<View>({cause::dimensions, {array.rank, first + 3}});
  if (array.type.kind != type.kind || array.type.bits != type.bits || array.shape[channel] != count) {
    return refused<View>(
        {cause::type,
         {int(array.type.kind), array.type.bits, narrowed(array.shape[channel]), int(type.kind), type.bits, count}});
  }

  const extent size{narrowed(array.shape[row + 1]), narrowed(array.shape[row])};
  std::size_t bytes[first + 3];
  for (int d = 0; d < first + 3; ++d) {
    const bool exact = d == row + 1 || (d == channel && !planar);
    const std::int64_t across = planar || d == channel ? 1 : count;
    const std::int64_t least = exact ? across : d == row ? across * size.width : 0;
    // Libraries give any stride to a dimension that has no second element.
    const std::int64_t stride = array.shape[d] > 1 && !is_empty(size) ? array.strides[d] : least;
    if (exact ? stride != least : stride < least)
      return refused<View>({cause::stride, {d, narrowed(stride), int(exact), narrowed(least)}});
    bytes[d] = std::size_t(min(stride, std::int64_t{1} << 59)) * sizeof(channel_t<P>);
  }
  image one;
  if constexpr (planar) {
    one = image(static_cast<decltype(one.data())>(array.data), size, bytes[row], bytes[channel]);
  } else {
    one = image(static_cast<decltype(one.data())>(array.data), size, bytes[row]);
  }
  if constexpr (first == 1) {
    return {one, narrowed(array.shape[0]), bytes[0]};
  } else {
    return one;
  }
}

}  // namespace gpuimg::detail
