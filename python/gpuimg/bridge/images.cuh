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

/// Python tries a list again as `strided` after this.
inline constexpr const char* stride_error = "gpuimg.StrideError";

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

/// One dimension of an array. One that has no second element may have any step.
struct dimension {
  int length = 1;
  std::int64_t step = 0;  ///< In bytes.

  static dimension of(const DLTensor& tensor, int index) {
    return {narrowed(tensor.shape[index]), tensor.strides[index] * (tensor.dtype.bits / 8)};
  }

  bool steps_by(std::int64_t bytes) const { return length <= 1 || step == bytes; }
  bool steps_at_least(std::int64_t bytes) const { return length <= 1 || step >= bytes; }
  std::size_t step_or(std::int64_t bytes) const { return std::size_t(length <= 1 ? bytes : step); }
};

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
    const int first = int(is_batch);
    if (tensor.ndim != first + 3 && tensor.ndim != first + 2)
      refuse("ValueError", "%s has %d dimensions, but it must have %d", name, tensor.ndim, first + 3);
    const bool has_channels = tensor.ndim == first + 3;
    const int row = first + int(ChannelsFirst && has_channels);
    const dimension images = is_batch ? dimension::of(tensor, 0) : dimension{};
    const dimension rows = dimension::of(tensor, row);
    const dimension columns = dimension::of(tensor, row + 1);
    const dimension bands = has_channels ? dimension::of(tensor, ChannelsFirst ? first : first + 2) : dimension{};
    if (bands.length != channel_count<pixel>)
      refuse("ValueError", "%s has %d channels, but it must have %d", name, bands.length, channel_count<pixel>);
    // An array with no images, as `masks[keep]` may be, has any strides.
    if (images.length == 0) return {tight_view({columns.length, rows.length}), 0, 0};
    if (!images.steps_at_least(0)) refuse("ValueError", "%s has its images in reverse order; give it as a list", name);
    return {view_at(first_byte_of(tensor), rows, columns, bands, name), images.length, images.step_or(0)};
  }

 private:
  static view tight_view(extent size) {
    if constexpr (Memory == memory::strided) {
      return {nullptr, size};
    } else {
      return view(nullptr, size);
    }
  }

  static view view_at(unsigned char* data, dimension rows, dimension columns, dimension bands, const char* name) {
    const extent size{columns.length, rows.length};
    if constexpr (Memory == memory::strided) {
      return {data, size, rows.step, columns.step, bands.step};
    } else {
      constexpr std::int64_t element = Memory == memory::planar ? sizeof(number) : sizeof(P);
      const bool bands_fit = Memory == memory::planar ? bands.steps_at_least(0) : bands.steps_by(sizeof(number));
      if (!is_empty(size) && !(bands_fit && columns.steps_by(element) && rows.steps_at_least(element * size.width)))
        refuse(stride_error, "%s has rows whose pixels do not follow each other in memory", name);
      const std::size_t pitch = rows.step_or(element * size.width);
      if constexpr (Memory == memory::planar) {
        return {reinterpret_cast<number*>(data), size, pitch, bands.step_or(0)};
      } else {
        return {reinterpret_cast<P*>(data), size, pitch};
      }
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
  } catch (raised) {
    // Naming each item beforehand would take longer than reading it.
    char item[64];
    std::snprintf(item, sizeof item, "%s[%d]", name, current);
    Form::read(in, items[current], item, false);
    throw;
  }
}

}  // namespace gpuimg::python
