// What the drawing calls take: fonts, labels and figures.
#pragma once

#include <gpuimg/draw/boxes.cuh>
#include <gpuimg/draw/figures.cuh>

#include "slots.cuh"

namespace gpuimg::python {

/// What a drawing call takes for its text.
struct lettered {
  const basic_font<space>* font = nullptr;
  basic_view<const char, space> labels;
};

/// From pictures that stand side by side in one array, and their widths. They travel with the call, as other values
/// from the host do, so nothing is kept between calls.
inline lettered laid_out(call& in, int strip_at, int widths_at) {
  if (in[strip_at].type_index == kTVMFFINone) return {};
  const auto& strip = cell_of<DLTensor>(in[strip_at]);
  const host_view<const std::uint8_t> all(first_byte_of(strip), {narrowed(strip.shape[1]), narrowed(strip.shape[0])});
  const std::span<const int> widths = items_as_given<int>(in, widths_at, "labels");
  host_image<host_view<const std::uint8_t>> pictures({int(widths.size()), 1});
  for (int i = 0, left = 0; i < pictures.size().width; left += widths[i++])
    pictures(i, 0) = all.subview({left, 0, widths[i], all.size().height});
  const auto& made =
      in.keep(from_pictures<memory_space::host>(pictures.data(), pictures.size().width - score_character_count));
  const auto place = [&](const auto* values, std::size_t count) { return in.readable(values, count); };
  const extent rows = made.labels.size();
  return {&in.keep(font_access::borrowed<basic_font<space>>(made.font, place)),
          {place(made.labels.data(), made.labels.pitch() * unsigned(rows.height)), rows, made.labels.pitch()}};
}

inline const float* scores(call& in, int index, int count) {
  const auto is_score = [](float score) {
    return score > 1 ? failure(status_code::bad_value, "it is %g; a score is at most 1", score) : status();
  };
  check_items<float>(in, index, "scores", is_score);
  return exactly<float>(count, "boxes", in, index, "scores");
}

template <class Number>
batch_view<basic_view<const Number, space>> masks(call& in, int index) {
  return batch_of<array_form<const Number, memory::interleaved, false>>(in, index, "masks");
}

/// A box that is meant for all images would otherwise be hidden in only one.
template <class Canvas>
void require_frames(const slots<box>& boxes, const Canvas& canvas) {
  if (batch_length(canvas) > 1 && boxes.capacity > 0 && boxes.frames == nullptr)
    refuse("ValueError", "canvas has %d images, so frames must say which each box is for", batch_length(canvas));
}

/// The arguments of one of `figure`'s functions.
struct figure_order {
  enum class kind { rectangle, line, circle, polygon, polyline, text };

  static constexpr int numbers = 12;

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

inline slots<figure> figures(call& in, int index, int frames, int point_count) {
  const std::span<const char> orders = bytes_in(in[index]);
  constexpr std::size_t bytes = figure_order::numbers * sizeof(double);
  const int count = narrowed(std::int64_t(orders.size() / bytes));
  auto& all = in.keep(host_image<figure>({count, 1}));
  for (int i = 0; i < count; ++i) {
    all(i, 0) = made_from<figure_order, figure_order::numbers>(orders.subspan(i * bytes, bytes)).made();
    if (const status own = check_figure(all(i, 0), point_count); !own)
      refuse("ValueError", "figures[%d]: %s", i, own.message());
  }
  return {in.readable(all.data(), std::size_t(count)), count, nullptr,
          exactly<int>(count, "figures", in, frames, "frames")};
}

}  // namespace gpuimg::python
