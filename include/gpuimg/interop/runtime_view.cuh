// Views whose pixel format is known only at run time.
#pragma once

#include <gpuimg/memory/yuv_view.cuh>

#include <gpuimg/core/hide_macros.inc>

#include <cctype>
#include <string_view>

#include <gpuimg/core/restore_macros.inc>

namespace gpuimg::runtime {

/// The names are those of jetson-utils. Floats run from 0 to 1.
enum class format {
  gray8,
  gray32f,
  rgb8,
  bgr8,
  rgba8,
  bgra8,
  rgb32f,
  bgr32f,
  rgba32f,
  bgra32f,
  nv12,
  nv21,
  i420,
  yv12,
  yuyv,
  uyvy,
  p010,
  i422,
  i444,
  nv16,
  i010,
};

}  // namespace gpuimg::runtime

namespace gpuimg::detail {

inline constexpr const char* format_names[] = {"gray8",  "gray32f", "rgb8",    "bgr8", "rgba8", "bgra8", "rgb32f",
                                               "bgr32f", "rgba32f", "bgra32f", "nv12", "nv21",  "i420",  "yv12",
                                               "yuyv",   "uyvy",    "p010",    "i422", "i444",  "nv16",  "i010"};
inline constexpr int format_count = sizeof format_names / sizeof *format_names;

using packed_formats = type_list<std::uint8_t, float, rgb8, bgr8, rgba8, bgra8, rgb32f, bgr32f, rgba32f, bgra32f>;
using all_formats = type_list<std::uint8_t, float, rgb8, bgr8, rgba8, bgra8, rgb32f, bgr32f, rgba32f, bgra32f, nv12,
                              nv21, i420, yv12, yuyv, uyvy, p010, i422, i444, nv16, i010>;

template <class T, class... Known>
constexpr int index_in(type_list<Known...>) {
  int index = 0;
  return ((std::is_same_v<T, Known> || (++index, false)) || ...) ? index : -1;
}

template <class T>
inline constexpr auto format_of = runtime::format(index_in<T>(all_formats{}));

template <class... Supported>
status unsupported_format(const char* name, std::string_view given, type_list<Supported...>) {
  char list[160] = {};
  int length = 0;
  ((length +=
    std::snprintf(list + length, sizeof list - std::size_t(length), " %s", format_names[int(format_of<Supported>)])),
   ...);
  return failure(status_code::bad_format, "%s format is \"%.*s\"; it must be one of:%s", name,
                 int(min_of<std::size_t>(given.size(), 24)), given.data(), list);
}

}  // namespace gpuimg::detail

namespace gpuimg::runtime {

/// In lower case, or "unknown".
constexpr const char* name_of(format value) {
  return unsigned(value) < detail::format_count ? detail::format_names[int(value)] : "unknown";
}

/// Reads a name in any letter case. It refuses any other text, and then leaves `result`.
inline status parse(std::string_view name, format& result) {
  for (int index = 0; index < detail::format_count; ++index) {
    const std::string_view known = detail::format_names[index];
    std::size_t same = 0;
    while (same < known.size() && same < name.size() &&
           std::tolower(static_cast<unsigned char>(name[same])) == known[same])
      ++same;
    if (same < known.size() || same < name.size()) continue;
    result = format(index);
    return {};
  }
  return detail::unsupported_format("the", name, detail::all_formats{});
}

/// Pixels that somebody else owns. `Data` is `void` or `const void`. The planes of a YUV format follow each other.
template <class Data, memory_space Space>
struct basic_view {
  Data* data = nullptr;
  extent size{};
  runtime::format format{};
  std::size_t pitch = 0;  ///< In bytes, or 0 for tight rows.
  yuv_space colours = yuv_space::bt601_limited;

  /// A writable view converts to a read-only one.
  template <detail::among<const void> ReadOnly>
  operator basic_view<ReadOnly, Space>() const {
    return {data, size, format, pitch, colours};
  }
};

using view = basic_view<void, memory_space::device>;
using const_view = basic_view<const void, memory_space::device>;
using host_view = basic_view<void, memory_space::host>;
using const_host_view = basic_view<const void, memory_space::host>;

}  // namespace gpuimg::runtime

namespace gpuimg::detail {

template <class T, class Data, memory_space Space>
auto typed(const runtime::basic_view<Data, Space>& any) {
  using held = same_const_t<Data, T>;
  if constexpr (pixel<T>) {
    auto* const data = static_cast<held*>(any.data);
    return any.pitch == 0 ? basic_view<held, Space>(data, any.size)
                          : basic_view<held, Space>(data, any.size, any.pitch);
  } else {
    using frame = basic_yuv_view<held, Space>;
    return any.pitch == 0 ? frame(any.data, any.size, any.colours) : frame(any.data, any.size, any.pitch, any.colours);
  }
}

/// Calls `work(T{})` for the one of `Supported` that `format` names.
template <class... Supported, class Work>
status with_format(runtime::format format, const char* name, type_list<Supported...> all, Work work) {
  status result;
  if (((format == format_of<Supported> && (result = work(Supported{}), true)) || ...)) return result;
  return unsupported_format(name, runtime::name_of(format), all);
}

}  // namespace gpuimg::detail

namespace gpuimg::runtime {

/// Calls `work` with `any` as a typed view, and returns the `status` that it gives, if it gives one. `Supported` are
/// the pixel types and YUV layouts to compile for; by default, all but YUV. Refuses any other format.
template <class... Supported, class Data, memory_space Space, class Work>
status visit(const basic_view<Data, Space>& any, Work work) {
  static_assert(((int(detail::format_of<Supported>) >= 0) && ...),
                "gpuimg: visit takes the types that formats name: uint8_t, float, rgb8, ..., nv12, ...");
  using supported =
      std::conditional_t<sizeof...(Supported) == 0, detail::packed_formats, detail::type_list<Supported...>>;
  return detail::with_format(any.format, "the view's", supported{}, [&]<class T>(T) {
    if constexpr (std::is_void_v<decltype(work(detail::typed<T>(any)))>) {
      return work(detail::typed<T>(any)), status();
    } else {
      return work(detail::typed<T>(any));
    }
  });
}

}  // namespace gpuimg::runtime
