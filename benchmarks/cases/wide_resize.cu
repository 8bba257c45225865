// Antialiased resizes of floats and planes, growing ones, and large ratios.
#include "../case_list.cuh"

namespace bench {
namespace {

namespace views = gi::views;

/// Three planes that lie one below the other in `view`.
template <class P, class Channel, gi::memory_space Space>
auto planes(gi::basic_view<Channel, Space> view) {
  return gi::basic_planar_view<P, Space>(view.data(), {view.size().width, view.size().height / 3});
}

template <class P, class Channel, class Filter>
void add_planar(case_list& cases, const std::string& name, gi::extent to, Filter filter) {
  cases.add<Channel>(
      name, {{uhd.width, 3 * uhd.height}, {to.width, 3 * to.height}},
      [=](auto in, auto out, auto stream) { return gi::resize(planes<const P>(in), planes<P>(out), filter, stream); });
}

}  // namespace

void add_wide_resize_cases(case_list& cases) {
  constexpr gi::extent hd{1280, 720};
  cases.add<uchar3>("linear_light_resize", {uhd, fhd}, [](auto in, auto out, auto stream) {
    return gi::linear_to_srgb(in | views::srgb_to_linear<float3>() | views::resize(fhd, gi::filter::pillow_bilinear),
                              out, stream);
  });
  cases.add_resize<uchar3>("pillow_bicubic_up", fhd, uhd, gi::filter::pillow_bicubic);
  cases.add_resize<uchar3>("lanczos4_rgb8_up", fhd, uhd, gi::filter::lanczos4);
  cases.add_resize<uchar3>("photo_to_224_bicubic", photo, {224, 224}, gi::filter::pillow_bicubic);
  cases.add_resize<uchar3>("photo_to_128_lanczos", photo, {128, 96}, gi::filter::pillow_lanczos);
  cases.add_resize<uchar3>("area_rgb8_up", fhd, uhd, gi::filter::area);
  cases.add_resize<std::uint16_t>("pillow_u16_up", fhd, uhd, gi::filter::pillow_bicubic);
  cases.add_resize<float>("pillow_f32_down", uhd, hd, gi::filter::pillow_bicubic);
  cases.add_resize<float>("pillow_f32_half", uhd, fhd, gi::filter::pillow_bilinear);
  cases.add_resize<float>("pillow_f32_up", fhd, uhd, gi::filter::pillow_bicubic);
  add_planar<float3, float>(cases, "pillow_planar_f32_down", hd, gi::filter::pillow_bicubic);
  add_planar<uchar3, std::uint8_t>(cases, "pillow_planar8_down", hd, gi::filter::pillow_bicubic);
  add_planar<uchar3, std::uint8_t>(cases, "linear_planar8_down", qhd, gi::filter::linear);
  cases.add<uchar4>("rgba_premultiplied_lanczos", {uhd, hd}, [=](auto in, auto out, auto stream) {
    return gi::unpremultiply(in | views::premultiply() | views::resize(hd, gi::filter::pillow_lanczos), out, stream);
  });
}

}  // namespace bench
