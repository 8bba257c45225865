// Mistakes that must stop the compiler with a message that says what to fix. CMake picks one by macro.
#include <gpuimg/gpuimg.cuh>

namespace gi = gpuimg;

struct no_traits {
  float a, b;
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
#elif defined(WITHOUT_NVCC)
  return gi::fill(colour, 0);
#else
  return {};
#endif
}
