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
            : std::is_same_v<Channel, bool>        ? boolean
            : !std::is_integral_v<Channel>         ? floating
            : std::is_signed_v<Channel>            ? signed_integer
                                                   : unsigned_integer,
            int(8 * sizeof(Channel))};
  }

  /// A mask of `bool` may also be taken as bytes, which are 0 and 1.
  bool can_be_read_as(number_type wanted) const {
    return bits == wanted.bits &&
           (kind == wanted.kind || (kind == number_kind::boolean && wanted.kind == number_kind::unsigned_integer));
  }
};

/// What a pixel is to another library: `count` numbers of one type.
template <class P>
struct array_pixel {
  static_assert(!packs_itself<P>,
                "gpuimg: another library's array needs a pixel type that is a plain array of channels");
  using number = channel_t<P>;
  static constexpr int count = channel_count<P>;
};

template <>
struct array_pixel<bool> {
  using number = bool;
  static constexpr int count = 1;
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
  bool channels_may_move = true;  ///< Whether the array leaves it open if its channels come first or last.

  /// Adds a last dimension, whose numbers are neighbours.
  void add_channels(int count) {
    channels_may_move = false;
    if (rank >= 0 && rank < most_dimensions) {
      shape[rank] = count;
      strides[rank] = 1;
    }
    ++rank;
  }
};

/// A view of one image, or of the first of a batch.
template <class View>
using one_image_t = image_in<std::conditional_t<image_batch<View>, View, const View*>>;

/// `Wanted` if it is a view, and else the interleaved view of those pixels in `Space`.
template <class Wanted, memory_space Space>
using view_for = std::conditional_t<memory_view<Wanted> || image_batch<Wanted>, Wanted, basic_view<Wanted, Space>>;

template <class View>
inline constexpr bool is_writable = writable_memory<one_image_t<View>>;

template <class View>
View refused(view_fault fault) {
  if constexpr (image_batch<View>) {
    return {refused<one_image_t<View>>(fault), 1, 0};
  } else if constexpr (planar_memory<View>) {
    return with_first_plane(View(), refused<decltype(View().plane(0))>(fault));
  } else {
    return with_fault(View(), fault);
  }
}

inline int narrowed(std::int64_t value) { return int(clamp<std::int64_t>(value, smallest<int>, largest<int>)); }

/// Which dimension of an array is which. The columns follow the rows.
struct dimension_order {
  int row;
  int channel;
};

/// Why a view of `count` channels cannot have the strides of `array`, if it cannot. It replaces those that do not
/// matter, because libraries give any stride to a dimension that has no second element.
inline view_fault settle_strides(strided_array& array, dimension_order order, int count, bool planar) {
  const extent size{narrowed(array.shape[order.row + 1]), narrowed(array.shape[order.row])};
  for (int d = 0; d < array.rank; ++d) {
    const bool exact = d == order.row + 1 || (d == order.channel && !planar);
    const std::int64_t across = planar || d == order.channel ? 1 : count;
    const std::int64_t least = exact ? across : d == order.row ? across * size.width : 0;
    if (array.shape[d] <= 1 || is_empty(size) || array.shape[0] == 0) array.strides[d] = least;
    const std::int64_t stride = array.strides[d];
    if (exact ? stride == least : stride >= least) continue;
    using remedy = view_fault::remedy;
    const bool other_layout_fits = count > 1 && array.strides[order.row + 1] == (planar ? count : 1) &&
                                   (!planar || array.strides[order.channel] == 1);
    const remedy advice = stride < 0           ? remedy::flip
                          : !other_layout_fits ? remedy::contiguous
                          : planar             ? remedy::interleaved
                                               : remedy::planar;
    return {view_fault::cause::stride, {d, narrowed(stride), int(exact), narrowed(least), int(advice)}};
  }
  return {};
}

/// `array` as a view, if its dimensions are in this order. Otherwise `fault` says why not.
template <class View>
View view_in_order(strided_array array, dimension_order order, view_fault& fault) {
  using image = one_image_t<View>;
  using pixel = array_pixel<pixel_t<image>>;
  constexpr number_type type = number_type::of<typename pixel::number>();
  if (!array.type.can_be_read_as(type) || array.shape[order.channel] != pixel::count) {
    fault = {view_fault::cause::type,
             {int(array.type.kind), array.type.bits, narrowed(array.shape[order.channel]), int(type.kind), type.bits,
              pixel::count}};
  } else {
    fault = settle_strides(array, order, pixel::count, planar_memory<image>);
  }
  if (fault) return refused<View>(fault);

  const auto bytes = [&](int d) {
    return std::size_t(min_of(array.strides[d], std::int64_t{1} << 59)) * sizeof(typename pixel::number);
  };
  const extent size{narrowed(array.shape[order.row + 1]), narrowed(array.shape[order.row])};
  image one;
  if constexpr (planar_memory<image>) {
    one = image(static_cast<decltype(one.data())>(array.data), size, bytes(order.row), bytes(order.channel));
  } else {
    one = image(static_cast<decltype(one.data())>(array.data), size, bytes(order.row));
  }
  if constexpr (image_batch<View>) {
    return {one, narrowed(array.shape[0]), bytes(0)};
  } else {
    return one;
  }
}

/// The strides say how memory is laid out, and the shape need not agree: PyTorch's channels-last tensors are shaped
/// NCHW. So the order that goes with the view is tried first, and then the other.
template <class View>
View view_of_array(strided_array array) {
  using image = one_image_t<View>;
  using cause = view_fault::cause;
  constexpr int first = image_batch<View>;
  constexpr bool planar = planar_memory<image>;
  constexpr bool on_device = image::space == memory_space::device;
  if (!(on_device ? array.for_device : array.for_host)) return refused<View>({cause::space, {on_device}});
  if (!planar && array_pixel<pixel_t<image>>::count == 1 && array.rank == first + 2) array.add_channels(1);
  if (array.rank != first + 3) return refused<View>({cause::dimensions, {array.rank, first + 3}});

  constexpr dimension_order channels_first{first + 1, first};
  constexpr dimension_order channels_last{first, first + 2};
  view_fault fault;
  const View usual = view_in_order<View>(array, planar ? channels_first : channels_last, fault);
  if (!fault || !array.channels_may_move) return usual;
  view_fault other_fault;
  const View other = view_in_order<View>(array, planar ? channels_last : channels_first, other_fault);
  // Both may refuse it. Where the usual order finds more channels than pictures have, the other is what was meant.
  const bool means_other = array.shape[(planar ? channels_first : channels_last).channel] > 4 &&
                           fault.what == cause::type && other_fault.what == cause::stride;
  return !other_fault || means_other ? other : usual;
}

}  // namespace gpuimg::detail
