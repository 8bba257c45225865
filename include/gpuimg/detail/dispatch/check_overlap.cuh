// Whether a call would write over what it reads, or over what it writes elsewhere.
#pragma once

#include <gpuimg/detail/step/batch.cuh>
#include <gpuimg/detail/step/per_image.cuh>
#include <gpuimg/memory/overlap.cuh>

namespace gpuimg::detail {

/// Calls `check(input, its name, position)` for each input of a step that is called `name`, until one fails.
template <class Step, class Check>
status check_inputs(const Step& step, const char* name, Check check) {
  constexpr step_traits traits = traits_of_step<Step>;
  status result;
  each_input(step, [&](const auto& input, int position) {
    const char* const given = position < 2 ? traits.names[position] : nullptr;
    const char* const others[] = {name, "second source", "third source", "a later source"};
    if (!result) return;
    // A status is long, so only a failure is copied.
    if (const status own = check(input, given != nullptr ? given : others[min_of(position, 3)], position); !own)
      result = own;
  });
  return result;
}

/// The part of an input that a destination comes from.
struct reach {
  const char* name;
  rect area;
  /// Whether each pixel (x, y) of the destination comes from `origin` + (x, y). The very same bytes are then allowed:
  /// that is working in place.
  bool in_order;
  point origin{};
  int index = -1;  ///< Of the one destination that it is read for, or -1 for all.
  int images = 1;  ///< How many images it is read for.
};

/// Memory that a step reads and that is no image. Such a step lists it in `arrays()`.
struct named_array {
  const char* name;
  layout bytes;
};

/// As an area, all of an image of any size.
inline constexpr rect everywhere{0, 0, max_side, max_side};

inline status overlap_with(const char* name, const layout& read, const layout& written, const char* advice) {
  return failure(status_code::overlap, "destination at 0x%zx overlaps %s at 0x%zx%s", std::size_t(written.address),
                 name, std::size_t(read.address), advice);
}

inline std::uintptr_t address_in(const layout& plane, int x, int y) {
  return plane.address + std::size_t(y) * plane.pitch + std::size_t(x) * plane.pixel_bytes;
}

/// Refuses destinations that share bytes with what is read of one plane of a source.
template <class Destinations>
status check_plane(layout read, bool one_to_one, const reach& from, const Destinations& destinations) {
  const rect inside = one_to_one ? intersection(from.area, whole(read.size)) : whole(read.size);
  // The first pixel that is both read and written. A pad puts the origin before the source, and a crop after it.
  const point anchor{max_of(inside.x, from.origin.x), max_of(inside.y, from.origin.y)};
  const std::uintptr_t anchor_address = address_in(read, anchor.x, anchor.y);
  read.address = address_in(read, inside.x, inside.y);
  read.size = size_of(inside);
  return batch_traits<Destinations>::each_near(destinations, byte_bounds::of(read), [&](const batch_plane& to) {
    const layout& written = to.bytes;
    const bool pixel_for_pixel =
        one_to_one && to.one_to_one && from.in_order && read.pixel_bytes == written.pixel_bytes;
    const bool in_place = pixel_for_pixel && (to.image == from.index || destinations.count() == 1) &&
                          anchor_address == address_in(written, anchor.x - from.origin.x, anchor.y - from.origin.y) &&
                          (read.pitch == written.pitch || inside.height == 1 || written.size.height == 1);
    if (in_place || !share_bytes(read, written)) return status();
    return overlap_with(from.name, read, written, "; only per-pixel steps work in place without a workspace");
  });
}

/// Whether a frame is read at the very pixels that are written. Each chroma sample is then read and written by one
/// tile.
template <class Image, class Destinations>
bool is_frame_in_place([[maybe_unused]] const Image& image, [[maybe_unused]] const reach& from,
                       [[maybe_unused]] const Destinations& destinations) {
  if constexpr (same_frame_layout<Image, image_in<Destinations>>) {
    return from.in_order && (from.index >= 0 ? from.index < destinations.count() : destinations.count() == 1) &&
           place_in_memory(image, from.origin) == place_in_memory(destinations[max_of(from.index, 0)], {});
  } else {
    return false;
  }
}

/// What is read of the input at `position` of a step, where `from` is read of the step.
template <class Step>
reach reach_of([[maybe_unused]] const Step& step, const char* name, [[maybe_unused]] int position, reach from) {
  from.name = name;
  // The host cannot tell the footprint of a step that picks images, or that moves pixels by a value on the device.
  if constexpr (run_step<Step> && !picks_images<Step> && (per_pixel_step<Step> || inputs_of<Step>::count == 1)) {
    // The step stands for the first of a batch, which says nothing of the others' sizes.
    if constexpr (!sizes_vary<Step>) from.area = intersection(from.area, whole(step.size()));
    if (position == 0) {
      const rect origin = footprint_of(step, {from.origin.x, from.origin.y, 1, 1});
      from.origin = {origin.x, origin.y};
      from.area = footprint_of(step, from.area);
      from.in_order = from.in_order && !reads_as<Step, reading::reordered>;
    }
    if (sizes_vary<Step>) from.area = everywhere;
    if (position == 0 || !Step::traits.reads_table) return from;
  }
  return {name, everywhere, false, {}, from.index, from.images};
}

template <class Destinations>
status check_array(const named_array& array, const Destinations& destinations) {
  return batch_traits<Destinations>::each_near(destinations, byte_bounds::of(array.bytes), [&](const batch_plane& to) {
    return share_bytes(array.bytes, to.bytes) ? overlap_with(array.name, array.bytes, to.bytes, "") : status();
  });
}

/// Plain memory that a call writes.
template <>
struct stored<layout> {
  template <class Visit>
  static status each_plane(const layout& bytes, Visit visit) {
    return visit(bytes, false);
  }
};

/// Refuses destinations that share bytes with what is read of `image`.
template <class Image, class Destinations>
status check_reads(const Image& image, const reach& from, const Destinations& destinations) {
  if constexpr (stored_image<Image>) {
    if (is_frame_in_place(image, from, destinations)) return {};
    return stored<Image>::each_plane(
        image, [&](const layout& read, bool one_to_one) { return check_plane(read, one_to_one, from, destinations); });
  } else if constexpr (picks_value<Image>) {
    return check_array({"per_image values", layout_of_array(image.all, sizeof *image.all * unsigned(from.images))},
                       destinations);
  } else if constexpr (instance_of<Image, batched>) {
    if (!batch_traits<decltype(image.batch)>::bounds(image.batch)
             .meets(batch_traits<Destinations>::bounds(destinations)))
      return {};
    reach of_one = from;
    for (int index = 0; index < image.count(); ++index) {
      of_one.index = index;
      if (status result = check_reads(image.batch[index], of_one, destinations); !result) return result;
    }
    return {};
  } else {
    if constexpr (traits_of_step<Image>.reads_arrays) {
      for (const named_array& array : image.arrays().values) {
        if (status result = check_array(array, destinations); !result) return result;
      }
    }
    reach of_step = from;
    if constexpr (picks_images<Image>) of_step.images = image.source_count();
    return check_inputs(image, from.name, [&](const auto& input, const char* name, int position) {
      return check_reads(input, reach_of(image, name, position, of_step), destinations);
    });
  }
}

template <class Source, class Destinations>
status check_overlap(const Source& source, const Destinations& destinations) {
  return check_reads(source, {"source", everywhere, true, {}, -1, destinations.count()}, destinations);
}

/// Refuses plain memory, called `name`, that shares bytes with what is read of `image`.
template <class Image>
status check_not_read(const Image& image, const char* image_name, const char* name, const void* data, std::size_t bytes,
                      int images = 1) {
  if (check_reads(image, {image_name, everywhere, false, {}, -1, images}, single<layout>{layout_of_array(data, bytes)}))
    return {};
  return failure(status_code::overlap, "%s at %p overlaps what is read of %s", name, data, image_name);
}

/// Refuses a destination whose planes share bytes with each other, or with those of another in its batch.
template <class Destinations>
status check_writes(const Destinations& destinations, int index) {
  using view = image_in<Destinations>;
  const view image = destinations[index];
  return each_plane_of(image, index, [&](const batch_plane& own) {
    return batch_traits<Destinations>::each_near(
        destinations, byte_bounds::of(own.bytes), [&](const batch_plane& other) {
          if ((other.image == index && other.plane <= own.plane) || !share_bytes(own.bytes, other.bytes))
            return status();
          if (other.image != index) {
            return failure(status_code::overlap, "destination images %d and %d overlap%s", index, other.image,
                           batch_traits<Destinations>::varies ? "" : "; give the stride in bytes");
          }
          if constexpr (is_view<view, basic_planar_view>) {
            return failure(status_code::overlap,
                           "destination plane stride %zu makes its planes overlap; give it in bytes",
                           image.plane_stride());
          } else {
            return failure(status_code::overlap, "destination planes %d and %d overlap", own.plane, other.plane);
          }
        });
  });
}

}  // namespace gpuimg::detail
