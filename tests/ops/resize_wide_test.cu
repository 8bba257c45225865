#include "support/fusion.cuh"
#include "support/resize_reference.cuh"

namespace {

template <class P, class Filter>
void require_pillow(Filter filter, const tap_rule& taps) {
  // premultiply_test.cu has the pixels that are weighed by alpha.
  require_filter<P>(filter.ignoring_alpha(), 10, 0, [&](const numbers& source, gi::extent size) {
    return source.full_scale == 255 ? pillow_bytes(source, size, taps) : filtered(source, size, taps);
  });
}

}  // namespace

TEMPLATE_TEST_CASE("pillow_lanczos is Pillow's, in every 8-bit value", "", MAIN_PIXELS, OWN_PIXELS) {
  require_pillow<TestType>(gi::filter::pillow_lanczos, pillow_lanczos_taps);
}

TEMPLATE_TEST_CASE("Pillow's other filters are Pillow's too", "", uchar3, float) {
  require_pillow<TestType>(gi::filter::pillow_box, pillow_box_taps);
  require_pillow<TestType>(gi::filter::pillow_bilinear, pillow_bilinear_taps);
  require_pillow<TestType>(gi::filter::pillow_bicubic, pillow_bicubic_taps);
}

TEST_CASE("across_first gives Pillow 12's pixels") {
  const auto filter = gi::filter::pillow_bicubic.across_first();
  require_filter<uchar3>(filter, 10, 0, [](const numbers& source, gi::extent size) {
    return pillow_bytes(source, size, pillow_bicubic_taps, true);
  });
}

TEMPLATE_TEST_CASE("area is the mean over the covered area, growing or shrinking", "", std::uint8_t, uchar3, float4,
                   spectrum, rgb565) {
  // Small ratios have 11-bit weights.
  require_filter<TestType>(gi::filter::area, 20, 0.49,
                           [](const numbers& source, gi::extent size) { return filtered(source, size, area_taps); });
}

TEST_CASE("Floats have the same bits where a Pillow filter runs as one of four taps") {
  auto source = noise<float3>({70, 38});
  source.set(9, 9, {NAN, INFINITY, -0.0F});
  // NaN has no fixed bits, so results are compared as whole numbers, where it is 0.
  const auto finite_part = gi::views::cast<int3>(1 << 30);
  for (const gi::extent size : {gi::extent{35, 19}, {47, 38}, {151, 90}}) {
    require_fused_equals_steps(source, gi::views::resize(size, gi::filter::pillow_bilinear) | finite_part);
    require_fused_equals_steps(source,
                               gi::views::resize({2 * size.width, 38}, gi::filter::pillow_bicubic) | finite_part);
  }
}

TEST_CASE("Halving with area rounds a half up, as OpenCV does") {
  const auto source = noise<uchar3>({260, 50});
  require_near(resized(source, {130, 25}, gi::filter::area), [from = numbers(source)](int x, int y, int c) {
    return int(from(2 * x, 2 * y, c) + from(2 * x + 1, 2 * y, c) + from(2 * x, 2 * y + 1, c) +
               from(2 * x + 1, 2 * y + 1, c) + 2) >>
           2;
  });
}

TEST_CASE("A window longer than shared memory on both axes is summed in segments") {
  const only_placings only({{1, 3, 0}});
  const auto source = noise<float4>({110, 400});
  const auto filter = gi::filter::pillow_lanczos.ignoring_alpha();
  const auto chain = gi::host_view<const float4>(nullptr, source.size) | gi::views::resize({2, 3}, filter);
  const auto plan =
      gi::detail::wide_resample_engine<std::remove_const_t<decltype(chain)>, gi::host_view<float4>, true>::make_plan(
          chain, 1);
  REQUIRE((!plan.across.whole && !plan.down.whole));
  require_near(resized(source, {2, 3}, filter), filtered(source, {2, 3}, pillow_lanczos_taps));
}

