// Drawing on a 4K NV12 frame in place. The floor reads and writes only the pixels that are drawn on.
#include <numeric>

#include "../case_list.cuh"

namespace bench {
namespace {

constexpr int count = 200;
constexpr int line_height = 24;
constexpr int mask_side = 28;

/// What the calls read, in one memory space.
template <gi::memory_space Space>
struct detections {
  template <class T>
  static auto kept(const std::vector<T>& values) {
    return gi::detail::kept_in<Space>(gi::host_view<const T>(values.data(), {int(values.size()), 1}));
  }

  template <class T, class Make>
  static auto kept(int length, Make make) {
    std::vector<T> values;
    for (int i = 0; i < length; ++i) values.push_back(make(i));
    return kept(values);
  }

  /// ASCII, in glyphs of about the size that a real font has.
  static gi::basic_font<Space> striped_font() {
    gi::host_image<std::uint8_t> atlas({95 * 12, 16});
    std::iota(atlas.data(), atlas.data() + atlas.pitch() * 16, std::uint8_t{0});
    std::vector<gi::glyph> glyphs;
    for (int i = 0; i < 95; ++i) glyphs.push_back({char32_t(' ' + i), 12.4F, {0, 4}, {12 * i, 0, 12, 16}});
    return {atlas.view(), glyphs.data(), 95, line_height};
  }

  /// Those of `mixed_boxes`, spread over 4K.
  gi::detail::image_of<gi::box, Space> boxes = kept<gi::box>(count, [all = mixed_boxes()](int i) {
    const auto [x, y, width, height] = all[i];
    return gi::box{float(2 * x) + 0.3F, float(2 * y) + 0.6F, float(2 * x + width), float(2 * y + height)};
  });
  gi::detail::image_of<int, Space> classes = kept<int>(count, [](int i) { return i % 4; });
  gi::detail::image_of<float, Space> scores = kept<float>(count, [](int i) { return float(i) / count; });
  gi::detail::image_of<uchar3, Space> palette =
      kept<uchar3>({{255, 60, 60}, {60, 220, 60}, {40, 90, 255}, {250, 220, 0}});
  gi::detail::image_of<float, Space> masks = kept<float>(count * mask_side * mask_side, [](int i) {
    return 12 - std::hypot(float(i % mask_side) - 13.5F, float(i / mask_side % mask_side) - 13.5F);
  });
  gi::detail::image_of<char, Space> labels = gi::make_labels<Space>({"person", "bicycle", "car", "traffic light"});
  gi::basic_font<Space> font = striped_font();

  gi::slots<gi::box> list() const { return {boxes.data(), count}; }
  gi::basic_detection_style<Space> style(float opacity) const {
    const gi::pen pen{.thickness = 3, .opacity = opacity};
    return {pen, classes.data(), scores.data(), palette.view(), &font, labels.view()};
  }
};

}  // namespace

void add_drawing_cases(case_list& cases) {
  const auto both =
      std::make_shared<std::tuple<detections<gi::memory_space::host>, detections<gi::memory_space::device>>>();
  const auto add = [&](const std::string& name, gi::extent source, std::size_t pixels, auto draw) {
    cases.add<uchar4, std::uint8_t>(name, {source, nv12_bytes(uhd)}, [=](auto in, auto out, auto stream) {
      return draw(frame_in<gi::nv12>(out, uhd), in, std::get<detections<decltype(in)::space>>(*both), stream);
    });
    cases.last().is_in_place = true;
    cases.last().bytes_written = pixels * 3 / 2;
    cases.last().bytes_read += pixels * 3 / 2;
  };
  const std::vector<gi::rect> boxes = mixed_boxes();
  const auto sum_of = [&](auto pixels) {
    return std::transform_reduce(boxes.begin(), boxes.begin() + count, std::size_t{0}, std::plus{}, pixels);
  };
  const std::size_t areas = sum_of([](gi::rect box) { return box.width * box.height; });
  const std::size_t outlines = sum_of([](gi::rect box) { return 6 * (box.width + box.height) + 160 * line_height; });

  add("logo_nv12", {400, 200}, 400 * 200,
      [](auto frame, auto logo, const auto&, auto stream) { return gi::over(logo, frame, {101, 100}, stream); });
  add("draw_boxes_nv12", {1, 1}, outlines, [](auto frame, auto, const auto& found, auto stream) {
    return gi::draw_boxes(frame, found.list(), found.style(1), stream);
  });
  add("draw_masks_nv12", {1, 1}, areas, []<class Frame>(Frame frame, auto, const auto& found, auto stream) {
    const auto masks = gi::nhwc<const float, Frame::space>(found.masks.data(), count, {mask_side, mask_side});
    return gi::draw_masks(frame, found.list(), masks, 0, found.style(0.5F), stream);
  });
  add("redact_nv12", {1, 1}, areas, [](auto frame, auto, const auto& found, auto stream) {
    return gi::redact(frame, found.list(), gi::redaction::blur, workspace_for(stream));
  });
}

}  // namespace bench
