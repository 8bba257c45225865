#include "golden_case.cuh"

namespace {

gi::yuv_space space_named(const std::string& name) {
  int index = 0;
  for (const char* known :
       {"bt601_limited", "bt601_full", "bt709_limited", "bt709_full", "bt2020_limited", "bt2020_full"}) {
    if (name == known) return gi::yuv_space(index);
    ++index;
  }
  unsupported(name);
}

/// Writes `source | steps`, as floats from 0 to 1, through `last` to the planar result.
template <class Steps, class Last>
void to_tensor(const golden_case& test, Steps steps, Last last) {
  with_views<gi::rgb8, float>(test, [&](auto source, auto, auto result) {
    const gi::basic_planar_view<float3, decltype(result)::space> tensor(result.data(), result.size());
    return gi::copy(source | steps | gi::views::convert<float3>() | last, tensor);
  });
}

}  // namespace

void run_yuv_to_rgb(const golden_case& test) {
  with_format<gi::nv12, gi::nv21, gi::i420, gi::yv12, gi::yuyv, gi::uyvy>(test.source, [&]<class Layout>(Layout) {
    with_views<std::uint8_t, gi::rgb8>(test, [&](auto bytes, auto, auto result) {
      using frame = gi::basic_yuv_view<const Layout, decltype(bytes)::space>;
      return gi::convert(frame(bytes.data(), bytes.size(), space_named(test.arguments.at(0))), result);
    });
  });
}

void run_letterbox(const golden_case& test) {
  to_tensor(test, gi::views::letterbox(test.result.size, test.number(0)), gi::views::convert<float3>());
}

void run_classify(const golden_case& test) {
  to_tensor(test, gi::views::resize_centre_crop(test.result.size, int(test.number(0))),
            gi::views::normalize({0.485F, 0.456F, 0.406F}, {0.229F, 0.224F, 0.225F}));
}
