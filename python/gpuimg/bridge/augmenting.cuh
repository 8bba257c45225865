// A step of each image's own choice, and mixing each image with another of its batch.
#pragma once

#include <gpuimg/ops/one_of.cuh>

#include "values.cuh"

namespace gpuimg::python {

/// Copies at once the bytes of which a recipe's arrays are all parts.
inline void read_draws(call& in, int index) {
  const auto& bytes = cell_of<DLTensor>(in[index]);
  in.readable_once(first_byte_of(bytes), std::size_t(bytes.shape[0]));
}

inline status check_choice(double choice, int count) {
  if (choice >= 0 && choice < count) return {};
  return failure(status_code::bad_value, "it is %g, but there are %d steps, counted from 0", choice, count);
}

/// An option that sees a mask if `IsMask`, which a stand-in does not show.
template <bool IsMask, class Make>
struct option_of {
  Make make;

  template <class Image>
  auto operator()(const Image& image) const {
    if constexpr (IsMask) {
      return make(as_mask(image));
    } else {
      return make(image);
    }
  }
};

/// `one_of` for functions of an image. It gives a mask if they all do.
template <class Choice, class... Make>
auto choosing(per_image<Choice> choices, Make... make) {
  return adaptor{[=]<class Source>(Source source) {
    auto made = source | views::one_of(choices, adaptor{option_of<is_mask<Source>, Make>{make}}...);
    using stand_in_type = decltype(stand_in_for(source));
    if constexpr ((is_mask<std::invoke_result_t<option_of<is_mask<Source>, Make>, stand_in_type>> && ...)) {
      return as_mask(made);
    } else {
      return made;
    }
  }};
}

/// Each image of a batch in the place of the one that is `shift` later, and the last in those of the first.
template <class Batch>
struct rolled_batch : Batch {
  int shift;

  GPUIMG_HOST_DEVICE auto operator[](int index) const {
    return Batch::operator[](index < shift ? index + this->count() - shift : index - shift);
  }
};

template <class Image>
auto rolled(const Image& image, int shift) {
  static_assert(image_batch<Image> && !size_varies<held_t<Image>>,
                "gpuimg: MixUp and CutMix need a batch of one size; crop or resize before them");
  return rolled_batch<Image>{image, shift};
}

}  // namespace gpuimg::python

template <class Batch>
struct gpuimg::detail::batch_traits<gpuimg::python::rolled_batch<Batch>> : batch_traits<Batch> {};
