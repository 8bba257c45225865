#include "support/batches.cuh"

namespace {

namespace views = gi::views;

/// The tensor of `image`, by the loops that a reshape and a transposition stand for.
std::vector<float> in_patches(const picture<float3>& image, gi::patch_layout layout) {
  const auto [width, height] = layout.patch;
  const int pixels = width * height;
  const numbers values(image);
  std::vector<float> all;
  for (int top = 0; top < image.size.height; top += height * layout.merge) {
    for (int left = 0; left < image.size.width; left += width * layout.merge) {
      for (int patch = 0; patch < layout.merge * layout.merge; ++patch) {
        for (int n = 0; n < pixels * 3 * layout.repeats; ++n) {
          const int c = layout.channels_first ? n / (pixels * layout.repeats) : n % 3;
          const int pixel = (layout.channels_first ? n : n / 3) % pixels;
          all.push_back(float(values(left + patch % layout.merge * width + pixel % width,
                                     top + patch / layout.merge * height + pixel / width, c)));
        }
      }
    }
  }
  return all;
}

picture<float> as_row(const std::vector<float>& values) {
  return draw({int(values.size()), 1}, [&](int x, int) { return values[x]; });
}

}  // namespace

TEST_CASE("Each image of a list is resized to its own patches") {
  const without_graphs lists_are_freed;
  const only_placings only({{1, 4, 3}});
  const auto source = noise<uchar3>({200, 130});
  const std::vector<gi::rect> parts{{0, 0, 200, 130}, {5, 1, 30, 120}, {9, 9, 50, 40}, {0, 0, 9, 9}};
  const gi::extent sizes[] = {{56, 24}, {28, 12}, {308, 48}, {0, 0}};
  for (const gi::patch_layout layout : {gi::patch_layout{{14, 6}, true, 2, 2}, gi::patch_layout{{28, 12}, false}}) {
    const auto require_patches = [&](auto fit) {
      std::vector<float> expected;
      for (int i = 0; i < 3; ++i) {
        const auto own = in_patches(part_of(source, parts[i]) >> (fit(sizes[i]) | views::convert<float3>()), layout);
        expected.insert(expected.end(), own.begin(), own.end());
      }
      const auto write = [&](auto in, auto out) {
        std::vector<gi::basic_patch_view<float3, decltype(out)::space>> all;
        for (float* next = out.data(); const gi::extent size : sizes)
          next += all.emplace_back(next, size, layout).value_count();
        const gi::view_list list(all.data(), 4);
        const auto photos = listed(in, parts);
        return gi::convert(photos | fit(list), list);
      };
      require_same(run<float>({int(expected.size()), 1}, write, source), as_row(expected));
    };
    require_patches([](const auto& size) { return views::resize(size, gi::filter::pillow_bicubic); });
    require_patches(
        [](const auto& size) { return views::letterbox(size, 0, gi::filter::linear, {.rounds_up = true}); });
  }
}

TEST_CASE("Patches are written by any chain, and read back") {
  const auto source = noise<float3>({64, 40});
  constexpr gi::patch_layout layout{{16, 4}, true, 2};
  const auto patches = [&](auto out) {
    return gi::basic_patch_view<float3, decltype(out)::space>(const_cast<float*>(out.data()), source.size, layout);
  };
  const auto blur = views::gaussian_blur({3, 3});
  const auto got =
      run<float>({64 * 40 * 3, 1}, [&](auto in, auto out) { return gi::copy(in | blur, patches(out)); }, source);
  require_same(got, as_row(in_patches(source >> blur, layout)));
  require_same(
      run<float3>(source.size, [&](auto in, auto out) { return gi::copy(patches(in), out); }, got), source >> blur);
}

TEST_CASE("A letterbox rounds up as LLaVA-NeXT does, and patches must fit their image") {
  REQUIRE(gi::letterbox_placement({1000, 301}, {336, 336}, {.rounds_up = true}).area == gi::rect{0, 117, 336, 102});
  float tensor[64] = {};
  require_refusal(gi::fill(gi::host_patch_view<float>(tensor, {6, 4}, {{2, 2}, true, 2}), 1), gi::status_code::bad_size,
                  {"6x4", "multiples of 4x4"});
  require_refusal(gi::fill(gi::host_patch_view<float>(tensor, {4, 4}, {{0, 2}}), 1), gi::status_code::bad_value,
                  {"0x2"});
  require_refusal(gi::fill(gi::host_patch_view<float>(nullptr, {4, 4}, {{2, 2}}), 1), gi::status_code::null_pointer,
                  {"destination"});
}
