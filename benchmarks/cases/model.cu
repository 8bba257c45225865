// Round a model: the patches that go in, and the boxes that come out.
#include <array>
#include <bit>

#include "../case_list.cuh"

namespace bench {
namespace {

constexpr int anchors = 8400;
constexpr int yolo_rows = 4 + 80;
constexpr int capacity = 300;
constexpr int nms_boxes = 10'000;

/// Noise from 0 to 1, which is the same whenever the arguments are.
float uniform(int first, int second) { return float(scrambled(first, second) >> 40) * 0x1p-24F; }

/// One anchor in 21 is a candidate, and those gather round 40 objects of 8 classes.
float yolo_value(int anchor, int y) {
  const int row = y % yolo_rows;
  const int object = anchor / 21 % 40;
  const float noise = uniform(anchor, y);
  if (row < 4) return 30 + (row < 2 ? 540.0F : 170.0F) * uniform(anchors + object, y) + 12 * noise;
  return anchor % 21 == 0 && row - 4 == object % 8 ? 0.3F + noise / 2 : noise / 5;
}

/// Four rows that hold the edges of one box after another, and a row of scores.
float scored_box_value(int x, int y) {
  if (y == 4) return uniform(x, y);
  const int box = (y * nms_boxes + x) / 4;
  const float corner = 1000 * uniform(box, x % 2);
  return x % 4 < 2 ? corner : corner + 20 + 180 * uniform(box, x % 4);
}

/// A pattern gives bytes.
template <float (*Value)(int, int)>
std::uint8_t bytes_of_floats(int x, int y) {
  return std::bit_cast<std::array<std::uint8_t, 4>>(Value(x / 4, y))[x % 4];
}

void add_detections(case_list& cases, int frames) {
  const int entries = frames * capacity;
  cases.add<std::uint8_t, float>(
      "detections_" + std::to_string(frames), {{4 * anchors, yolo_rows * frames}, {6 * capacity + 1, frames}},
      [=](auto in, auto out, auto stream) {
        const gi::basic_view<const float, decltype(in)::space> output(reinterpret_cast<const float*>(in.data()),
                                                                      {anchors, in.size().height});
        auto* const boxes = reinterpret_cast<gi::box*>(out.data());
        auto* const scores = reinterpret_cast<float*>(boxes + entries);
        auto* const classes = reinterpret_cast<int*>(scores + entries);
        return gi::detections(stacked(output, frames), {classes + entries, capacity, boxes, scores, classes},
                              workspace_for(stream));
      });
  cases.last().pattern = bytes_of_floats<yolo_value>;
}

/// Eight 1080p images to normalized floats of `size`.
template <class Filter>
void add_patches(case_list& cases, const std::string& name, gi::extent size, gi::patch_layout layout, Filter filter) {
  constexpr int count = 8;
  const gi::extent tensor{size.width * size.height * 3 * layout.repeats, count};
  cases.add<uchar3, float>(name, {{fhd.width, fhd.height * count}, tensor}, [=](auto in, auto out, auto stream) {
    const gi::basic_patch_view<float3, decltype(out)::space> first(out.data(), size, layout);
    return gi::normalize(stacked(in, count) | gi::views::resize(size, filter),
                         gi::batch_view(first, count, out.pitch()), {0.5F, 0.5F, 0.5F}, {0.5F, 0.5F, 0.5F}, stream);
  });
}

}  // namespace

void add_model_cases(case_list& cases) {
  add_patches(cases, "patches_qwen2_vl", {1316, 728}, {.patch = {14, 14}, .merge = 2, .repeats = 2},
              gi::filter::pillow_bicubic);
  add_patches(cases, "patches_siglip2", {336, 192}, {.patch = {16, 16}, .channels_first = false},
              gi::filter::pillow_bilinear);
  add_detections(cases, 1);
  add_detections(cases, 32);
  cases.add<std::uint8_t, int>(
      "nms_10000", {{4 * nms_boxes, 5}, {nms_boxes + 1, 1}}, [](auto in, auto out, auto stream) {
        const gi::basic_scored_boxes<decltype(in)::space> given{reinterpret_cast<const gi::box*>(in.data()),
                                                                reinterpret_cast<const float*>(&in(0, 4)), nms_boxes};
        return gi::nms(given, {out.data() + nms_boxes, nms_boxes, out.data()}, 0.5, workspace_for(stream));
      });
  cases.last().pattern = bytes_of_floats<scored_box_value>;
}

}  // namespace bench
