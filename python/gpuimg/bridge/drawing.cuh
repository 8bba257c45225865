// What the drawing calls take: fonts, labels and figures.
#pragma once

#include <gpuimg/draw/boxes.cuh>
#include <gpuimg/draw/figures.cuh>

#include "values.cuh"

namespace gpuimg::python {

/// Python keeps the address, and never frees the font: a captured graph may still use it.
inline void make_font(call& in, int atlas_at, int glyphs_at, int line_height) {
  const auto& atlas = cell_of<DLTensor>(in[atlas_at]);
  const auto& glyphs = cell_of<DLTensor>(in[glyphs_at]);
  const auto* const font = new basic_font<space>({first_byte_of(atlas), {int(atlas.shape[1]), int(atlas.shape[0])}},
                                                 reinterpret_cast<const glyph*>(first_byte_of(glyphs)),
                                                 int(glyphs.shape[0] / sizeof(glyph)), line_height);
  in.give(reinterpret_cast<std::intptr_t>(font));
}

inline const basic_font<space>* font_at(call& in, int index) {
  return static_cast<const basic_font<space>*>(in[index].v_ptr);
}

/// An array with a row of UTF-8 for each label.
inline basic_view<const char, space> labels(call& in, int index) {
  if (in[index].type_index == kTVMFFINone) return {};
  const auto& rows = cell_of<DLTensor>(in[index]);
  return {items<char>(in, index, "labels").data(), {narrowed(rows.shape[1]), narrowed(rows.shape[0])}};
}

template <class Number>
batch_view<basic_view<const Number, space>> masks(call& in, int index) {
  return batch_of<array_form<const Number, memory::interleaved, false>>(in, index, "masks");
}

/// The arguments of one of `figure`'s functions.
struct figure_order {
  enum class kind { rectangle, line, circle, polygon, polyline, text };

  kind shape;
  pen style;
  double at[5];

  figure made() const {
    const float2 first{float(at[0]), float(at[1])};
    const float2 second{float(at[2]), float(at[3])};
    const box area{first.x, first.y, second.x, second.y};
    switch (shape) {
      case kind::rectangle:
        return at[4] == 0 ? figure::rectangle(area, style) : figure::rectangle(area, degrees(at[4]), style);
      case kind::line:
        return figure::line(first, second, style);
      case kind::circle:
        return figure::circle(first, second.x, style);
      case kind::polygon:
        return figure::polygon(int(at[0]), int(at[1]), style);
      case kind::polyline:
        return figure::polyline(int(at[0]), int(at[1]), style);
      default:
        return figure::text({int(at[0]), int(at[1])}, int(at[2]), style);
    }
  }
};

inline slots<figure> figures(call& in, int index, int frames) {
  const std::span<const char> orders = bytes_in(in[index]);
  const int count = narrowed(std::int64_t(orders.size() / sizeof(figure_order)));
  auto& all = in.keep(host_image<figure>({count, 1}));
  for (int i = 0; i < count; ++i) all(i, 0) = from_bytes<figure_order>(&orders[i * sizeof(figure_order)]).made();
  return {in.readable(all.data(), std::size_t(count)), count, nullptr,
          exactly<int>(count, "figures", in, frames, "frames")};
}

}  // namespace gpuimg::python
