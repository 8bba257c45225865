// Python's arrays as views, batches and lists.
//
// A *form* says how one Python object holds images. It has a `view`, and `read(in, object, name, is_batch)`, which
// gives a `batch_view` of those.
#pragma once

#include <gpuimg/memory/view_list.cuh>

#include "call.cuh"
#include "strided_view.cuh"

namespace gpuimg::python {

/// The one pixel type for `Count` channels of `Number`, so that images which Python takes for alike are. Three colours
/// have the types that video frames give.
template <class Number, int Count>
using pixel_for =
    std::conditional_t<Count == 1, Number,
                       std::conditional_t<Count == 3 && std::is_same_v<Number, std::uint8_t>, uchar3,
                                          std::conditional_t<Count == 3 && std::is_same_v<Number, std::uint16_t>,
                                                             ushort3, channels<Number, Count>>>>;

struct dtype_name {
  char text[16];

  explicit dtype_name(number_type type) {
    const char* const kinds[] = {"int%d", "uint%d", "float%d", "unknown", "bfloat%d", "complex%d", "bool", "unknown"};
    std::snprintf(text, sizeof text, kinds[min_of(int(type.kind), 7)], type.bits);
  }

  template <class Number>
  static dtype_name of() {
    return dtype_name(number_type::of<Number>());
  }
};

template <class Number>
void require_dtype(const DLTensor& tensor, const char* name) {
  const number_type own{number_kind(tensor.dtype.code), tensor.dtype.bits};
  if (own.kind == number_type::of<Number>().kind && own.bits == number_type::of<Number>().bits) return;
  refuse("TypeError", "%s has dtype %s, but it must be %s", name, dtype_name(own).text, dtype_name::of<Number>().text);
}

/// `tensor` with four dimensions: it gets a first one unless it `is_batch`, and a last one if it has no channels.
inline strided_array as_batch(const DLTensor& tensor, const char* name, bool is_batch) {
  const int added = int(!is_batch);
  if (tensor.ndim + added != 3 && tensor.ndim + added != 4)
    refuse("ValueError", "%s has %d dimensions, but it must have %d", name, tensor.ndim, 4 - added);
  strided_array array{
      first_byte_of(tensor), {number_kind(tensor.dtype.code), tensor.dtype.bits}, 4, {1, 1, 1, 1}, {0, 0, 0, 1}};
  for (int d = 0; d < tensor.ndim; ++d) {
    array.shape[d + added] = tensor.shape[d];
    array.strides[d + added] = tensor.strides[d];
  }
  return array;
}

enum class memory { interleaved, planar, strided };

/// The form of a plain array. `P` is const for a source, and has bytes for an array of bool.
template <class P, memory Memory, bool ChannelsFirst, bool HoldsBool = false>
struct array_form {
  using pixel = std::remove_const_t<P>;
  using number = channel_t<pixel>;
  using view = std::conditional_t<
      Memory == memory::strided, strided_view<pixel, space>,
      std::conditional_t<Memory == memory::planar, basic_planar_view<P, space>, basic_view<P, space>>>;

  static batch_view<view> read(call& in, const TVMFFIAny& given, const char* name, bool is_batch) {
    const DLTensor& tensor = in.tensor(given, name);
    require_dtype<std::conditional_t<HoldsBool, bool, number>>(tensor, name);
    const strided_array array = as_batch(tensor, name, is_batch);
    const bool has_channels = tensor.ndim == 3 + int(is_batch);
    const dimension_order order = ChannelsFirst && has_channels ? dimension_order{2, 1} : dimension_order{1, 3};
    if (const int count = narrowed(array.shape[order.channel]); count != channel_count<pixel>)
      refuse("ValueError", "%s has %d channels, but it must have %d", name, count, channel_count<pixel>);
    if constexpr (Memory == memory::strided) {
      const auto step = [&](int d) { return array.strides[d] * std::int64_t{sizeof(number)}; };
      const extent size{narrowed(array.shape[order.row + 1]), narrowed(array.shape[order.row])};
      return {{first_byte_of(tensor), size, step(order.row), step(order.row + 1), step(order.channel)},
              narrowed(array.shape[0]),
              std::size_t(array.shape[0] > 1 ? step(0) : 0)};
    } else {
      view_fault fault;
      const auto batch = view_in_order<batch_view<view>>(array, order, fault);
      if (fault) fault.describe(name).check();
      return batch;
    }
  }
};

template <class Form>
auto one_image(call& in, int index, const char* name) {
  return Form::read(in, in[index], name, false)[0];
}

template <class Form>
auto batch_of(call& in, int index, const char* name) {
  return Form::read(in, in[index], name, true);
}

/// A list of `view_at(index)`, whose entries lie in the caller's memory.
template <class ViewAt>
auto listed(call& in, int count, ViewAt view_at) {
  using view = decltype(view_at(0));
  check_count("list", count).check();
  host_image<view> views({count, 1});
  for (int i = 0; i < count; ++i) views(i, 0) = view_at(i);
  auto list = as_view(in.keep(list_access::only_on_host(views.data(), count)));
  list.entries.on_device = in.readable(list.entries.on_host, std::size_t(count));
  return list;
}

template <class Form>
auto list_of(call& in, int index, const char* name) {
  const std::span<const TVMFFIAny> items = items_in(in[index]);
  int current = 0;
  try {
    return listed(in, narrowed(std::int64_t(items.size())),
                  [&](int i) { return Form::read(in, items[current = i], name, false)[0]; });
  } catch (...) {
    // Naming each item beforehand would take longer than reading it.
    char item[64];
    std::snprintf(item, sizeof item, "%s[%d]", name, current);
    Form::read(in, items[current], item, false);
    throw;
  }
}

}  // namespace gpuimg::python
