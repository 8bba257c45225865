// Whether a call would write over what it reads, or over what it writes elsewhere.
#pragma once

#include <gpuimg/engine/batch.cuh>
#include <gpuimg/memory/overlap.cuh>

namespace gpuimg::detail {

/// The part of an input that a destination comes from.
struct reach {
  const char* name;
  rect area;
  /// Whether each pixel comes from the same place in `area`. The very same bytes are then allowed: that is working in
  /// place.
  bool in_order;
  int index = -1;  ///< Of the one destination that it is read for, or -1 for all.
};

inline status check_plane(layout read, bool one_to_one, const reach& from, const layout& written, bool same_image) {
  const rect inside = one_to_one ? intersection(from.area, whole(read.size)) : whole(read.size);
  const std::uintptr_t origin =
      read.address + std::size_t(from.area.y) * read.pitch + std::size_t(from.area.x) * read.pixel_bytes;
  read.address += std::size_t(inside.y) * read.pitch + std::size_t(inside.x) * read.pixel_bytes;
  read.size = size_of(inside);
  const bool in_place = one_to_one && same_image && from.in_order && origin == written.address &&
                        read.pixel_bytes == written.pixel_bytes &&
                        (read.pitch == written.pitch || from.area.height == 1);
  if (in_place || !share_bytes(read, written)) return {};
  return failure(status_code::overlap, "destination at 0x%zx overlaps %s at 0x%zx; only per-pixel steps work in place",
                 std::size_t(written.address), from.name, std::size_t(read.address));
}

/// Calls `visit(index, plane, one_to_one)` for the planes of at least those destinations that meet `span`.
template <class Destinations, class Visit>
status each_plane_near(const Destinations& destinations, byte_span span, Visit visit) {
  return batch_traits<Destinations>::each_near(destinations, span, [&](int index) {
    return stored<image_in<Destinations>>::each_plane(
        destinations[index], [&](const layout& plane, bool one_to_one) { return visit(index, plane, one_to_one); });
  });
}

/// What is read of one input of a step, where `from` is read of the step.
template <class Step, class Input>
reach reach_of([[maybe_unused]] const Step& step, const Input& input, const char* name,
               [[maybe_unused]] input_kind kind, const reach& from) {
  // What the first of a batch reads of an input that all share says nothing of larger images.
  if constexpr (run_step<Step> && !picks_images<Step> && (!sizes_vary<Step> || is_batch<Input>)) {
    if (kind == input_kind::source)
      return {name, step.footprint(from.area), from.in_order && Step::reads == reading::in_order, from.index};
    if (kind == input_kind::second) return {name, from.area, from.in_order, from.index};
  }
  return {name, whole(input.size()), false, from.index};
}

/// Refuses destinations that share bytes with what is read of `image`.
template <class Image, class Destinations>
status check_reads(const Image& image, const reach& from, const Destinations& destinations) {
  if constexpr (stored_image<Image>) {
    const byte_span span = span_of(image);
    if (!span.meets(batch_traits<Destinations>::span(destinations))) return {};
    return each_plane_near(destinations, span, [&](int index, const layout& written, bool written_one_to_one) {
      return stored<Image>::each_plane(image, [&](const layout& read, bool one_to_one) {
        return check_plane(read, one_to_one, from, written,
                           written_one_to_one && (index == from.index || destinations.count() == 1));
      });
    });
  } else if constexpr (holds_batch<Image>) {
    if (!batch_traits<decltype(image.batch)>::span(image.batch).meets(batch_traits<Destinations>::span(destinations)))
      return {};
    // `from.area` is the first image's. Where sizes vary, it says no more than whether the images are read whole.
    const bool in_order = from.in_order && (!Image::varies || from.area == whole(image.size()));
    for (int index = 0; index < image.count(); ++index) {
      const auto one = image.batch[index];
      if (status result = check_reads(one, {from.name, Image::varies ? whole(one.size()) : from.area, in_order, index},
                                      destinations);
          !result)
        return result;
    }
    return {};
  } else {
    return each_input(image, from.name, [&](const auto& input, const char* name, input_kind kind) {
      return check_reads(input, reach_of(image, input, name, kind, from), destinations);
    });
  }
}

/// Refuses a destination whose planes share bytes with each other, or with those of another in its batch.
template <class Destinations>
status check_writes(const Destinations& destinations, int index) {
  using view = image_in<Destinations>;
  const view image = destinations[index];
  int own_plane = -1;
  return stored<view>::each_plane(image, [&](const layout& own, bool) {
    ++own_plane;
    int other_plane = 0;
    return each_plane_near(destinations, span_of(image), [&](int other, const layout& plane, bool) {
      const int p = other == index ? other_plane++ : 0;
      if ((other == index && p <= own_plane) || !share_bytes(own, plane)) return status();
      if (other != index) {
        return failure(status_code::overlap, "destination images %d and %d overlap%s", index, other,
                       batch_traits<Destinations>::varies ? "" : "; give the stride in bytes");
      }
      if constexpr (strided_planes<view>) {
        return failure(status_code::overlap, "destination plane stride %zu makes its planes overlap; give it in bytes",
                       image.plane_stride());
      } else {
        return failure(status_code::overlap, "destination planes %d and %d overlap", own_plane, p);
      }
    });
  });
}

}  // namespace gpuimg::detail
