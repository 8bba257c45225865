// The main operations for formats and filters that are chosen at run time. Each compiles a kernel for every choice.
#pragma once

#include <gpuimg/interop/runtime_view.cuh>
#include <gpuimg/ops/over.cuh>
#include <gpuimg/ops/resize.cuh>
#include <gpuimg/ops/rotate.cuh>

namespace gpuimg {
namespace runtime {

/// Those of `gpuimg::filter`.
enum class filter {
  nearest,
  linear,
  cubic,
  area,
  lanczos4,
  opencv_nearest,
  pillow_box,
  pillow_bilinear,
  pillow_bicubic,
  pillow_lanczos,
  pillow_nearest = 11,  ///< 10 stays a value that is refused.
};

/// `how` for four channels that are already premultiplied, or are not RGBA.
constexpr filter ignoring_alpha(filter how) { return filter(int(how) | 256); }

/// `how` with the pixels of Pillow 12.
constexpr filter across_first(filter how) { return filter(int(how) | 512); }

}  // namespace runtime

namespace detail {

template <memory_space Space>
using runtime_source = std::type_identity_t<runtime::basic_view<const void, Space>>;

/// The type with the colours the other way round.
template <class P>
using reversed_t = std::conditional_t<
    colour_count<P> == 1, P,
    std::conditional_t<has_byte_channels<P>,
                       std::conditional_t<has_alpha<P>, std::conditional_t<is_bgr<P>, rgba8, bgra8>,
                                          std::conditional_t<is_bgr<P>, rgb8, bgr8>>,
                       std::conditional_t<has_alpha<P>, std::conditional_t<is_bgr<P>, rgba32f, bgra32f>,
                                          std::conditional_t<is_bgr<P>, rgb32f, bgr32f>>>>;

/// Only the order of two images' colours against each other matters, so a BGR destination shares an RGB one's kernels.
template <class P, class Destination>
using beside_t = std::conditional_t<is_bgr<Destination>, reversed_t<P>, P>;

/// Calls `work(destination, sources...)` with typed views of what must be one format.
template <memory_space Space, class Work, class... Source>
status with_one_format(Work work, const runtime::basic_view<void, Space>& destination, const Source&... sources) {
  const runtime::format formats[] = {sources.format...};
  return with_format(destination.format, "destination", packed_formats{}, [&]<class P>(P) {
    for (const runtime::format format : formats) {
      if (format == destination.format) continue;
      return failure(status_code::bad_format, "source format is %s, but destination format is %s; convert first",
                     runtime::name_of(format), runtime::name_of(destination.format));
    }
    return work(typed<beside_t<P, P>>(destination), typed<beside_t<P, P>>(sources)...);
  });
}

}  // namespace detail

/// Each is the function of that name in `gpuimg`. All but `convert` and `over` refuse images of two formats.
namespace runtime {

template <memory_space Space>
status crop(const detail::runtime_source<Space>& source, const basic_view<void, Space>& destination, rect area,
            cudaStream_t stream = nullptr) {
  return detail::with_one_format([&](auto to, auto from) { return gpuimg::crop(from, to, area, stream); }, destination,
                                 source);
}

template <memory_space Space>
status resize(const detail::runtime_source<Space>& source, const basic_view<void, Space>& destination,
              filter how = filter::linear, cudaStream_t stream = nullptr) {
  const auto with = [&](auto tag) {
    return detail::with_one_format([&](auto to, auto from) { return gpuimg::resize(from, to, tag, stream); },
                                   destination, source);
  };
  const auto take_flag = [&](filter flag) {
    const bool is_set = int(how) >= 0 && (int(how) & int(flag)) != 0;
    if (is_set) how = filter(int(how) - int(flag));
    return is_set;
  };
  const bool ignores_alpha = take_flag(ignoring_alpha(filter{}));
  const bool is_pillow_12 = take_flag(across_first(filter{}));
  if (how == filter::nearest) return with(gpuimg::filter::nearest);
  if (how == filter::linear) return with(gpuimg::filter::linear);
  if (how == filter::cubic) return with(gpuimg::filter::cubic);
  if (how == filter::area) return with(gpuimg::filter::area);
  if (how == filter::lanczos4) return with(gpuimg::filter::lanczos4);
  if (how == filter::opencv_nearest) return with(gpuimg::filter::opencv_nearest);
  if (how == filter::pillow_nearest) return with(gpuimg::filter::pillow_nearest);
  if (how >= filter::pillow_box && how <= filter::pillow_lanczos)
    return with(detail::any_pillow_filter{
        {{}, is_pillow_12}, detail::pillow_curve(int(how) - int(filter::pillow_box)), ignores_alpha});
  return detail::failure(status_code::bad_value, "resize filter is %d; it must be from 0 to 9, or 11", int(how));
}

/// The border is zero. It takes `nearest`, `linear` or `cubic`.
template <memory_space Space>
status rotate(const detail::runtime_source<Space>& source, const basic_view<void, Space>& destination, rotation turn,
              filter how = filter::linear, cudaStream_t stream = nullptr) {
  const auto with = [&](auto tag) {
    return detail::with_one_format(
        [&](auto to, auto from) { return gpuimg::rotate(from, to, turn, tag, border::constant(), stream); },
        destination, source);
  };
  if (how == filter::nearest) return with(gpuimg::filter::nearest);
  if (how == filter::linear) return with(gpuimg::filter::linear);
  if (how == filter::cubic) return with(gpuimg::filter::cubic);
  return detail::failure(status_code::bad_value, "rotate filter is %d; it must be nearest, linear or cubic", int(how));
}

template <memory_space Space>
status blend(const detail::runtime_source<Space>& a, const detail::runtime_source<Space>& b,
             const basic_view<void, Space>& destination, double t, cudaStream_t stream = nullptr) {
  return detail::with_one_format(
      [&](auto to, auto first, auto second) { return gpuimg::blend(first, second, to, t, stream); }, destination, a, b);
}

/// The sprite has straight alpha.
template <memory_space Space>
status over(const detail::runtime_source<Space>& sprite, const basic_view<void, Space>& canvas, point corner = {},
            cudaStream_t stream = nullptr) {
  return detail::with_format(canvas.format, "canvas", detail::packed_formats{}, [&]<class To>(To) {
    return detail::with_format(sprite.format, "sprite", detail::type_list<rgba8, bgra8, rgba32f, bgra32f>{},
                               [&]<class From>(From) {
                                 return gpuimg::over(detail::typed<detail::beside_t<From, To>>(sprite),
                                                     detail::typed<detail::beside_t<To, To>>(canvas), corner, stream);
                               });
  });
}

/// The source may have a YUV format.
template <memory_space Space>
status convert(const detail::runtime_source<Space>& source, const basic_view<void, Space>& destination,
               cudaStream_t stream = nullptr) {
  return detail::with_format(destination.format, "destination", detail::packed_formats{}, [&]<class To>(To) {
    return detail::with_format(source.format, "source", detail::all_formats{}, [&]<class From>(From) {
      if constexpr (pixel<From>) {
        return gpuimg::convert(detail::typed<detail::beside_t<From, To>>(source),
                               detail::typed<detail::beside_t<To, To>>(destination), stream);
      } else {
        return gpuimg::convert(detail::typed<From>(source), detail::typed<To>(destination), stream);
      }
    });
  });
}

}  // namespace runtime
}  // namespace gpuimg
