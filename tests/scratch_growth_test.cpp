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

TEST_CASE("The scratch for a list follows its pixels, and not its largest image") {
  const auto require_modest = []<class Out>(Out, auto call) {
    gi::host_image<std::uint8_t> in({3840, 2300});
    gi::host_image<Out> out(in.size());
    const auto bytes_for = [&](int little_ones) {
      std::vector<gi::rect> areas{{0, 0, 3840, 2160}};
      for (int i = 0; i < little_ones; ++i) areas.push_back({i % 100 * 38, 2160 + i / 100 * 64, 38, 64});
      const auto sources = listed(in.view(), areas);
      const auto destinations = listed(out.view(), areas);
      return double(gi::scratch_bytes([&](gi::workspace& work) { return call(sources, destinations, work); }));
    };
    REQUIRE(bytes_for(0) > 0);
    CHECK(bytes_for(200) <= 2.2 * bytes_for(0));  // A group may waste as much as it uses.
  };
  int counts[201];
  require_modest(
      0, [&](auto& from, auto& to, auto& work) { return gi::label(from, to, {counts}, gi::neighbours::eight, work); });
  require_modest(0.0F, [](auto& from, auto& to, auto& work) { return gi::distance_transform(from, to, work); });
  require_modest(std::uint8_t{}, [](auto& from, auto& to, auto& work) { return gi::canny(from, to, 50, 150, work); });
  require_modest(std::uint8_t{}, [](auto& from, auto& to, auto& work) {
    return gi::box_blur(from, to, {301, 301}, gi::border::replicate, work);
  });
}

TEST_CASE("Tables for 16 bits take a few times the bytes of small images") {
  gi::host_image<std::uint16_t> all({64, 64 * 256});
  const auto batch = stacked(all.view(), 64);
  CHECK(gi::scratch_bytes(batch | views::clahe(2, {8, 8}), batch) <= 6 * all.pitch() * all.size().height);
  CHECK(gi::scratch_bytes(batch | views::equalize(), batch) <= 6 * all.pitch() * all.size().height);
}
