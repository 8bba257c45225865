// In a generic lambda inside another, g++ 12 silently gives `decltype(std::declval<T>().member)` the type that it had
// for the first `T`. The library's aliases must avoid that spelling, so CI compiles this file with g++ 12.
#include <gpuimg/gpuimg.cuh>

namespace gi = gpuimg;

template <class P>
void check_measured_type() {
  using measured = gi::detail::measured_t<gi::host_view<const P>>;
  [](auto) { [](auto) { static_assert(std::is_same_v<std::add_pointer_t<measured>, P*>); }(0); }(0);
}

template void check_measured_type<std::uint8_t>();
template void check_measured_type<std::uint16_t>();

int otsu_levels(gi::host_view<const std::uint8_t> bytes, gi::host_view<const std::uint16_t> words) {
  return gi::otsu_level(bytes) + gi::otsu_level(words);
}
