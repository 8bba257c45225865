// label, canny, distance_transform and integral.
#include "support/batches.cuh"
#include "support/masks.cuh"
#include "support/splitting.cuh"

namespace {

namespace views = gi::views;
using mask_picture = picture<std::uint8_t>;

/// Past two tiles both ways, and within one word.
constexpr gi::extent mask_sizes[] = {{1, 1}, {31, 5}, {2, 70}, {530, 67}};

/// By a flood fill from each first pixel.
picture<int> flooded(const mask_picture& mask, gi::neighbours touching, std::size_t least_area = 1) {
  auto labels = draw(mask.size, [&](int x, int y) { return mask(x, y) != 0 ? -1 : 0; });
  int count = 0;
  for (int i = 0; i < std::ssize(mask.bytes); ++i) {
    std::vector<gi::point> region;
    const auto take = [&](int x, int y) {
      if (!gi::detail::contains(mask.size, x, y) || labels(x, y) != -1) return;
      labels.set(x, y, 0);
      region.push_back({x, y});
    };
    take(i % mask.size.width, i / mask.size.width);
    for (std::size_t next = 0; next < region.size(); ++next) {
      for (int k = 0; k < 9; ++k) {
        if (touching == gi::neighbours::eight || k % 2 == 1)
          take(region[next].x + k % 3 - 1, region[next].y + k / 3 - 1);
      }
    }
    if (region.size() < least_area) continue;
    ++count;
    for (const gi::point at : region) labels.set(at.x, at.y, count);
  }
  return labels;
}

constexpr int capacity = 300;

/// The labels, and below them a row each for the count, the boxes, the areas and the centroids.
picture<int2> labelled(const mask_picture& mask, gi::neighbours touching, int least_area) {
  const auto call = [&](auto in, auto out) {
    const auto row = [&](int index) { return static_cast<void*>(&out(0, mask.size.height + index)); };
    const gi::basic_view<int, decltype(out)::space> labels(reinterpret_cast<int*>(out.data()), mask.size, out.pitch());
    const gi::region_table table{static_cast<int*>(row(0)), capacity, static_cast<gi::box*>(row(1)),
                                 static_cast<int*>(row(2)), static_cast<float2*>(row(3))};
    return with_workspace(
        out, [&](gi::workspace& work) { return gi::label(in, labels, table, touching, least_area, work); });
  };
  return run<int2>(gi::extent{2 * capacity, mask.size.height + 4}, call, mask);
}

template <class T>
T entry(const raw_picture& memory, int row, int index) {
  return gi::detail::from_bytes<T>(&memory.bytes.at(memory.offset(0, row) + sizeof(T) * index));
}

void require_regions(const mask_picture& mask, gi::neighbours touching, int least_area) {
  const auto expected = flooded(mask, touching, least_area);
  const auto got = labelled(mask, touching, least_area);
  require_same(draw(mask.size, [&](int x, int y) { return entry<int>(got, y, x); }), expected);

  struct region {
    gi::box bounds{1e9, 1e9, 0, 0};
    int area = 0;
    double2 sums{};
  };
  std::vector<region> regions(capacity);
  int count = 0;
  for (int i = 0; i < std::ssize(mask.bytes); ++i) {
    const int x = i % mask.size.width;
    const int y = i / mask.size.width;
    count = std::max(count, expected(x, y));
    if (expected(x, y) < 1 || expected(x, y) > capacity) continue;
    auto& [bounds, area, totals] = regions[expected(x, y) - 1];
    bounds = {std::min(bounds.left, float(x)), std::min(bounds.top, float(y)), std::max(bounds.right, float(x + 1)),
              std::max(bounds.bottom, float(y + 1))};
    ++area;
    totals = {totals.x + x, totals.y + y};
  }
  const int below = mask.size.height;
  REQUIRE(entry<int>(got, below, 0) == count);
  const auto row_of = [](auto value) { return draw({capacity, 1}, [&](int i, int) { return value(i); }); };
  require_same(row_of([&](int i) { return entry<gi::box>(got, below + 1, i); }),
               row_of([&](int i) { return i < count ? regions[i].bounds : gi::box{}; }));
  require_same(row_of([&](int i) { return entry<int>(got, below + 2, i); }),
               row_of([&](int i) { return regions[i].area; }));
  require_same(row_of([&](int i) { return entry<float2>(got, below + 3, i); }), row_of([&](int i) {
                 const int area = std::max(regions[i].area, 1);
                 return float2{float(regions[i].sums.x / area), float(regions[i].sums.y / area)};
               }));
}

constexpr auto distances = [](const auto& in, auto&& out, gi::workspace& work) {
  return gi::distance_transform(in, out, work);
};
constexpr auto edges = [](const auto& in, auto&& out, gi::workspace& work) {
  return gi::canny(in, out, 100, 400, work);
};
constexpr auto integrals = [](const auto& in, auto&& out, gi::workspace& work) { return gi::integral(in, out, work); };
constexpr auto labels_only = [](const auto& in, auto&& out, gi::workspace& work) {
  // The counts go to the row below the first image.
  const auto first = gi::detail::as_destinations(out)[0];
  return gi::label(in, out, {&first(0, first.size().height)}, gi::neighbours::eight, work);
};

template <class Out, class In, class Algorithm>
picture<Out> result_of(Algorithm algorithm, const picture<In>& source, gi::extent more = {}) {
  const auto call = [&](auto in, auto out) {
    return with_workspace(out, [&](gi::workspace& work) { return algorithm(in, out, work); });
  };
  return run<Out>(gi::extent{source.size.width + more.width, source.size.height + more.height}, call, source);
}

}  // namespace

