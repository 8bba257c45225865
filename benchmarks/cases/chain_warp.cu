// Chains that turn.
#include "../chain_case.cuh"

void bench::add_warp_chains(case_list& cases) {
  const auto turn = views::rotate(gi::degrees(10));
  add_chain<uchar3>(cases, "exif_thumbnail", {photo, {384, 512}}, alone{}, views::orient(gi::orientation(6)),
                    views::resize({384, 512}, gi::filter::pillow_lanczos));
  add_chain<uchar3>(cases, "resize_then_rotate", {uhd, fhd}, alone{}, views::resize(fhd, gi::filter::area), turn);
  add_chain<uchar3>(cases, "rotate_then_resize", {uhd, qhd}, alone{}, turn, views::resize(qhd));
  add_chain<uchar3>(cases, "resize_rotate_blur", {uhd, qhd}, alone{}, views::resize(qhd), turn,
                    views::gaussian_blur({3, 3}));
}
