// Other pixel types, ratios and sizes, to show where speed falls off.
#include <cuda_fp16.h>

#include "../case_list.cuh"

namespace bench {
struct own_pixel {
  std::uint8_t bands[3];
};
}  // namespace bench

template <>
struct gpuimg::pixel_traits<bench::own_pixel> : gpuimg::packed_channels<std::uint8_t, 3> {};

namespace bench {
namespace {

template <class P>
void add_type(case_list& cases, const std::string& name) {
  const gi::rect cut{37, 19, 3001, 1701};
  cases.add<P>(
      "crop_" + name,
      {uhd, {cut.width, cut.height}, double(cut.width) * cut.height / uhd.width / uhd.height, 3072 * sizeof(P)},
      [=](auto in, auto out, auto stream) { return gi::crop(in, out, cut, stream); });
  cases.add<P>("flip_" + name, cases.same_size(),
               [](auto in, auto out, auto stream) { return gi::flip(in, out, gi::axis::x, stream); });
  cases.add_resize<P>("linear_" + name + "_down", uhd, qhd, gi::filter::linear);
}

}  // namespace

void add_range_cases(case_list& cases) {
  if (cases.odd()) return;
  add_type<own_pixel>(cases, "own3");
  add_type<std::uint16_t>(cases, "u16");
  add_type<__half>(cases, "half");
  add_type<float3>(cases, "rgb32f");
  add_type<float4>(cases, "rgba32f");

  const auto linear = [](auto in, auto out, auto stream) { return gi::resize(in, out, gi::filter::linear, stream); };
  for (const char* name : {"1.1", "2.7", "7"}) {
    const double ratio = std::stod(name);
    const gi::extent small{int(uhd.width / ratio), int(uhd.height / ratio)};
    cases.add<uchar3>(std::string("linear_rgb8_down_by") + name, {uhd, small, std::min(2 / ratio, 1.0)}, linear);
    cases.add<uchar3>(std::string("linear_rgb8_up_by") + name, {small, uhd}, linear);
    cases.add_resize<uchar3>(std::string("area_rgb8_by") + name, uhd, small, gi::filter::area);
  }
  for (const int times : {2, 4}) {
    cases.add<uchar3>("linear_rgb8_down_" + std::to_string(4 * times) + "k",
                      {{uhd.width * times, uhd.height * times}, {qhd.width * times, qhd.height * times}}, linear);
  }
}

}  // namespace bench
