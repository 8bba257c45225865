#include "golden_case.cuh"

namespace {

template <class Work>
void with_pillow_filter(const std::string& name, Work work) {
  if (name == "pillow_box") return work(gi::filter::pillow_box);
  if (name == "pillow_bilinear") return work(gi::filter::pillow_bilinear);
  if (name == "pillow_bicubic") return work(gi::filter::pillow_bicubic);
  if (name == "pillow_lanczos") return work(gi::filter::pillow_lanczos);
  unsupported(name);
}

}  // namespace

void run_pillow_resize(const golden_case& test) {
  with_pillow_filter(test.arguments.at(0), [&](auto filter) {
    with_format<std::uint8_t, float, gi::rgb8>(test.source, [&]<class P>(P) { resize_as<P>(test, filter); });
  });
}

void run_resize_alpha(const golden_case& test) {
  if (test.source.format != "rgba8") unsupported(test.source.format);
  with_pillow_filter(test.arguments.at(0), [&](auto filter) {
    with_views<gi::rgba8>(test, [=](auto source, auto, auto result) { return gi::resize(source, result, filter); });
  });
}
