// Batches: at a stride, from boxes, and in lists.
#include "../case_list.cuh"

namespace bench {
namespace {

template <class Filter>
void add_boxes(case_list& cases, const std::string& name, Filter filter) {
  const std::vector<gi::rect> wanted = mixed_boxes();
  const int count = int(wanted.size());
  const auto on_host = std::make_shared<gi::host_image<gi::box>>(gi::extent{count, 1});
  const auto on_device = std::make_shared<gi::image<gi::box>>(on_host->size());
  for (int i = 0; const auto [x, y, width, height] : wanted)
    (*on_host)(i++, 0) = {float(x), float(y), float(x + width), float(y + height)};
  gi::copy(*on_host, *on_device).check();
  cases.add<uchar3>(name, {cases.sized(fhd), cases.sized({224, 224 * count})}, [=](auto in, auto out, auto stream) {
    const gi::box* boxes = decltype(in)::space == gi::memory_space::host ? on_host->data() : on_device->data();
    return gi::crop_resize(in, stacked(out, count), {boxes, count}, filter, gi::border::constant(), stream);
  });
}

/// One large image and hundreds of 32×32, which together are `view`. It is made once for each buffer.
template <class View>
const gi::view_list<View>& one_large_and_many_small(View view, cudaStream_t stream) {
  static auto& made = *new std::map<std::pair<const void*, int>, gi::view_list<View>>;  // It outlives the stream.
  const auto [found, is_new] = made.try_emplace({view.data(), view.size().width});
  if (!is_new) return found->second;
  const auto [width, height] = view.size();
  std::vector<View> parts{view.subview({0, 0, width, height - 160})};
  for (int y = height - 160; y < height; y += 32) {
    for (int x = 0; x < width; x += 32) parts.push_back(view.subview({x, y, std::min(32, width - x), 32}));
  }
  return found->second = gi::view_list<View>(parts.data(), int(parts.size()), stream);
}

}  // namespace

void add_batch_cases(case_list& cases) {
  constexpr int count = 32;
  const gi::extent input = cases.sized({640, 360});
  cases.add<uchar3, float>(
      "preprocess_rgb8",
      {cases.sized({fhd.width, fhd.height * count}), {input.width, 3 * input.height * count}, 2.0 / 3},
      [=](auto in, auto out, auto stream) {
        return gi::normalize(stacked(in, count) | gi::views::resize(input),
                             gi::nchw<float3, decltype(out)::space>(out.data(), count, input), {0.485F, 0.456F, 0.406F},
                             {0.229F, 0.224F, 0.225F}, stream);
      });
  add_boxes(cases, "boxes_linear_rgb8", gi::filter::linear);
  add_boxes(cases, "boxes_pillow_rgb8", gi::filter::pillow_bilinear);
  cases.add<uchar3, std::uint8_t>("gray_rgb8_list", cases.same_size(), [](auto in, auto out, auto stream) {
    return gi::convert(one_large_and_many_small(in, stream), one_large_and_many_small(out, stream), stream);
  });
}

}  // namespace bench
