// An image that lies in memory patch after patch, as vision transformers and tiled models take it.
#pragma once

#include <gpuimg/memory/overlap.cuh>
#include <gpuimg/memory/stored.cuh>

namespace gpuimg {

/// How an image is cut, and how a patch's values are ordered. Patches follow each other in row order, with no gaps.
struct patch_layout {
  extent patch;
  bool channels_first = true;  ///< Whether a patch is a plane for each channel, or whole pixels.
  int merge = 1;               ///< Squares of so many patches a side stay together, as in Qwen2-VL.
  /// How often each plane, or each patch of whole pixels, is stored. Qwen2-VL takes a photograph as two equal frames.
  int repeats = 1;
};

/// A tensor of patches that stands for an image of `size`. Its sides must be multiples of a square of patches.
template <class P, memory_space Space>
class basic_patch_view {
  using channel = detail::channel_t<P>;
  static constexpr int channel_count = detail::channel_count<P>;

 public:
  static constexpr memory_space space = Space;

  basic_patch_view() = default;
  GPUIMG_HOST_DEVICE basic_patch_view(channel* data, extent size, patch_layout layout)
      : data_(data), size_(size), layout_(layout) {}

  GPUIMG_HOST_DEVICE channel* data() const { return data_; }
  GPUIMG_HOST_DEVICE extent size() const { return size_; }
  /// How many values the tensor has.
  GPUIMG_HOST_DEVICE std::size_t value_count() const {
    return std::size_t(size_.width) * std::size_t(size_.height) * channel_count * std::size_t(layout_.repeats);
  }

  /// The pixel at (x, y), unchecked.
  GPUIMG_DETAIL_INLINE detail::unwritable<P> operator()(int x, int y) const {
    const channel* const first = data_ + row_offset(y) + column_offset(x);
    return detail::make_pixel<P>([&](int c) { return first[c * channel_step()]; });
  }
  GPUIMG_DETAIL_WHOLE_PLACES_ONLY;

  /// Writes the pixel at (x, y), unchecked.
  template <std::integral X, std::integral Y>
  GPUIMG_DETAIL_INLINE void store(X x, Y y, const P& value) const {
    store_at(data_ + row_offset(int(y)) + column_offset(int(x)), value);
  }

 private:
  friend struct detail::stored<basic_patch_view>;

  GPUIMG_DETAIL_INLINE int patch_pixels() const { return layout_.patch.width * layout_.patch.height; }
  GPUIMG_DETAIL_INLINE int channel_step() const {
    return layout_.channels_first ? patch_pixels() * layout_.repeats : 1;
  }
  GPUIMG_DETAIL_INLINE int pixel_step() const { return layout_.channels_first ? 1 : channel_count; }

  /// The offset along one axis: so many squares of patches, then patches within a square, then pixels within a patch.
  GPUIMG_DETAIL_INLINE std::size_t offset(int at, int side, int square_step, int patch_step, int step) const {
    const auto patch = int(detail::small_quotient(detail::word(at), detail::word(side)));
    const auto square = int(detail::small_quotient(detail::word(patch), detail::word(layout_.merge)));
    const int patches = square * square_step + (patch - square * layout_.merge) * patch_step;
    return detail::multiply_add_wide(patches, patch_pixels() * channel_count * layout_.repeats,
                                     detail::word((at - patch * side) * step));
  }
  GPUIMG_DETAIL_INLINE std::size_t column_offset(int x) const {
    return offset(x, layout_.patch.width, layout_.merge * layout_.merge, 1, pixel_step());
  }
  GPUIMG_DETAIL_INLINE std::size_t row_offset(int y) const {
    const auto across = int(detail::small_quotient(detail::word(size_.width), detail::word(layout_.patch.width)));
    return offset(y, layout_.patch.height, across * layout_.merge, layout_.merge, layout_.patch.width * pixel_step());
  }

