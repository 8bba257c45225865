// Chains of neighbourhoods.
#include "../chain_case.cuh"

namespace {

struct edge_strength {
  GPUIMG_HOST_DEVICE std::uint8_t operator()(gpuimg::neighbourhood<std::uint8_t, 3, 3> at) const {
    return std::uint8_t((std::abs(at(1, 0) - at(-1, 0)) + std::abs(at(0, 1) - at(0, -1))) / 2);
  }
};

}  // namespace

void bench::add_window_chains(case_list& cases) {
  using grey = std::uint8_t;
  const auto blur = views::gaussian_blur({5, 5});
  add_chain<grey>(cases, "open5_gray8", {uhd, uhd}, alone{}, views::erode({5, 5}), views::dilate({5, 5}));
  add_chain<grey>(cases, "open15_gray8", {uhd, uhd}, alone{}, views::erode({15, 15}), views::dilate({15, 15}));
  add_chain<grey>(cases, "open31_gray8", {uhd, uhd}, alone{}, views::erode({31, 31}), views::dilate({31, 31}));
  add_chain<grey>(cases, "three_windows_gray8", {uhd, uhd}, alone{}, views::erode(), views::dilate(), blur);
  add_chain<grey>(cases, "blur_then_edges", {uhd, uhd}, alone{}, blur, views::window<3, 3>(edge_strength{}));
  add_chain<uchar3>(cases, "blur_twice_rgb8", {uhd, uhd}, alone{}, blur, blur);
}
