#include "support/batches.cuh"

namespace {

namespace views = gi::views;

/// `call(sources, destinations, workspace)`, where the destinations have `Out` pixels and are `extra` wider and taller.
template <class Out, class Call>
void require_linear_scratch(Call call, int extra = 0) {
  const auto bytes_for = [&](gi::extent size, int count) {
    const gi::host_image<std::uint8_t> in({size.width, size.height * count});
    gi::host_image<Out> out({size.width + extra, (size.height + extra) * count});
    return double(gi::scratch_bytes([&](gi::workspace& work) {
      return call(stacked(in.view(), size.height), stacked(out.view(), size.height + extra), work);
    }));
  };
  const double usual = bytes_for({1920, 1080}, 1);
  REQUIRE(usual > 0);
  CHECK(bytes_for({19200, 1080}, 1) <= 10.5 * usual);
  CHECK(bytes_for({1920, 10800}, 1) <= 10.5 * usual);
  CHECK(bytes_for({1920, 1080}, 10) <= 10.5 * usual);
}

}  // namespace

TEST_CASE("Ten times the width, the height or the images takes at most about ten times the scratch") {
  require_linear_scratch<std::uint8_t>([](auto in, auto out, gi::workspace& work) {
    return gi::copy(in | views::box_blur({501, 501}) | views::clahe(2, {8, 8}), out, work);
  });
  require_linear_scratch<int>([](auto in, auto out, gi::workspace& work) {
    int counts[10];
    return gi::label(in, out, {counts}, gi::neighbours::eight, 9, work);
  });
  require_linear_scratch<std::uint8_t>(
      [](auto in, auto out, gi::workspace& work) { return gi::canny(in, out, 50, 150, work); });
  require_linear_scratch<float>(
      [](auto in, auto out, gi::workspace& work) { return gi::distance_transform(in, out, work); });
  require_linear_scratch<unsigned>([](auto in, auto out, gi::workspace& work) { return gi::integral(in, out, work); },
                                   1);
  require_linear_scratch<double>([](auto in, auto out, gi::workspace& work) {
    return gi::mean_deviation(in, reinterpret_cast<gi::moments*>(out[0].data()), work);
  });
}
