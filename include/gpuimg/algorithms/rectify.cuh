// From contours of four points to the matrices that `warp` takes.
#pragma once

#include <gpuimg/algorithms/each_contour.cuh>
#include <gpuimg/core/matrix.cuh>

namespace gpuimg {
namespace detail {

template <memory_space Space>
struct rectify_pass : pass_defaults {
  static constexpr const char* name = "rectify";
  static constexpr int threads = 64;

  basic_contour_table<Space> tables;
  extent size;
  image_arrays<homography> matrices;

  GPUIMG_HOST_DEVICE static extent tile() { return {threads, 1}; }

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage&, no_source, int image, rect tile) const {
    const auto table = tables.of_image(image);
    block.warp_phase([&](unsigned thread) {
      const int number = tile.x + int(thread);
      if (number >= table.capacity) return;
      const contour outline = number < table.size() ? table[number] : contour{};
      const auto at = [&](int index) { return outline.count == 4 ? point_of(outline, index & 3) : point{}; };
      int first = 0;
      for (int index = 1; index < 4; ++index)
        first = at(index).x + at(index).y < at(first).x + at(first).y ? index : first;
      const int step = displacement::between(at(0), at(2)).cross(displacement::between(at(1), at(3))) > 0 ? 1 : 3;
      const point from[] = {at(first), at(first + step), at(first + 2), at(first + 3 * step)};
      const point to[] = {{0, 0}, {size.width - 1, 0}, {size.width - 1, size.height - 1}, {0, size.height - 1}};
      homography& own = matrices[image][number] = homography::from_points(from, to);
      // The GPU's arithmetic and the host's give NaNs of different bits.
      if (all_finite(own)) return;
      for (int i = 0; i < 9; ++i) own.rows[i / 3][i % 3] = not_a_number();
    });
  }
};

}  // namespace detail

/// For each contour of four points, the homography that takes those to the corner pixels of an image of `size`. The
/// point with the least x + y goes to the top left, and nothing is mirrored. It writes `capacity` matrices for each
/// image, and NaN for any other contour, so that `warp` leaves that slot empty. Refuses a side under 2.
template <memory_space Space>
status rectifying_homographies(const basic_contour_table<Space>& table, extent size, homography* matrices,
                               detail::needed_workspace work) {
  if (size.width < 2 || size.height < 2)
    return detail::failure(status_code::bad_size, "size is %dx%d; each side must be at least 2", size.width,
                           size.height);
  const detail::rectify_pass<Space> pass{{}, table, size, {matrices, std::size_t(table.capacity)}};
  return detail::run_on_contours(
      *work, table, [&](auto& all) { all.run(pass, {table.capacity, 1}); },
      detail::result_array("matrices", matrices, pass.matrices.count));
}

}  // namespace gpuimg
