// HDR, Lab, grades and colour maps.
#include "../case_list.cuh"

namespace {

namespace gi = gpuimg;

constexpr int cube_side = 33;

/// Any colours will do. The cube outlives the stream, so it is never freed.
template <gi::memory_space Space>
auto cube() {
  static const auto& on_host = *[] {
    auto* const made = new gi::host_image<float3>({cube_side, cube_side * cube_side});
    for (int i = 0; i < cube_side * cube_side * cube_side; ++i) {
      const auto level = [&](int channel) { return float(bench::scrambled(i, channel) >> 56) / 255; };
      (*made)(i % cube_side, i / cube_side) = {level(0), level(1), level(2)};
    }
    return made;
  }();
  static const auto& placed = *[] {
    auto* const made = new std::conditional_t<Space == gi::memory_space::host, gi::host_image<float3>, gi::image<float3>>(on_host.size());
    gi::copy(on_host, *made).check();
    return made;
  }();
  return placed.view();
}

/// Colours that change slowly, with some grain, as a photograph's do.
template <int Channels>
std::uint8_t gradients(int x, int y) {
  const double wave =
      std::sin(x / (Channels * (90.0 + 40 * (x % Channels)))) + std::sin(y / (70.0 + 50 * (x % Channels)));
  return std::uint8_t(124 + 60 * wave + double(bench::scrambled(x, y) >> 61));
}

}  // namespace

void bench::add_grading_cases(case_list& cases) {
  const auto add_hdr = [&](const std::string& name, gi::extent to, gi::transfer curve, auto step) {
    cases.add<std::uint16_t, std::uint8_t>(
        name, {nv12_bytes(uhd), nv12_bytes(to)}, [=](auto in, auto out, auto stream) {
          return gi::hdr_to_sdr(step(frame_in<const gi::p010>(in, uhd, gi::yuv_space::bt2020_limited)),
                                frame_in<gi::nv12>(out, to, gi::yuv_space::bt709_limited), curve, 1000, stream);
        });
  };
  add_hdr("hdr_pq_nv12", uhd, gi::transfer::pq, std::identity{});
  add_hdr("hdr_hlg_nv12", uhd, gi::transfer::hlg, std::identity{});
  add_hdr("hdr_pq_nv12_1080p", fhd, gi::transfer::pq, [](auto frame) { return frame | gi::views::resize(fhd); });

  const shape same = cases.same_size();
  cases.add<uchar3>("lab_rgb8", same, [](auto in, auto out, auto stream) { return gi::rgb_to_lab(in, out, stream); });
  cases.add<uchar3>("from_lab_rgb8", same,
                    [](auto in, auto out, auto stream) { return gi::lab_to_rgb(in, out, stream); });
  const auto grade = [](auto in, auto out, auto stream) {
    return gi::lookup_3d(in, out, cube<decltype(in)::space>(), stream);
  };
  cases.add<uchar3>("cube_rgb8_noise", same, grade);
  cases.add<uchar3>("cube_rgb8", same, grade);
  cases.last().pattern = gradients<3>;
  cases.add<uchar4>("cube_rgba8", same, grade);
  cases.last().pattern = gradients<4>;
  cases.add<float, uchar3>("colour_map_f32", same, [](auto in, auto out, auto stream) {
    return gi::colour_map(in, out, gi::colour_scale::turbo, {0, 1}, stream);
  });
}
