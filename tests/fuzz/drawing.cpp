// Lists of things to draw. Each canvas of a batch must end as if it were drawn on alone, with only its own items.
#include "fuzzed.cuh"

namespace {

constexpr int canvas_count = 2;

const gi::host_font& noisy_font() {
  static const auto atlas = noise<std::uint8_t>({4, 6});
  constexpr gi::glyph glyphs[] = {{'0', 5.5F, {1, 3}, {0, 0, 4, 6}}, {'a', 3, {-2, 0}, {1, 1, 3, 5}}};
  static const gi::host_font font(view_of(atlas), glyphs, 2, 12);
  return font;
}

const auto labels = gi::make_labels<gi::memory_space::host>({"a", "", "a0aaaaaaaaaaaaaaaaaaaa"});

/// `on_all(canvases)` and `on_one(canvas, its number)` draw the same, on RGBA images or on NV12 frames.
template <class OnAll, class OnOne>
void try_canvases(fuzzed& input, gi::extent size, OnAll on_all, OnOne on_one) {
  const auto compare = [&](auto memory, auto canvas_in) {
    auto alone = memory;
    const std::size_t stride = memory.bytes.size() / canvas_count;
    on_all(gi::batch_view(canvas_in(memory.bytes.data()), canvas_count, stride)).check();
    for (int i = 0; i < canvas_count; ++i) on_one(canvas_in(alone.bytes.data() + i * stride), i).check();
    require(memory.bytes == alone.bytes, "a canvas gets only the items that are in use for it");
  };
  if (input.ConsumeBool()) {
    return compare(input.image<uchar4>({size.width, size.height * canvas_count}),
                   [&](std::uint8_t* data) { return gi::host_view<uchar4>(reinterpret_cast<uchar4*>(data), size); });
  }
  const gi::extent bytes = frame_bytes(size);
  compare(input.image<std::uint8_t>({bytes.width, bytes.height * canvas_count}), [&](std::uint8_t* data) {
    return gi::basic_yuv_view<gi::nv12, gi::memory_space::host>(data, size, bytes.width, gi::yuv_space::bt709_limited);
  });
}

gi::figure any_figure(fuzzed& input, gi::extent size) {
  const gi::pen pen{{200, 9, 77}, input.any_float(0, 9), input.any_float(0, 1), input.ConsumeBool()};
  const gi::box area = input.any_box(size);
  const int index = input.any_int(0, 3);
  switch (input.from(0, 7)) {
    case 0:
      return gi::figure::rectangle(area, pen);
    case 1:
      return gi::figure::rectangle(area, gi::degrees(input.any_float(0, 360)), pen);
    case 2:
      return gi::figure::line({area.left, area.top}, {area.right, area.bottom}, pen);
    case 3:
      return gi::figure::circle({area.left, area.top}, area.right, pen);
    case 4:
      return gi::figure::polygon(index, input.any_int(0, 6), pen);
    case 5:
      return gi::figure::polyline(index, input.any_int(0, 6), pen);
    case 6:
      return gi::figure::text({input.any_int(-9, size.width), input.any_int(-9, size.height)}, index, pen, area.left);
    default: {  // Memory that no kernel has written yet.
      gi::figure stale;
      input.ConsumeData(&stale, sizeof stale);
      stale.parts.style.filled = pen.filled;  // C++ knows only two values of a bool.
      return stale;
    }
  }
}

void try_figures(fuzzed& input, gi::extent size) {
  const fuzzed_list<gi::figure> list(input, input.from(1, 5), canvas_count, [&] { return any_figure(input, size); });
  const auto points = input.several(input.from(0, 8), [&] { return input.any_place(size); });
  const gi::host_figure_data data{&noisy_font(), labels, points.data(), int(points.size())};
  try_canvases(
      input, size, [&](auto canvases) { return gi::draw_figures(canvases, list.slots(), data); },
      [&](auto canvas, int i) { return gi::draw_figures(canvas, all_of(list.used(list.items, i)), data); });
}

void try_detections(fuzzed& input, gi::extent size, const fuzzed_list<gi::box>& list) {
  const auto classes = input.several(list.capacity(), [&] { return input.any_int(0, 3); });
  const auto scores = input.several(list.capacity(), [&] { return input.any_float(0, 1); });
  const auto palette = input.image<uchar3>({3, 1});
  const gi::pen pen{{}, float(input.from(0, 40)) / 4, 0.75F, input.ConsumeBool()};
  const auto style = [&](const std::vector<int>& own_classes, const std::vector<float>& own_scores) {
    return gi::host_detection_style{pen,   own_classes.data(), own_scores.data(), view_of(palette), &noisy_font(),
                                    labels};
  };
  try_canvases(
      input, size, [&](auto canvases) { return gi::draw_boxes(canvases, list.slots(), style(classes, scores)); },
      [&](auto canvas, int i) {
        return gi::draw_boxes(canvas, all_of(list.used(list.items, i)),
                              style(list.used(classes, i), list.used(scores, i)));
      });
}

/// All slots have the same mask.
void try_masks(fuzzed& input, gi::extent size, const fuzzed_list<gi::box>& list) {
  const auto mask = draw(input.size({4, 4}), [&](int, int) { return input.any_float(-1, 1); });
  const auto tint = [&](auto canvas, gi::slots<gi::box> boxes) {
    return gi::draw_masks(canvas, boxes, gi::batch_view(view_of(mask), boxes.capacity, 0), 0, {});
  };
  try_canvases(
      input, size, [&](auto canvases) { return tint(canvases, list.slots()); },
      [&](auto canvas, int i) { return tint(canvas, all_of(list.used(list.items, i))); });
}

void try_redaction(fuzzed& input, gi::extent size, const fuzzed_list<gi::box>& list) {
  const auto how = input.ConsumeBool() ? gi::redaction::blur : gi::redaction::pixelate;
  const int blocks = input.from(1, 8);
  try_canvases(
      input, size, [&](auto canvases) { return gi::redact(canvases, list.slots(), how, blocks, gi::workspace()); },
      [&](auto canvas, int i) {
        const std::vector<gi::box> everything{{-INFINITY, -INFINITY, INFINITY, INFINITY}};
        const bool overflows = list.count < 0 || list.count > list.capacity();
        return gi::redact(canvas, all_of(overflows ? everything : list.used(list.items, i)), how, blocks,
                          gi::workspace());
      });
}

}  // namespace

void try_input(fuzzed& input) {
  const gi::extent size = input.size({150, 70});
  const int kind = input.from(0, 4);
  if (kind < 2) return try_figures(input, size);
  const fuzzed_list<gi::box> list(input, input.from(1, 4), canvas_count, [&] { return input.any_box(size); });
  (kind == 2 ? try_detections : kind == 3 ? try_masks : try_redaction)(input, size, list);
}
