// A costly curve over 8-bit values has only 256 results. A block works those out once, into shared memory.
#pragma once

#include <gpuimg/detail/step/per_pixel.cuh>
#include <gpuimg/detail/step/stages.cuh>

namespace gpuimg::detail {

/// `Curve`, looked up. That is an operation with `level(byte)`, and `apply(pixel, level)` which makes a pixel with any
/// such function. `Place` tells the curves of one chain apart, so that each has a table of its own.
template <class Curve, std::uint64_t Place>
struct tabled_curve {
  using entry = decltype(std::declval<Curve>().level(std::uint8_t{}));

  Curve curve;

  template <class P>
  GPUIMG_DETAIL_INLINE auto operator()(const P& value) const {
    return curve.apply(value, [](std::uint8_t byte) { return table()[byte]; });
  }

  GPUIMG_DETAIL_INLINE void fill(int thread, int threads) const {
    GPUIMG_DETAIL_NO_UNROLL
    for (int byte = thread; byte < 256; byte += threads) table()[byte] = curve.level(std::uint8_t(byte));
  }

  status check() const { return curve.check(); }

 private:
  GPUIMG_DETAIL_INLINE static entry* table() {
#ifdef __CUDA_ARCH__
    __shared__ entry entries[256];
#else
    static thread_local entry entries[256];
#endif
    return entries;
  }
};

/// Whether an operation is such a curve.
template <class Operation>
inline constexpr bool is_byte_curve = false;

template <class Image>
inline constexpr int own_table_bytes = 0;
template <class Source, class Curve, std::uint64_t Place>
inline constexpr int own_table_bytes<mapped<Source, tabled_curve<Curve, Place>>> =
    256 * sizeof(typename tabled_curve<Curve, Place>::entry);

template <class Image, class... Input>
GPUIMG_HOST_DEVICE constexpr int add_table_bytes(type_list<Input...>) {
  return (own_table_bytes<Image> + ... + add_table_bytes<Input>(inputs_of<Input>{}));
}

/// How much shared memory the tables of a chain take.
template <class Image>
inline constexpr int table_bytes = add_table_bytes<Image>(inputs_of<Image>{});

template <class Image>
concept byte_curve_step = instance_of<Image, mapped> && is_byte_curve<decltype(Image::operation)>;

template <class Image, class... Input>
constexpr bool has_byte_curve(type_list<Input...>) {
  return byte_curve_step<Image> || (!user_step<Image> && (has_byte_curve<Input>(inputs_of<Input>{}) || ...));
}

template <std::uint64_t Place, class Image>
auto with_all_tables(const Image& image) {
  if constexpr (byte_curve_step<Image>) {
    return mapped{with_all_tables<3 * Place + 1>(image.source),
                  tabled_curve<decltype(image.operation), Place>{image.operation}};
  } else if constexpr (has_byte_curve<Image>(inputs_of<Image>{})) {
    return with_each_input(image, []<int Position>(const auto& input, std::integral_constant<int, Position>) {
      return with_all_tables<3 * Place + 1 + Position>(input);
    });
  } else {
    return image;
  }
}

/// The chain with its curves looked up, if every engine has room for their tables. Only a kernel or a host loop that
/// has called `fill_tables` may read it.
template <int Room, class Image>
auto with_tables(const Image& image) {
  if constexpr (table_bytes<decltype(with_all_tables<0>(image))> <= Room) {
    return with_all_tables<0>(image);
  } else {
    return image;
  }
}

/// One thread's share.
template <class Image>
GPUIMG_DETAIL_INLINE void fill_tables([[maybe_unused]] const Image& image, [[maybe_unused]] int thread,
                                      [[maybe_unused]] int threads) {
  if constexpr (own_table_bytes<Image> > 0) image.operation.fill(thread, threads);
  if constexpr (table_bytes<Image> > 0)
    each_input(image, [&](const auto& input, int) { fill_tables(input, thread, threads); });
}

}  // namespace gpuimg::detail