TEST_CASE("Regions are numbered by their first pixels, and the table has as many as it has room for") {
  const only_placings only({{3, 0, 5}});
  for (const gi::extent size : mask_sizes) {
    int index = 0;
    for (const auto& mask : hard_masks(size)) {
      CAPTURE(size.width, size.height, index);
      require_regions(mask, gi::neighbours::four, index++ % 3 == 0 ? 5 : 1);
      require_regions(mask, gi::neighbours::eight, index % 3 == 0 ? 40 : 1);
    }
  }
}

TEST_CASE("A label's boxes and count feed crop_resize within one graph") {
  const auto mask = draw({40, 20}, [](int x, int y) { return std::uint8_t(x / 10 % 2 == 1 && y >= 5 ? x / 10 : 0); });
  const auto call = [](auto in, auto out) {
    const gi::region_table table{&out(0, 20), 3, reinterpret_cast<gi::box*>(&out(0, 21))};
    const gi::basic_view<std::uint8_t, decltype(out)::space> crops(reinterpret_cast<std::uint8_t*>(&out(0, 22)), {4, 3},
                                                                   4);
    return with_workspace(out, [&](gi::workspace& work) {
      if (const gi::status result = gi::label(in, out.subview({0, 0, 40, 20}), table, gi::neighbours::four, work);
          !result)
        return result;
      return gi::crop_resize(in, stacked(crops, 1), gi::slots{table.boxes, table.capacity, table.count},
                             gi::filter::nearest, gi::border::constant(), work);
    });
  };
  require_same(part_of(run<int>(gi::extent{40, 23}, call, mask), {0, 22, 3, 1}),
               picture<int>::of({0x01010101, 0x03030303, 0}));
}

TEST_CASE("The distance transform gives the distance to the nearest zero") {
  const only_placings only({{3, 4, 5}});
  for (const gi::extent size : {gi::extent{1, 1}, {2, 70}, {270, 35}}) {
    for (const auto& mask : hard_masks(size)) {
      // The nearest zero of each column, and then the nearest of those.
      const auto heights = draw(size, [&](int x, int y) {
        double least = INFINITY;
        for (int row = 0; row < size.height; ++row)
          least = mask(x, row) == 0 ? std::fmin(least, std::abs(row - y)) : least;
        return least;
      });
      const numbers height(heights);
      require_same(result_of<float>(distances, mask), draw(size, [&](int x, int y) {
                     const double* const row = &height.values[std::size_t(y) * size.width];
                     double least = INFINITY;
                     for (int k = 0; k < size.width; ++k) least = std::fmin(least, (k - x) * (k - x) + row[k] * row[k]);
                     return float(std::sqrt(least));
                   }));
    }
  }
}

