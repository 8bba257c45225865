// One golden case, and the means to run it in either memory space through the public interface.
#pragma once

#include <gpuimg/gpuimg.cuh>
#include <stdexcept>
#include <string>
#include <vector>

namespace gi = gpuimg;

/// Tightly packed pixels, on the host or the device.
struct stored_image {
  std::string format;
  gi::extent size{};
  std::uint8_t* data = nullptr;
};

struct golden_case {
  std::string operation;
  std::vector<std::string> arguments;
  stored_image source;
  stored_image second;
  stored_image result;
  bool on_device = false;

  double number(std::size_t index) const { return std::stod(arguments.at(index)); }
};

[[noreturn]] inline void unsupported(const std::string& what) { throw std::runtime_error(what + " is not supported"); }

template <class P, gi::memory_space Space>
gi::basic_view<P, Space> view_of(const stored_image& image) {
  return {reinterpret_cast<P*>(image.data), image.size};
}

/// Calls `work(source, second, result)` with views in the case's memory space.
template <class From, class To = From, class Second = From, class Work>
void with_views(const golden_case& test, Work work) {
  const auto in_space = [&]<gi::memory_space Space>() {
    work(view_of<const From, Space>(test.source), view_of<const Second, Space>(test.second),
         view_of<To, Space>(test.result))
        .check();
  };
  if (test.on_device) {
    in_space.template operator()<gi::memory_space::device>();
  } else {
    in_space.template operator()<gi::memory_space::host>();
  }
}

template <class P>
inline constexpr const char* format_name = nullptr;
// clang-format off
template <> inline constexpr const char* format_name<std::uint8_t> = "gray8";
template <> inline constexpr const char* format_name<std::uint16_t> = "gray16";
template <> inline constexpr const char* format_name<float> = "gray32f";
template <> inline constexpr const char* format_name<gi::rgb8> = "rgb8";
template <> inline constexpr const char* format_name<gi::bgr8> = "bgr8";
template <> inline constexpr const char* format_name<gi::rgba8> = "rgba8";
template <> inline constexpr const char* format_name<gi::rgb32f> = "rgb32f";
template <> inline constexpr const char* format_name<gi::nv12> = "nv12";
template <> inline constexpr const char* format_name<gi::nv21> = "nv21";
template <> inline constexpr const char* format_name<gi::i420> = "i420";
template <> inline constexpr const char* format_name<gi::yv12> = "yv12";
template <> inline constexpr const char* format_name<gi::yuyv> = "yuyv";
template <> inline constexpr const char* format_name<gi::uyvy> = "uyvy";
// clang-format on

/// Calls `work(P{})` for the one of `P` that `image` holds.
template <class... P, class Work>
void with_format(const stored_image& image, Work work) {
  if (!((image.format == format_name<P> && (work(P{}), true)) || ...)) unsupported(image.format);
}

template <class P, class Filter>
void resize_as(const golden_case& test, Filter filter) {
  with_views<P>(test, [=](auto source, auto, auto result) { return gi::resize(source, result, filter); });
}

// Each writes `result`, or throws.
void run_resize(const golden_case& test);
void run_pillow_resize(const golden_case& test);
void run_resize_alpha(const golden_case& test);
void run_rotate(const golden_case& test);
void run_warp_affine(const golden_case& test);
void run_warp_perspective(const golden_case& test);
void run_gaussian_blur(const golden_case& test);
void run_morphology(const golden_case& test);
void run_boundary(const golden_case& test);
void run_yuv_to_rgb(const golden_case& test);
void run_letterbox(const golden_case& test);
void run_classify(const golden_case& test);
void run_convert(const golden_case& test);
void run_blend(const golden_case& test);
void run_over(const golden_case& test);
