// Chains over floats, batches and costly per-pixel steps.
#include "../chain_case.cuh"

void bench::add_mixed_chains(case_list& cases) {
  const auto blur = views::gaussian_blur({5, 5});
  add_chain<float>(cases, "blur_then_resize_f32", {uhd, qhd}, alone{}, blur, views::resize(qhd));
  add_chain<float>(cases, "gamma_then_blur_f32", {uhd, uhd}, alone{}, views::gamma(2.2), views::gaussian_blur({9, 9}));
  constexpr int count = 128;
  add_chain<uchar3>(cases, "batch_resize_then_blur", {{320, 320 * count}, {224, 224 * count}}, count,
                    views::resize({224, 224}), blur);
}
