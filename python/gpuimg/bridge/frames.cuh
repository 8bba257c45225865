// The forms of video frames and of raw ones. Python passes a frame as a list: its settings, and then its arrays.
#pragma once

#include <gpuimg/memory/bayer_view.cuh>
#include <gpuimg/memory/interpolated_chroma.cuh>

#include "images.cuh"

namespace gpuimg::python {

/// An array as rows of bytes, however their samples are shaped.
struct sample_rows {
  unsigned char* data = nullptr;
  dimension frames;
  int height = 0;
  std::size_t pitch = 0;
  std::int64_t row_bytes = 0;

  template <class Sample>
  static sample_rows of(call& in, const TVMFFIAny& given, const char* name, bool is_batch) {
    const DLTensor& tensor = in.tensor(given, name);
    require_dtype<Sample>(tensor, name);
    const int row = int(is_batch);
    if (tensor.ndim != row + 2 && tensor.ndim != row + 3)
      refuse("ValueError", "%s has a plane of %d dimensions, but it must have %d", name, tensor.ndim, row + 2);
    std::int64_t bytes = sizeof(Sample);
    for (int d = tensor.ndim - 1; d > row; --d) {
      if (!dimension::of(tensor, d).steps_by(bytes))
        refuse("ValueError", "%s has rows whose samples do not follow each other in memory", name);
      bytes *= tensor.shape[d];
    }
    const dimension rows = dimension::of(tensor, row);
    return {first_byte_of(tensor), is_batch ? dimension::of(tensor, 0) : dimension{}, rows.length, rows.step_or(bytes),
            bytes};
  }
};

struct yuv_settings {
  yuv_space colours;
  chroma_siting siting;
};

/// `Layout` is const for a source.
template <class Layout>
struct yuv_form {
  using view = basic_yuv_view<Layout, space>;
  using sample = typename Layout::sample;

  static batch_view<view> read(call& in, const TVMFFIAny& given, const char* name, bool is_batch) {
    const std::span<const TVMFFIAny> items = items_in(given);
    const yuv_space colours = unpacked<yuv_settings>(items[0]).colours;
    const int count = int(items.size()) - 1;
    if (count != 1 && count != Layout::planes)
      refuse("ValueError", "%s has %d arrays, but its layout takes 1 or %d", name, count, Layout::planes);
    sample_rows planes[Layout::planes];
    for (int p = 0; p < count; ++p) {
      planes[p] = sample_rows::of<sample>(in, items[p + 1], name, is_batch);
      const dimension own = planes[p].frames;
      if (own.length != planes[0].frames.length || !own.steps_by(planes[0].frames.step))
        refuse("ValueError", "%s has planes whose frames are not equally far apart; give a list of frames", name);
    }
    const view first = count == Layout::planes ? from_planes(planes, colours, name) : stacked(planes[0], colours, name);
    return {first, planes[0].frames.length, planes[0].frames.step_or(0)};
  }

 private:
  static int width_of(const sample_rows& luma) {
    return narrowed(luma.row_bytes / std::int64_t(sizeof(sample)) / (Layout::planes == 1 ? 2 : 1));
  }

  static view from_planes(const sample_rows (&planes)[Layout::planes], yuv_space colours, const char* name) {
    typename view::plane_memory where[Layout::planes];
    for (int p = 0; p < Layout::planes; ++p) where[p] = {planes[p].data, planes[p].pitch};
    const view frame(where, {width_of(planes[0]), planes[0].height}, colours);
    each_plane_of(frame, 0, [&](const batch_plane& needed) {
      const sample_rows& own = planes[needed.plane];
      if (own.height == needed.bytes.size.height && std::size_t(own.row_bytes) == needed.bytes.row_bytes())
        return status();
      return failure(status_code::size_mismatch, "%s plane %d has %d rows of %td bytes, but it must have %d of %zu",
                     name, needed.plane, own.height, std::ptrdiff_t(own.row_bytes), needed.bytes.size.height,
                     needed.bytes.row_bytes());
    }).check();
    return frame;
  }

  /// Planes that follow each other in one array, whose chroma takes half, once or twice as many rows as its luma.
  static view stacked(const sample_rows& all, yuv_space colours, const char* name) {
    constexpr int halves = 2 + (4 >> (Layout::x_shift + Layout::y_shift));
    const int height = int(std::int64_t{all.height} * 2 / halves);
    const view frame(all.data, {width_of(all), height}, all.pitch, colours);
    const auto end = reinterpret_cast<std::uintptr_t>(all.data) + (all.height - 1) * all.pitch + all.row_bytes;
    // Libraries differ in where such planes lie once the rows are padded.
    if (Layout::planes == 3 && Layout::x_shift == 1 && all.pitch != std::size_t(all.row_bytes))
      refuse("ValueError",
             "%s has padded rows, which leaves open where U and V lie. Give (y, u, v): if they have half the pitch, u "
             "and v are the halves of buffer[height:].reshape(-1, pitch // 2)[:, :width // 2]",
             name);
    if (divide_up<std::int64_t>(std::int64_t{height} * halves, 2) == all.height &&
        (frame.size().width & Layout::x_shift) == 0 && bounds_of(frame).end <= end)
      return frame;
    refuse("ValueError", "%s has %d rows of %td bytes, which hold no whole frame of its layout; give its planes apart",
           name, all.height, std::ptrdiff_t(all.row_bytes));
  }
};

template <class Layout>
struct interpolated_form {
  using view = interpolated_chroma<basic_yuv_view<Layout, space>>;

  static batch_view<view> read(call& in, const TVMFFIAny& given, const char* name, bool is_batch) {
    const auto frames = yuv_form<Layout>::read(in, given, name, is_batch);
    return {{frames[0], unpacked<yuv_settings>(items_in(given)[0]).siting}, frames.count(), frames.stride()};
  }
};

struct bayer_settings {
  bayer_pattern pattern;
  sensor_levels levels;
};

template <class Format, demosaic Method>
struct bayer_form {
  using view = basic_bayer_view<Format, space, Method>;
  using element = typename Format::element;

  static batch_view<view> read(call& in, const TVMFFIAny& given, const char* name, bool is_batch) {
    const auto settings = unpacked<bayer_settings>(items_in(given)[0]);
    const auto rows = sample_rows::of<element>(in, items_in(given)[1], name, is_batch);
    const int width = narrowed(rows.row_bytes * 8 / Format::bits);
    if (width <= max_side && std::int64_t(Format::elements_in(width) * sizeof(element)) != rows.row_bytes)
      refuse("ValueError", "%s has rows of %td bytes, which hold no whole groups of samples", name,
             std::ptrdiff_t(rows.row_bytes));
    return {{rows.data, {width, rows.height}, rows.pitch, settings.pattern, settings.levels},
            rows.frames.length,
            rows.frames.step_or(0)};
  }
};

}  // namespace gpuimg::python
