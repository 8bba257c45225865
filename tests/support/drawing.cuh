// What the tests of drawing share.
#pragma once

#include "batches.cuh"
#include "frames.cuh"

template <class T>
picture<T> row_of(const std::vector<T>& values) {
  return draw({int(values.size()), 1}, [&](int x, int) { return values[x]; });
}

template <class View>
auto slots_in(View items) {
  return gi::slots{items.data(), items.size().width};
}

template <class P>
picture<P> flat(gi::extent size, P value) {
  return draw(size, [&](int, int) { return value; });
}

/// Lines of 12 pixels. The glyph for the code point `code` is a block of 4×6 whose coverage is `code % 256`, and moves
/// the pen by 5.5. It has ASCII, é and 🙂.
template <gi::memory_space Space>
const gi::basic_font<Space>& block_font() {
  static const auto& font = *new gi::basic_font<Space>([] {
    std::vector<gi::glyph> glyphs;
    const auto add = [&](char32_t code) { glyphs.push_back({code, 5.5F, {1, 3}, {4 * int(code % 256), 0, 4, 6}}); };
    for (char32_t code = ' '; code < 0x7f; ++code) add(code);
    add(0xe9);
    add(0x1f642);
    const auto atlas = draw({1024, 6}, [](int x, int) { return std::uint8_t(x / 4); });
    return gi::basic_font<Space>({atlas.bytes.data(), atlas.size}, glyphs.data(), int(glyphs.size()), 12);
  }());  // It would outlive CUDA, so it is never freed.
  return font;
}

inline picture<char> label_rows(const std::vector<std::string>& texts, int width) {
  return draw({width, int(texts.size())}, [&](int x, int y) { return x < std::ssize(texts[y]) ? texts[y][x] : '\0'; });
}

/// `figures` on `as_canvas(memory)`.
template <class P, class AsCanvas = std::identity>
picture<P> drawn(const picture<P>& memory, const std::vector<gi::figure>& figures,
                 const std::vector<float2>& points = {{}}, const picture<char>& labels = picture<char>({1, 1}),
                 AsCanvas as_canvas = {}) {
  if (gpu_in_use()) block_font<gi::memory_space::device>();  // It cannot be made while a graph is captured.
  return run(
      memory,
      [&]<class Out>(auto items, auto places, auto texts, Out out) {
        return gi::draw_figures(as_canvas(out), slots_in(items),
                                {&block_font<Out::space>(), texts, places.data(), places.size().width});
      },
      row_of(figures), row_of(points), labels);
}