TEST_CASE("Canny keeps a faint edge only if it leads to a strong one") {
  // Two long bars, with a gradient of 120. The end of the first grows to a gradient of 600.
  const auto bars = draw({600, 70}, [](int x, int y) {
    return std::uint8_t(y < 20 ? std::max(30, x - 449) : y >= 50 ? 30 : 0);
  });
  const auto found = result_of<std::uint8_t>(edges, bars);
  require_same(part_of(found, {0, 0, 400, 70}),
               draw({400, 70}, [](int, int y) { return std::uint8_t(y == 19 ? 255 : 0); }));
  // A run on the GPU must equal the host's, which is held to OpenCV.
  for (const auto& mask : hard_masks({270, 35})) result_of<std::uint8_t>(edges, mask);
  result_of<std::uint8_t>(edges, noise<uchar3>({270, 35}));
}

TEST_CASE("To Canny a gradient is strong only above the high threshold") {
  // Sobel makes four times a step's height, so 100 is the threshold itself.
  for (const int height : {100, 101}) {
    const auto step = draw({40, 40}, [&](int, int y) { return std::uint8_t(y < 20 ? height : 0); });
    require_same(result_of<std::uint8_t>(edges, step),
                 draw(step.size, [&](int, int y) { return std::uint8_t(height > 100 && y == 19 ? 255 : 0); }));
  }
}

TEST_CASE("The integral image holds the sum of all above and to the left") {
  const auto require_sums = []<class Out>(const auto& source, Out, double slack) {
    const numbers from(source);
    const int width = source.size.width + 1;
    std::vector<double> expected_sums(std::size_t(width) * (source.size.height + 1) * from.count);
    const auto at = [&](int x, int y, int c) -> double& {
      return expected_sums[(std::size_t(y) * width + x) * from.count + c];
    };
    for (int i = 0; i < std::ssize(from.values); ++i) {
      const int c = i % from.count;
      const int x = i / from.count % source.size.width;
      const int y = i / from.count / source.size.width;
      at(x + 1, y + 1, c) = from(x, y, c) + at(x, y + 1, c) + at(x + 1, y, c) - at(x, y, c);
    }
    numbers got(result_of<Out>(integrals, source, {1, 1}));
    got.step.assign(got.count, 0);
    require_near(got, at, slack);
  };
  for (const gi::extent size : test_sizes) require_sums(noise<std::uint8_t>(size), int{}, 0);
  require_sums(noise<std::uint8_t>({3, 900}), int{}, 0);
  require_sums(noise<short2>({301, 77}), longlong2{}, 0);
  require_sums(noise<float>({301, 77}), double{}, 1e-9);
}

TEST_CASE("Each algorithm takes a chain over a list, and treats each image by itself") {
  const without_graphs plain;
  const only_placings only({{3, 4, 5}});
  const auto source = random_mask({330, 45}, 70);
  const std::vector<gi::rect> areas{{0, 0, 5, 30}, {6, 0, 290, 35}, {300, 0, 9, 44}};
  const auto require_list = [&]<class Out>(auto algorithm, Out, int more, int spare_rows) {
    std::vector<gi::rect> written;
    for (const gi::rect area : areas) written.push_back({area.x, area.y, area.width + more, area.height + more});
    const auto on_list = [&](auto in, auto out, gi::workspace& work) {
      const auto list = listed(in, areas);
      return algorithm(list | views::erode({2, 1}), listed(out, written), work);
    };
    const auto on_one = [&](auto in, auto out, gi::workspace& work) {
      return algorithm(in, out.subview({0, 0, out.size().width, out.size().height - spare_rows}), work);
    };
    const auto got = result_of<Out>(on_list, source);
    for (std::size_t i = 0; i < areas.size(); ++i) {
      const auto alone =
          result_of<Out>(on_one, part_of(source, areas[i]) >> views::erode({2, 1}), {more, more + spare_rows});
      require_same(part_of(got, written[i]), part_of(alone, {0, 0, written[i].width, written[i].height}));
    }
  };
  require_list(labels_only, int{}, 0, 1);
  require_list(distances, float{}, 0, 0);
  require_list(edges, std::uint8_t{}, 0, 0);
  require_list(integrals, int{}, 1, 0);
}

