// The tuning was chosen on a GPU with 132 multiprocessors. Its plans must also be sensible for one with 8 or 40.
#include "support/testing.cuh"

namespace {

constexpr gi::extent usual_sizes[] = {{224, 224}, {500, 375}, {640, 480}, {1920, 1080}, {3840, 2160}, {7680, 4320}};
constexpr gi::detail::chip h100{132, 2048, 228 * 1024, gi::detail::sm90_policy};
// An Orin Nano and a T4.
constexpr gi::detail::chip small_chips[] = {{8, 1536, 164 * 1024, gi::detail::sm80_policy},
                                            {40, 1024, 64 * 1024, gi::detail::sm75_policy}};

double tile_count(gi::extent size, gi::extent tile) {
  return std::ceil(double(size.width) / tile.width) * std::ceil(double(size.height) / tile.height);
}

}  // namespace

TEST_CASE("Tiles that are made small to fill a large GPU at most double what a wide filter reads") {
  for (const gi::extent from : usual_sizes) {
    for (const double ratio : {0.5, 1.1, 1.5, 2.0, 3.0, 6.0, 17.0}) {
      const gi::extent to{int(from.width / ratio), int(from.height / ratio)};
      if (to.height < 224) continue;
      const auto chain = gi::host_view<const uchar3>(nullptr, from) | gi::views::resize(to, gi::filter::pillow_lanczos);
      const auto quads_read = [&](int images) {
        using engine =
            gi::detail::wide_resample_engine<std::remove_const_t<decltype(chain)>, gi::host_view<uchar3>, false>;
        const auto plan = engine::make_plan(chain, images, h100);
        return tile_count(to, plan.tile()) * plan.across.segment * plan.down.segment;
      };
      CAPTURE(from.width, ratio);
      REQUIRE(quads_read(1) <= 2 * quads_read(1000));  // A large batch fills any GPU, and gets the largest tiles.
    }
  }
}

TEST_CASE("A wide filter's tiles keep a small GPU busy, and read the source at most twice") {
  for (const auto& chip : small_chips) {
    for (const gi::extent from : usual_sizes) {
      const gi::extent to{from.width / 3, from.height / 3};
      auto chain = gi::host_view<const uchar3>(nullptr, from) | gi::views::resize(to, gi::filter::pillow_bicubic);
      using engine = gi::detail::wide_resample_engine<decltype(chain), gi::host_view<uchar3>, false>;
      const auto plan = engine::make_plan(chain, 1, chip);
      const gi::extent tile = plan.tile();
      CAPTURE(chip.multiprocessors, from.width, tile.width, tile.height);
      REQUIRE(tile_count(to, tile) >= 0.5 * chip.multiprocessors);
      REQUIRE((tile.width + 3) * (tile.height + 3) <= 2 * tile.width * tile.height);  // A window is four ratios long.
    }
  }
}

TEST_CASE("A fused chain's tiles fit a small GPU, keep it busy, and are not mostly halo") {
  using namespace gi::detail;
  for (const auto& chip : small_chips) {
    for (const gi::extent size : usual_sizes) {
      const auto source =
          gi::host_view<const uchar3>(nullptr, size) | gi::views::gaussian_blur({5, 5}) | gi::views::dilate({3, 3});
      auto chain = with_shared_stages<any_chooser>(source, 1);
      job<fused_engine<decltype(chain), gi::host_view<uchar3>, any_chooser>, decltype(chain)> work{
          chain, {any_chooser::choose<gi::host_view<uchar3>>(chain, 1)}};
      CAPTURE(chip.multiprocessors, size.width);
      REQUIRE(plan_fusion(work, 1, chip));
      const gi::extent tile = work.plan.tile();
      CAPTURE(tile.width, tile.height);
      REQUIRE(work.plan.storage_bytes + tuning::reserved_bytes <= chip.shared_bytes);
      REQUIRE(3 * tile_count(size, tile) >= 2 * chip.multiprocessors);
      REQUIRE((tile.width + 2) * (tile.height + 2) <= 1.5 * tile.width * tile.height);
    }
  }
}
