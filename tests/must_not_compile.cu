// Mistakes that must stop the compiler with a message that says what to fix. CMake picks one by macro.
#include <gpuimg/gpuimg.cuh>

namespace gi = gpuimg;

struct no_traits {
  float a, b;
};

struct flow {
  float x, y;
};
template <>
struct gpuimg::pixel_traits<flow> : gpuimg::packed_channels<float, 2, gpuimg::channel_order::none> {};

struct takes_a_pointer {
  GPUIMG_HOST_DEVICE uchar3 operator()(const char*) const { return {}; }
};

struct only_on_host {
  uchar3 operator()(uchar3 pixel) const { return pixel; }
};

template <class Image>
struct guided {
  Image source;
  float weights[2];
  Image guide;

  GPUIMG_HOST_DEVICE gi::extent size() const { return source.size(); }
  GPUIMG_HOST_DEVICE uchar3 operator()(int x, int y) const { return guide(x, y).x > 0 ? source(x, y) : uchar3{}; }
};

gi::status mistake([[maybe_unused]] gi::image<uchar3>& colour, [[maybe_unused]] gi::host_image<uchar3>& on_host) {
#if defined(MIXED_SPACES)
  return gi::resize(on_host, colour);
#elif defined(CONST_DESTINATION)
  return gi::resize(colour, gi::image_view<const uchar3>());
#elif defined(MISSING_TRAITS)
  return gi::resize(gi::image_view<no_traits>(), gi::image_view<no_traits>());
#elif defined(WRONG_CHANNELS)
  return gi::resize(colour, gi::image_view<uchar4>());
#elif defined(TEMPORARY_OWNER)
  return gi::copy(gi::image<uchar3>({4, 4}) | gi::views::flip(gi::axis::x), colour);
#elif defined(HOST_FUNCTION)
  return gi::transform(colour, colour, [](uchar3 pixel) { return pixel; });
#elif defined(BATCH_TO_IMAGE)
  return gi::resize(gi::batch_view(colour.view(), 2, 4096), colour);
#elif defined(GENERATED_ON_HOST)
  return gi::generate(colour, [](int, int) { return uchar3{}; });
#elif defined(TRANSFORM_SIGNATURE)
  return gi::transform(colour, colour, takes_a_pointer{});
#elif defined(WINDOW_SIGNATURE)
  return gi::window<3, 3>(colour, colour, takes_a_pointer{});
#elif defined(GENERATE_SIGNATURE)
  return gi::generate(colour, takes_a_pointer{});
#elif defined(UNDECLARED_BATCH)
  const gi::batch_view batch(colour.view(), 2, 4096);
  const auto chain = batch | gi::views::flip(gi::axis::x);
  return gi::copy(guided<std::remove_const_t<decltype(chain)> >{chain, {}, chain}, batch);
#elif defined(ALPHA_OF_BANDS)
  return gi::premultiply(gi::image_view<flow>(), gi::image_view<flow>());
#elif defined(NUMBER_AS_BORDER)
  return gi::pad(colour, colour, {1, 1}, 114);
#elif defined(FILTER_AS_BORDER)
  return gi::pad(colour, colour, {1, 1}, gi::filter::linear);
#elif defined(SURVEY_WITHOUT_WORKSPACE)
  return gi::copy(colour | gi::views::equalize(), colour);
#elif defined(BLUR_BY_PLANES)
  const gi::yuv_view<gi::nv12> frame;
  return gi::copy_planes(frame | gi::views::gaussian_blur({3, 3}), frame, gi::chroma_siting::mpeg);
#elif defined(GREY_OF_HSV)
  return gi::convert(colour | gi::views::rgb_to_hsv(), gi::image_view<unsigned char>());
#elif defined(STREAM_FOR_WORKSPACE)
  return gi::equalize(colour, colour, cudaStreamPerThread);
#elif defined(STREAM_TOO_EARLY)
  return gi::cast(colour, colour, cudaStreamPerThread, 5.0);
#elif defined(WARP_BY_AREA)
  return gi::warp(colour, colour, gi::affine(), gi::filter::area);
#elif defined(PAD_TO_LIST)
  return gi::pad(colour, gi::view_list<gi::image_view<uchar3> >(), {1, 1});
#elif defined(LETTERBOX_TO_CONST_LIST)
  return gi::letterbox(colour, gi::view_list<gi::image_view<const uchar3> >());
#elif defined(REDUCED_ON_HOST)
  gi::reduce(gi::image_view<float>(), 0.0F, [](float a, float b) { return a + b; });
  return {};
#elif defined(HOST_STRUCT)
  return gi::transform(colour, colour, only_on_host{});
#elif defined(WITHOUT_NVCC)
  return gi::fill(colour, 0);
#else
  return {};
#endif
}
