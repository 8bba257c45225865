// Cutting a list into groups of neighbours that are about one size.
//
// A pass gives every image the blocks and the scratch of the largest. Group by group, both follow the pixels.
#pragma once

#include <gpuimg/detail/step/batch.cuh>

namespace gpuimg::detail {

struct image_group {
  extent size;  ///< The longest sides among its images.
  int images;
  int first;
};

/// Calls `visit(group)` for groups that hold all `count` images in order. The host must be able to tell their sizes.
template <class Image, class Visit>
void each_group(Image image, int count, Visit visit) {
  // A group is padded to its largest sides. That may double its pixels, and add this many, which cost about a launch.
  constexpr double slack = 1 << 19;
  image_group group{};
  double pixels = 0;
  for (int index = 0; index < count; ++index) {
    select_image(image, selection::to_check(index));
    const extent own = image.size();
    extent larger{max_of(group.size.width, own.width), max_of(group.size.height, own.height)};
    pixels += double(own.width) * own.height;
    if (double(larger.width) * larger.height * (group.images + 1) > 2 * pixels + slack) {
      visit(group);
      group = {{}, 0, index};
      larger = own;
      pixels = double(own.width) * own.height;
    }
    group = {larger, group.images + 1, group.first};
  }
  visit(group);
}

/// The images of a group, as a batch of their own.
template <readable_image Source>
struct grouped {
  static constexpr step_traits traits{
      .reads = reading::per_pixel, .updates = updating::picks_image, .sizes_differ = true};

  Source source;
  image_group group;

  GPUIMG_HOST_DEVICE int count() const { return group.images; }
  int source_count() const { return group.first + group.images; }

  GPUIMG_DETAIL_INLINE void update(selection which) {
    which.index += group.first;
    select_image(source, which);
  }

  static status check() { return {}; }
  GPUIMG_HOST_DEVICE extent size() const { return source.size(); }
  GPUIMG_DETAIL_INLINE pixel_t<Source> operator()(int x, int y) const { return source(x, y); }

  template <class Run>
  GPUIMG_DETAIL_INLINE static Run finish(const Run& run, int, int) {
    return run;
  }
};

}  // namespace gpuimg::detail