  GPUIMG_DETAIL_INLINE void store_at(channel* first, const P& value) const {
    GPUIMG_DETAIL_NO_UNROLL
    for (int repeat = 0; repeat < layout_.repeats; ++repeat, first += patch_pixels() * pixel_step()) {
      GPUIMG_DETAIL_UNROLL
      for (int c = 0; c < channel_count; ++c) first[c * channel_step()] = detail::unpack(value)[c];
    }
  }

  channel* data_ = nullptr;
  extent size_{};
  patch_layout layout_{{1, 1}};
};

template <class P>
using patch_view = basic_patch_view<P, memory_space::device>;

template <class P>
using host_patch_view = basic_patch_view<P, memory_space::host>;

namespace detail {

template <class View>
concept patched_memory = is_view<View, basic_patch_view>;

template <patched_memory View>
GPUIMG_DETAIL_INLINE void store_pixel(const View& view, int x, int y, const pixel_t<View>& value) {
  view.store(x, y, value);
}

template <class P, memory_space Space>
struct stored<basic_patch_view<P, Space>> {
  using view = basic_patch_view<P, Space>;
  static constexpr bool always_loads = true;

  static status check(const view& image, const char* name) {
    const auto [patch, channels_first, merge, repeats] = image.layout_;
    if (status result = check_size(name, image.size_); !result) return result;
    if (min_of(patch.width, patch.height) < 1 || max_of(patch.width, patch.height) > 4096 ||
        min_of(merge, repeats) < 1 || max_of(merge, repeats) > 8 ||
        1.0 * patch.width * patch.height * repeats * channel_count<P> >= 0x1p31) {
      return failure(
          status_code::bad_value,
          "%s patches are %dx%d, with merge %d and repeats %d; sides must be from 1 to 4096, and the others to 8", name,
          patch.width, patch.height, merge, repeats);
    }
    const auto [width, height] = image.size_;
    if (width % (patch.width * merge) != 0 || height % (patch.height * merge) != 0) {
      return failure(status_code::bad_size, "%s is %dx%d; its patches need multiples of %dx%d", name, width, height,
                     patch.width * merge, patch.height * merge);
    }
    if (1.0 * width / patch.width * height / patch.height >= 0x1p20)
      return failure(status_code::bad_size, "%s is %dx%d, which is 2^20 patches or more", name, width, height);
    return layout_of(basic_view<channel_t<P>, Space>(image.data_, {int(!is_empty(image.size_)), 1})).check(name);
  }

  template <class Visit>
  static status each_plane(const view& image, Visit visit) {
    layout all = layout_of_array(image.data_, image.value_count() * sizeof(channel_t<P>));
    all.pixel_alignment = alignof(channel_t<P>);
    return visit(all, false);
  }

  template <int N, int Grain>
  GPUIMG_DETAIL_INLINE static bool can_load(const view& image, rect area) {
    return area.y >= 0 && area.y + area.height <= image.size_.height;
  }

  template <int N, int Grain>
  GPUIMG_DETAIL_INLINE static pixel_run<P, N> load(const view& image, int x, int y) {
    return make_run<P, N>([&](int i) { return image(clamp(x + i, 0, image.size_.width - 1), y); });
  }

  GPUIMG_HOST_DEVICE static view moved(view image, std::size_t bytes) {
    image.data_ = detail::moved(image.data_, bytes);
    return image;
  }

  // A sink works out each column's offset only once.
  GPUIMG_DETAIL_INLINE static std::size_t column_offset(const view& image, int x) { return image.column_offset(x); }
  GPUIMG_DETAIL_INLINE static channel_t<P>* row(const view& image, int y) { return image.data_ + image.row_offset(y); }
  GPUIMG_DETAIL_INLINE static void store_at(const view& image, channel_t<P>* first, const P& value) {
    image.store_at(first, value);
  }
};

}  // namespace detail
}  // namespace gpuimg
