// The forms of video frames and of raw ones. Python passes a frame as a list: its settings, and then its arrays.
#pragma once

#include <gpuimg/memory/bayer_view.cuh>
#include <gpuimg/memory/interpolated_chroma.cuh>

#include "images.cuh"

namespace gpuimg::python {

/// An array as rows of bytes, however their samples are shaped.
struct sample_rows {
  unsigned char* data = nullptr;
  int frames = 1;
  std::size_t stride = 0;  ///< From one frame to the next.
  int height = 0;
  std::size_t pitch = 0;
  std::int64_t row_bytes = 0;

  template <class Sample>
  static sample_rows of(call& in, const TVMFFIAny& given, const char* name, bool is_batch) {
    const DLTensor& tensor = in.tensor(given, name);
    require_dtype<Sample>(tensor, name);
    strided_array array = as_batch(tensor, name, is_batch);
    if (settle_strides(array, {1, 3}, narrowed(array.shape[3]), false))
      refuse("ValueError", "%s has rows whose samples do not follow each other in memory", name);
    const auto bytes = [&](std::int64_t samples) { return samples * std::int64_t{sizeof(Sample)}; };
    return {first_byte_of(tensor),
            narrowed(array.shape[0]),
            std::size_t(bytes(array.strides[0])),
            narrowed(array.shape[1]),
            std::size_t(bytes(array.strides[1])),
            bytes(array.shape[2] * array.shape[3])};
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
    const yuv_space colours = made_from<yuv_settings, 2>(bytes_in(items[0])).colours;
    const int count = int(items.size()) - 1;
    if (count != 1 && count != Layout::planes)
      refuse("ValueError", "%s has %d arrays, but its layout takes 1 or %d", name, count, Layout::planes);
    sample_rows planes[Layout::planes];
    for (int p = 0; p < count; ++p) {
      planes[p] = sample_rows::of<sample>(in, items[p + 1], name, is_batch);
      if (planes[p].frames != planes[0].frames || planes[p].stride != planes[0].stride)
        refuse("ValueError", "%s has planes whose frames are not equally far apart; give a list of frames", name);
    }
    const view first = count == Layout::planes ? from_planes(planes, colours, name) : stacked(planes[0], colours, name);
    return {first, planes[0].frames, planes[0].stride};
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
    return {
        {frames[0], made_from<yuv_settings, 2>(bytes_in(items_in(given)[0])).siting}, frames.count(), frames.stride()};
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
    const auto settings = made_from<bayer_settings, 6>(bytes_in(items_in(given)[0]));
    const auto rows = sample_rows::of<element>(in, items_in(given)[1], name, is_batch);
    const int width = narrowed(rows.row_bytes * 8 / Format::bits);
    if (width <= max_side && std::int64_t(Format::elements_in(width) * sizeof(element)) != rows.row_bytes)
      refuse("ValueError", "%s has rows of %td bytes, which hold no whole groups of samples", name,
             std::ptrdiff_t(rows.row_bytes));
    return {{rows.data, {width, rows.height}, rows.pitch, settings.pattern, settings.levels}, rows.frames, rows.stride};
  }
};

}  // namespace gpuimg::python