TEST_CASE("The mean of 70,000 equal values is that value") {
  const only_placings only({{0, 0, 0}});
  REQUIRE(resized(draw({70'000, 1}, [](int, int) { return std::uint8_t{201}; }), {1, 1}, gi::filter::area)(0, 0) ==
          201);
  require_near(
      resized(draw({1, 70'000}, [](int, int) { return float4{0.7F, 0.7F, 0.7F, 0.7F}; }), {1, 1}, gi::filter::area),
      [](int, int, int) { return 0.7; });
}

TEST_CASE("A NaN reaches only the pixels whose window holds it") {
  auto source = draw({30, 30}, [](int, int) { return 1.0F; });
  source.set(13, 13, NAN);
  gi::host_image<float> result({10, 10});
  gi::resize(gi::host_view<const float>(reinterpret_cast<const float*>(source.bytes.data()), source.size), result,
             gi::filter::pillow_box)
      .check();
  REQUIRE(std::count_if(result.data(), result.data() + 100, [](float value) { return std::isnan(value); }) == 1);
}

#ifdef __CUDACC__

TEMPLATE_TEST_CASE("A plan gives the pixels that its filter does", "[.gpu]", uchar4, float) {
  for (const size_pair& sizes : size_pairs(10)) {
    const auto source = noise<TestType>(sizes.from);
    const gi::resize_plan plan(sizes.from, sizes.to, gi::filter::pillow_lanczos);
    run<TestType>(
        sizes.to,
        [&](auto in, auto out) {
          if constexpr (decltype(in)::space == gi::memory_space::device) {
            return gi::resize(in, out, plan);
          } else {
            return gi::resize(in, out, gi::filter::pillow_lanczos);
          }
        },
        source);
  }
}

TEST_CASE("A plan refuses sizes that it was not made for", "[.gpu]") {
  const gi::resize_plan plan({8, 6}, {4, 3}, gi::filter::pillow_lanczos);
  gi::image<float> large({8, 6});
  gi::image<float> small({4, 3});
  gi::image<float> other({5, 3});
  require_refusal(gi::resize(other, small, plan), gi::status_code::size_mismatch, {"plan", "8x6", "5x3"});
  require_refusal(gi::resize(large, other, plan), gi::status_code::size_mismatch, {"4x3", "5x3"});
  REQUIRE_THROWS_AS(gi::resize_plan({0, 6}, {4, 3}, gi::filter::pillow_lanczos), gi::error);
}

#endif

namespace {

/// A source of one row that counts how often it is read.
struct counting_row {
  int width;
  long* reads;

  GPUIMG_HOST_DEVICE gi::extent size() const { return {width, 1}; }
  GPUIMG_HOST_DEVICE std::uint8_t operator()(int, int) const { return ++*reads, 9; }
};

}  // namespace

TEST_CASE("A long row that becomes a long column is not read again for every few rows") {
  const auto reads_for = [](int length, auto filter) {
    long reads = 0;
    gi::host_image<std::uint8_t> column({1, length});
    gi::resize(counting_row{length, &reads}, column, filter).check();
    REQUIRE(std::count(column.data(), column.data() + length, 9) == length);
    return reads;
  };
  REQUIRE(reads_for(10'000, gi::filter::area) < 15 * reads_for(1000, gi::filter::area));
  REQUIRE(reads_for(10'000, gi::filter::pillow_bilinear) < 15 * reads_for(1000, gi::filter::pillow_bilinear));

  const auto source = noise<std::uint8_t>({3000, 11});
  const auto tall = gi::views::resize({3, 901}, gi::filter::pillow_bilinear);
  require_near(source >> tall, pillow_bytes(source, {3, 901}, pillow_bilinear_taps));
  const auto moved = gi::views::flip(gi::axis::y) | gi::views::pad({4, 1300}, {1, 333});
  require_same(source >> (tall | moved), source >> tall >> moved);
}
