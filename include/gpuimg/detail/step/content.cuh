// What the channels of a chain hold. HSV keeps the pixel type that it was made from, and so do premultiplied colours,
// so later steps must ask the chain.
#pragma once

#include <gpuimg/detail/step/inputs.cuh>

namespace gpuimg::detail {

template <class Image>
constexpr content find_content(type_list<>) {
  return traits_of_step<Image>.stands_in ? traits_of_step<Image>.gives : content::colours;
}

template <class Image, class Source, class... Others>
constexpr content find_content(type_list<Source, Others...>) {
  constexpr step_traits traits = traits_of_step<Image>;
  constexpr content given = find_content<Source>(inputs_of<Source>{});
  constexpr content own = user_step<Image> || traits.calls_user ? content::unknown : traits.gives;
  if constexpr (own == content::unknown) {
    return given == content::premultiplied ? given : content::colours;
  } else if constexpr (own != content::as_source) {
    return own;
  } else if constexpr (given == content::coordinates && pixel<pixel_t<Image>>) {
    return channel_count<pixel_t<Image>> >= 3 ? given : content::colours;
  } else {
    return given;
  }
}

/// It is `colours`, `coordinates` or `premultiplied`. Memory holds what its type says.
template <class Image>
inline constexpr content content_of = find_content<Image>(inputs_of<Image>{});

}  // namespace gpuimg::detail