TEST_CASE("A list of a large image and small ones is worked on in groups, with the same results") {
  const without_graphs plain;
  const only_placings only({{3, 4, 5}});
  const auto source = random_mask({640, 450}, 70);
  const std::vector<gi::rect> areas{{0, 0, 5, 30}, {0, 40, 9, 9}, {20, 0, 620, 440}, {0, 60, 19, 44}, {0, 110, 1, 1}};
  const auto require_list = [&]<class Out>(auto algorithm, Out, int spare_rows) {
    const auto on_list = [&](auto in, auto out, gi::workspace& work) {
      return algorithm(listed(in, areas), listed(out, areas), work);
    };
    const auto on_one = [&](auto in, auto out, gi::workspace& work) {
      return algorithm(in, out.subview({0, 0, in.size().width, in.size().height}), work);
    };
    const auto got = result_of<Out>(on_list, source);
    for (const gi::rect area : areas) {
      const auto alone = result_of<Out>(on_one, part_of(source, area), {0, spare_rows});
      require_same(part_of(got, area), part_of(alone, {0, 0, area.width, area.height}));
    }
  };
  require_list(labels_only, int{}, 1);
  require_list(distances, float{}, 0);
  require_list(edges, std::uint8_t{}, 0);
}

TEST_CASE("The algorithms refuse bad arguments") {
  gi::host_image<std::uint8_t> mask({8, 8});
  gi::host_image<int> labels({8, 8});
  gi::workspace work;
  int count = 0;
  using enum gi::status_code;
  const auto eight = gi::neighbours::eight;
  require_refusal(gi::label(mask, labels, {nullptr}, eight, work), null_pointer, {"count"});
  require_refusal(gi::label(mask, labels, {&count, -1}, eight, work), bad_size, {"capacity is -1"});
  require_refusal(gi::label(mask, labels, {&count}, gi::neighbours(6), work), bad_value, {"neighbours is 6"});
  require_refusal(gi::label(mask, labels, {labels.data()}, eight, work), overlap, {"count"});
  require_refusal(gi::label(mask, labels, {&count, 1, nullptr, &count}, eight, work), overlap, {"count", "areas"});
  require_refusal(gi::label(mask, labels.subview({0, 0, 7, 8}), {&count}, eight, work), size_mismatch, {"7x8"});
  require_refusal(gi::canny(mask, mask, NAN, 1, work), bad_value, {"canny low"});
  require_refusal(gi::integral(mask, labels, work), size_mismatch, {"9x9"});
  require_refusal(gi::integral(labels.subview({0, 0, 7, 7}), labels.as<unsigned>(), work), overlap, {"in place"});

  // The sizes are refused before any memory is touched.
  // NOLINTBEGIN(performance-no-int-to-ptr)
  const auto* const nowhere = reinterpret_cast<const std::uint8_t*>(std::uintptr_t{1} << 40);
  auto* const elsewhere = reinterpret_cast<int*>(std::uintptr_t{1} << 41);
  // NOLINTEND(performance-no-int-to-ptr)
  require_refusal(gi::integral(gi::host_view<const std::uint8_t>(nowhere, {4096, 4096}),
                               gi::host_view<int>(elsewhere, {4097, 4097}), work),
                  bad_size, {"overflow"});
  require_refusal(gi::distance_transform(gi::host_view<const std::uint8_t>(nowhere, {32768, 1}),
                                         gi::host_view<int>(elsewhere, {32768, 1}).as<float>(), work),
                  bad_size, {"32767"});
}
