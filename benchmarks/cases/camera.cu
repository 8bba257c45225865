// Raw frames and lenses.
#include "../case_list.cuh"

void bench::add_camera_cases(case_list& cases) {
  const gi::extent size = cases.sized(uhd);
  const auto add_raw = [&]<class Format, class P, gi::demosaic Method = gi::demosaic::bilinear>(
                           const std::string& name, gi::sensor_levels levels) {
    const gi::extent bytes{Format::bits == 8 ? size.width : uhd.width * Format::bits / 8, size.height};
    cases.add<std::uint8_t, P>(name, {bytes, size}, [=](auto in, auto out, auto stream) {
      using view = gi::basic_bayer_view<Format, decltype(in)::space, Method>;
      return gi::copy(view(in.data(), size, in.pitch(), gi::bayer_pattern::rggb, levels), out, stream);
    });
  };
  add_raw.operator()<gi::raw8, uchar3>("bayer8_rgb8", {});
  add_raw.operator()<gi::raw8, uchar3, gi::demosaic::malvar>("bayer8_malvar", {});
  add_raw.operator()<gi::mipi10, ushort3>("bayer10_rgb16", {.black = 64, .gains = {1.9F, 1, 1.5F}});

  const gi::lens barrel{{2400, 0, 1920, 0, 2400, 1080, 0, 0, 1}, {-0.2, 0.05}};
  const gi::lens fisheye{{1500, 0, 1920, 0, 1500, 1080, 0, 0, 1}, {0.02, -0.01}, gi::lens_model::fisheye};
  for (const auto& [name, lens] : {std::pair{"undistort_rgb8", barrel}, {"undistort_fisheye", fisheye}}) {
    cases.add<uchar3>(name, cases.same_size(), [given = lens](auto in, auto out, auto stream) {
      return gi::copy(in | gi::views::undistort(given), out, stream);
    });
  }
  cases.add<std::uint8_t, uchar3>("undistort_nv12", {nv12_bytes(uhd), size}, [=](auto in, auto out, auto stream) {
    return gi::copy(frame_in<const gi::nv12>(in, size) | gi::views::undistort(barrel), out, stream);
  });
}
