// Everything that `copy` checks before it writes.
#pragma once

#include <gpuimg/engine/step.cuh>
#include <gpuimg/memory/overlap.cuh>

namespace gpuimg::detail {

/// What messages call a step's inputs. A step may name them; otherwise `source` keeps the name it was given.
template <class Image>
constexpr const char* source_name(const char* inherited) {
  if constexpr (requires { Image::source_name; }) {
    return Image::source_name;
  } else {
    return inherited;
  }
}

template <class Image>
constexpr const char* second_name() {
  if constexpr (requires { Image::second_name; }) {
    return Image::second_name;
  } else {
    return "second source";
  }
}

template <memory_view View>
status check_memory(const View& view, const char* name) {
  if (status result = layout_of(plane_of(view, 0)).check(name); !result) return result;
  if constexpr (requires { view.planes; }) {
    for (const auto& plane : view.planes) {
      if (status result = layout_of(plane).check(name); !result) return result;
      if (plane.size() == view.size()) continue;
      return failure(status_code::size_mismatch, "%s plane %td is %dx%d, but plane 0 is %dx%d", name,
                     &plane - view.planes, plane.size().width, plane.size().height, view.size().width,
                     view.size().height);
    }
  } else if constexpr (planar_memory<View>) {
    if (view.plane_stride() % alignof(element_t<View>) != 0) {
      return failure(status_code::misaligned,
                     "%s plane stride %zu is not a multiple of %zu, the channel type's alignment", name,
                     view.plane_stride(), alignof(element_t<View>));
    }
  }
  return {};
}

/// Reports the first bad step of a chain. An empty image is bad only if `needs_pixels`.
template <class Image>
status check_chain(const Image& image, const char* name, bool needs_pixels) {
  if constexpr (has_source<Image>) {
    if (status result = check_chain(image.source, source_name<Image>(name), needs_pixels); !result) return result;
  }
  if constexpr (has_second<Image>) {
    if (status result = check_chain(image.second, second_name<Image>(), needs_pixels); !result) return result;
  }
  if constexpr (has_table<Image>) {
    if (status result = check_chain(image.table, "table", needs_pixels); !result) return result;
  }
  if constexpr (memory_view<Image>) {
    if (status result = check_memory(image, name); !result) return result;
  }
  if constexpr (is_texture<Image>) {
    if (status result = texture_access::check(image, name); !result) return result;
  }
  if (status result = check_parameters(image); !result) return result;
  const extent size = image.size();
  if (status result = check_size(name, size); !result) return result;
  if (needs_pixels && is_empty(size)) {
    return failure(status_code::bad_size, "%s is empty (%dx%d), but the destination is not", name, size.width,
                   size.height);
  }
  return {};
}

/// Refuses a destination that shares bytes with what `area` of `image` reads. While `in_order`, each pixel comes
/// from the same place in `area`, so the very same bytes are allowed: that is working in place.
template <class Image>
status check_overlap(const Image& image, const char* name, rect area, bool in_order, const layout& destination) {
  if constexpr (memory_view<Image>) {
    const rect inside = intersection(area, whole(image.size()));
    for (int p = 0; p < plane_count<Image> && !is_empty(size_of(inside)); ++p) {
      const layout read = layout_of(plane_of(image, p).subview(inside));
      const std::uintptr_t origin = read.address - std::size_t(inside.y - area.y) * read.pitch -
                                    std::size_t(inside.x - area.x) * read.pixel_bytes;
      const bool in_place = in_order && origin == destination.address && read.pixel_bytes == destination.pixel_bytes &&
                            (read.pitch == destination.pitch || area.height == 1);
      if (!in_place && share_bytes(read, destination)) {
        return failure(status_code::overlap,
                       "destination at 0x%zx overlaps %s at 0x%zx; only per-pixel steps work in place",
                       std::size_t(destination.address), name, std::size_t(read.address));
      }
    }
  }
  if constexpr (has_second<Image>) {
    const rect read = run_step<Image> ? area : whole(image.second.size());
    if (status result =
            check_overlap(image.second, second_name<Image>(), read, in_order && run_step<Image>, destination);
        !result)
      return result;
  }
  if constexpr (has_table<Image>) {
    if (status result = check_overlap(image.table, "table", whole(image.table.size()), false, destination); !result)
      return result;
  }
  if constexpr (is_texture<Image>) {
    return check_overlap(texture_access::memory(image), name, area, in_order, destination);
  } else if constexpr (run_step<Image>) {
    return check_overlap(image.source, source_name<Image>(name), image.footprint(area),
                         in_order && Image::reads == reading::in_order, destination);
  } else if constexpr (has_source<Image>) {
    return check_overlap(image.source, source_name<Image>(name), whole(image.source.size()), false, destination);
  } else {
    return {};
  }
}

template <class Source, memory_view Destination>
status check_copy(const Source& source, const Destination& destination) {
  if (status result = check_memory(destination, "destination"); !result) return result;
  const extent size = destination.size();
  if (status result = check_chain(source, "source", !is_empty(size)); !result || is_empty(size)) return result;
  if (source.size() != size) {
    return failure(status_code::size_mismatch, "destination is %dx%d, but what is to be written to it is %dx%d",
                   size.width, size.height, source.size().width, source.size().height);
  }
  for (int p = 0; p < plane_count<Destination>; ++p) {
    const layout plane = layout_of(plane_of(destination, p));
    for (int earlier = 0; earlier < p; ++earlier) {
      if (!share_bytes(layout_of(plane_of(destination, earlier)), plane)) continue;
      if constexpr (requires { destination.plane_stride(); }) {
        return failure(status_code::overlap, "destination plane stride %zu makes its planes overlap; give it in bytes",
                       destination.plane_stride());
      } else {
        return failure(status_code::overlap, "destination planes %d and %d overlap", earlier, p);
      }
    }
    if (status result = check_overlap(source, "source", whole(size), true, plane); !result) return result;
  }
  return {};
}

}  // namespace gpuimg::detail
