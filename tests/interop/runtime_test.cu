// The operations on run-time formats are tested through the C interface, which compiles them once.
#include <climits>
#include <gpuimg/interop/runtime.cuh>

#include "support/testing.cuh"

namespace runtime = gi::runtime;
namespace {

using code = gi::status_code;

}  // namespace

TEST_CASE("A format's name is read in any letter case, and a wrong one gets the list") {
  runtime::format format{};
  for (int index = 0; index <= int(runtime::format::i010); ++index) {
    runtime::parse(runtime::name_of(runtime::format(index)), format).check();
    REQUIRE(int(format) == index);
  }
  runtime::parse("BGRA32f", format).check();
  for (const char* name : {"", "rgb", "rgb88"})
    require_refusal(runtime::parse(name, format), code::bad_format, {"gray8 gray32f", "uyvy p010"});
  REQUIRE(format == runtime::format::bgra32f);
}

TEST_CASE("Visit hands over the typed view, and lists what it was compiled for") {
  gi::bgr8 pixels[4] = {};
  const runtime::host_view any{pixels, {1, 2}, runtime::format::bgr8, 6};
  runtime::visit(any, []<class P>(gi::host_view<P> view) {
    if constexpr (std::is_same_v<P, gi::bgr8>) view(0, 1).r = 9;
  }).check();
  REQUIRE(pixels[2].r == 9);
  require_refusal(runtime::visit<float, gi::nv12>(any, [](auto) {}), code::bad_format,
                  {"\"bgr8\"", "one of: gray32f nv12"});
  require_refusal(runtime::visit<gi::bgr8>(any, [](auto view) { return gi::check(view.subview({0, 0, 2, 2})); }),
                  code::out_of_bounds, {"subview"});
}

TEST_CASE("A rectangle is made from its edges, and one too wide for an int is refused") {
  REQUIRE(gi::rect::from_edges(3, 4, 10, 20) == gi::rect{3, 4, 7, 16});
  gi::host_image<float> image({4, 4});
  require_refusal(gi::check(image.subview(gi::rect::from_edges(INT_MAX, 0, INT_MIN, 1))), code::out_of_bounds,
                  {"subview"});
}
