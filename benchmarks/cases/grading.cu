// HDR, Lab, grades and colour maps.
#include "../case_list.cuh"

namespace {

namespace gi = gpuimg;

constexpr int cube_side = 33;

struct any_colour {
  GPUIMG_HOST_DEVICE uchar3 operator()(int x, int y) const {
    return {std::uint8_t(x * y), std::uint8_t(7 * x + y), std::uint8_t(y)};
  }
};

/// The cube outlives the stream, so it is never freed.
template <class P, gi::memory_space Space>
auto cube() {
  using owner = std::conditional_t<Space == gi::memory_space::host, gi::host_image<P>, gi::image<P>>;
  static const owner& placed = *[] {
    gi::host_image<P> on_host({cube_side, cube_side * cube_side});
    gi::convert(gi::views::generate(on_host.size(), any_colour{}), on_host).check();
    auto* const made = new owner(on_host.size());
    gi::copy(on_host, *made).check();
    return made;
  }();
  return placed.view();
}

/// Colours that change slowly, with some grain, as a photograph's do.
template <int Channels>
std::uint8_t gradients(int x, int y) {
  const int c = x % Channels;
  const double wave = std::sin(x / (Channels * (90.0 + 40 * c))) + std::sin(y / (70.0 + 50 * c));
  return std::uint8_t(124 + 60 * wave + double(bench::scrambled(x, y) >> 61));
}

template <class P, class Entry>
void add_cube(bench::case_list& cases, const std::string& name) {
  for (const char* suffix : {"_noise", ""}) {
    cases.add<P>(name + suffix, cases.same_size(), [](auto in, auto out, auto stream) {
      return gi::lookup_3d(in, out, cube<Entry, decltype(in)::space>(), stream);
    });
    cases.last().captures_npp = false;
  }
  cases.last().pattern = gradients<sizeof(P)>;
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
  add_cube<uchar3, float3>(cases, "cube_floats_rgb8");
  add_cube<uchar3, float4>(cases, "cube_float4_rgb8");
  add_cube<uchar3, uchar4>(cases, "cube_bytes_rgb8");
  add_cube<uchar4, uchar4>(cases, "cube_bytes_rgba8");
  cases.add<float, uchar3>("colour_map_f32", same, [](auto in, auto out, auto stream) {
    return gi::colour_map(in, out, gi::colour_scale::turbo, {0, 1}, stream);
  });
}
