#include "golden_case.cuh"

namespace {

template <class Work>
void with_border(const std::string& name, Work work) {
  if (name == "constant") return work(gi::border::constant());
  if (name == "replicate") return work(gi::border::replicate);
  if (name == "reflect") return work(gi::border::reflect);
  if (name == "reflect_101") return work(gi::border::reflect_101);
  if (name == "wrap") return work(gi::border::wrap);
  unsupported(name);
}

template <class Matrix>
void warp_by(const golden_case& test) {
  Matrix matrix;
  for (std::size_t i = 0; i < 3 * std::size(matrix.rows); ++i) matrix.rows[i / 3][i % 3] = test.number(i + 1);
  with_format<std::uint8_t, float, gi::rgb8, gi::rgba8>(test.source, [&]<class P>(P) {
    with_border(test.arguments.at(0), [&](auto border) {
      with_views<P>(test, [&](auto source, auto, auto result) {
        return gi::warp(source, result, matrix, gi::filter::linear, border);
      });
    });
  });
}

}  // namespace

void run_warp_affine(const golden_case& test) { warp_by<gi::affine>(test); }
void run_warp_perspective(const golden_case& test) { warp_by<gi::homography>(test); }
