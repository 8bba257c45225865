// Chains of a resize and a blur.
#include "../chain_case.cuh"

void bench::add_resize_chains(case_list& cases) {
  const auto blur = views::gaussian_blur({5, 5});
  add_chain<uchar3>(cases, "blur_then_resize", {uhd, fhd}, alone{}, blur, views::resize(fhd));
  add_chain<uchar3>(cases, "resize_then_blur", {uhd, fhd}, alone{}, views::resize(fhd, gi::filter::pillow_bilinear),
                    blur);
  constexpr gi::extent hd{1280, 720};
  add_chain<uchar3>(cases, "lanczos_then_blur", {uhd, hd}, alone{}, views::resize(hd, gi::filter::pillow_lanczos),
                    blur);
  add_chain<uchar3>(cases, "thumbnail_then_blur", {photo, {256, 192}}, alone{},
                    views::resize({256, 192}, gi::filter::pillow_lanczos), blur);
  add_chain<uchar3>(cases, "grow_then_blur", {fhd, uhd}, alone{}, views::resize(uhd), blur);
}
