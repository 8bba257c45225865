// Any mask, with a table of any capacity. The labels and the table must be those of a flood fill.
#include "fuzzed.cuh"

namespace {

using region = std::vector<gi::point>;

/// In the order of their first pixels.
std::vector<region> flood_fill(picture<std::uint8_t> mask, gi::neighbours touching, int least_area) {
  std::vector<region> regions;
  for (int first = 0; first < std::ssize(mask.bytes); ++first) {
    region found;
    const auto take = [&](int x, int y) {
      if (x < 0 || y < 0 || x >= mask.size.width || y >= mask.size.height || mask(x, y) == 0) return;
      mask.set(x, y, 0);
      found.push_back({x, y});
    };
    take(first % mask.size.width, first / mask.size.width);
    for (std::size_t next = 0; next < found.size(); ++next) {
      for (int n = 0; n < 9; ++n) {
        if (n % 2 == 1 || touching == gi::neighbours::eight) take(found[next].x + n % 3 - 1, found[next].y + n / 3 - 1);
      }
    }
    if (!found.empty() && std::ssize(found) >= least_area) regions.push_back(found);
  }
  return regions;
}

/// Noise, under lines that join and cut its regions.
picture<std::uint8_t> any_mask(fuzzed& input, gi::extent size) {
  auto mask = input.image<std::uint8_t>(size);
  const int density = input.from(0, 256);
  for (std::uint8_t& value : mask.bytes) value = std::uint8_t(value < density);
  for (int lines = input.from(0, 30); lines > 0; --lines) {
    const gi::point step{input.from(-1, 1), input.from(0, 1)};
    const auto value = std::uint8_t(input.ConsumeBool());
    gi::point at{input.from(0, size.width - 1), input.from(0, size.height - 1)};
    for (int left = input.from(1, 255); left > 0 && at.x >= 0 && at.x < size.width && at.y < size.height; --left) {
      mask.set(at.x, at.y, value);
      at = {at.x + step.x, at.y + step.y};
    }
  }
  return mask;
}

gi::box box_round(const region& pixels) {
  if (pixels.empty()) return {};
  const auto [left, right] = std::ranges::minmax(pixels, {}, &gi::point::x);
  const auto [top, bottom] = std::ranges::minmax(pixels, {}, &gi::point::y);
  return {float(left.x), float(top.y), float(right.x + 1), float(bottom.y + 1)};
}

}  // namespace

void try_input(fuzzed& input) {
  const int image_count = input.from(1, 2);
  const gi::extent size = input.size(input.ConsumeBool() ? gi::extent{600, 20} : gi::extent{70, 140});
  const int capacity = input.from(0, 40);
  const int least_area = input.any_int(0, 9);
  const auto touching = input.ConsumeBool() ? gi::neighbours::four : gi::neighbours::eight;
  const auto masks = any_mask(input, {size.width, size.height * image_count});

  picture<int> labels(masks.size);
  std::vector<int> counts(image_count);
  std::vector<int> areas(std::size_t(capacity) * image_count, -1);
  std::vector<gi::box> boxes(areas.size(), {-1, -1, -1, -1});
  std::vector<float2> centroids(areas.size());
  gi::label(batch_of(masks, image_count), batch_of(labels, image_count),
            {counts.data(), capacity, boxes.data(), areas.data(), centroids.data()}, touching, least_area,
            gi::workspace())
      .check();

  for (int i = 0; i < image_count; ++i) {
    auto regions = flood_fill(draw(size, batch_of(masks, image_count)[i]), touching, least_area);
    require(counts[i] == std::ssize(regions), "the count is right whatever the capacity is");
    auto expected = draw(size, [](int, int) { return 0; });
    for (int n = 0; n < counts[i]; ++n) {
      for (const gi::point at : regions[n]) expected.set(at.x, at.y, n + 1);
    }
    require(are_equal(batch_of(labels, image_count)[i], view_of(expected)), "the labels are a flood fill's");
    regions.resize(capacity);
    for (int n = 0; n < capacity; ++n) {
      const auto [left, top, right, bottom] = box_round(regions[n]);
      const gi::box& got = boxes[i * capacity + n];
      require(areas[i * capacity + n] == std::ssize(regions[n]) && got.left == left && got.top == top &&
                  got.right == right && got.bottom == bottom,
              "the table has the first regions, and zeros after them");
    }
  }
}
