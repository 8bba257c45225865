#include <cmath>
#include <numeric>

#include "support/batches.cuh"
#include "support/splitting.cuh"

namespace {

/// The textbook loop.
std::vector<int> greedily_kept(const std::vector<gi::box>& all, const std::vector<float>& scores,
                               const std::vector<int>& classes, float iou) {
  std::vector<int> order;
  for (int i = 0; i < int(all.size()); ++i) {
    if (!std::isnan(scores[i])) order.push_back(i);
  }
  std::ranges::sort(order, [&](int a, int b) { return scores[a] > scores[b] || (scores[a] == scores[b] && a < b); });
  const auto size_of = [](gi::box own) { return (own.right - own.left) * (own.bottom - own.top); };
  std::vector<int> kept;
  for (const int i : order) {
    const auto suppresses = [&](int k) {
      const float common = std::max(std::min(all[i].right, all[k].right) - std::max(all[i].left, all[k].left), 0.0F) *
                           std::max(std::min(all[i].bottom, all[k].bottom) - std::max(all[i].top, all[k].top), 0.0F);
      return classes[i] == classes[k] && common > 0 && common / (size_of(all[i]) + size_of(all[k]) - common) > iou;
    };
    if (std::ranges::none_of(kept, suppresses)) kept.push_back(i);
  }
  return kept;
}

template <class T>
std::vector<T> row_of(const picture<T>& all, int y) {
  std::vector<T> row(all.size.width);
  for (int x = 0; x < all.size.width; ++x) row[x] = all(x, y);
  return row;
}

template <class T>
picture<T> in_one_row(picture<T> all) {
  all.size = {all.size.width * all.size.height, 1};
  return all;
}

void require_greedy(const picture<gi::box>& all, const picture<float>& scores, const picture<int>& classes,
                    bool by_class, float iou, int capacity) {
  const int count = all.size.width;
  const int images = all.size.height;
  const auto got = run<int>(
      {images * (1 + capacity), 1},
      [&](auto its_boxes, auto its_scores, auto its_classes, auto out) {
        const gi::basic_scored_boxes<decltype(out)::space> given{its_boxes.data(), its_scores.data(), count,
                                                                 by_class ? its_classes.data() : nullptr, images};
        return with_workspace(out, [&](gi::workspace& work) {
          return gi::nms(given, {out.data(), capacity, out.data() + images}, iou, work);
        });
      },
      in_one_row(all), in_one_row(scores), in_one_row(classes));
  const std::vector<int> numbers = row_of(got, 0);
  for (int image = 0; image < images; ++image) {
    auto kept = greedily_kept(row_of(all, image), row_of(scores, image),
                              by_class ? row_of(classes, image) : std::vector<int>(count), iou);
    REQUIRE(numbers[image] == int(kept.size()));
    kept.resize(capacity, -1);
    REQUIRE(std::vector(&numbers[images + image * capacity], &numbers[images + image * capacity] + capacity) == kept);
  }
}

/// Three entries for each of two frames, with one key point and two coefficients.
struct yolo_findings {
  int counts[2];
  gi::box boxes[2][3];
  float scores[2][3];
  int classes[2][3];
  int anchors[2][3];
  int frames[2][3];
  float3 key_points[2][3];
  float coefficients[2][3][2];
  float masks[2][3][2][4];

  gi::detection_table table() {
    return {counts, 3, boxes[0], scores[0], classes[0], anchors[0], frames[0], key_points[0], coefficients[0][0]};
  }
};

}  // namespace

TEST_CASE("nms keeps what the greedy loop keeps, for a batch, by class or not, and counts past its capacity") {
  const only_placings only({{0, 0, 0}});
  for (const int count : {1, 33, 256, 257, 700}) {
    CAPTURE(count);
    std::mt19937 random(count);
    // Whole numbers make ties, both of scores and with the threshold.
    const auto all = draw({count, 2}, [&](int, int) {
      const float2 corner{float(random() % 60), float(random() % 60)};
      return gi::box{corner.x, corner.y, corner.x + float(random() % 20) - 1, corner.y + float(random() % 20)};
    });
    const auto scores = draw(all.size, [&](int x, int) {
      const float odd[] = {NAN, -INFINITY, -0.0F, INFINITY};
      return x % 40 < 4 && count > 1 ? odd[x % 40] : float(int(random() % 50) - 9);
    });
    const auto classes = draw(all.size, [&](int, int) { return int(random() % 3) - 1; });
    require_greedy(all, scores, classes, false, 0.25F, count);
    require_greedy(all, scores, classes, true, 0, 20);
  }
}

TEST_CASE("In a chain of boxes that each overlap the next, nms keeps every second one") {
  const only_placings only({{0, 0, 0}});
  const auto all = draw({600, 1}, [](int x, int) { return gi::box{float(x), 0, float(x + 4), 1}; });
  const auto scores = draw(all.size, [](int x, int) { return float(-x); });
  REQUIRE(greedily_kept(row_of(all, 0), row_of(scores, 0), std::vector<int>(600), 0.5F).size() == 300);
  require_greedy(all, scores, picture<int>(all.size), false, 0.5F, 301);
}

TEST_CASE("nms takes no boxes at all, and refuses what makes no sense") {
  gi::workspace work;
  int table[3] = {7, 7, 7};
  const gi::box one{0, 0, 1, 1};
  const float score = 1;
  require_refusal(gi::nms(gi::host_scored_boxes{&one, &score, 1}, {table, 2, table + 1}, 1.5, work),
                  gi::status_code::bad_value, {"iou is 1.5"});
  require_refusal(gi::nms(gi::host_scored_boxes{&one, nullptr, 1}, {table, 2, table + 1}, 0.5, work),
                  gi::status_code::null_pointer, {"scores"});
  require_refusal(gi::nms(gi::host_scored_boxes{&one, &score, 1}, {table, 2, table}, 0.5, work),
                  gi::status_code::overlap, {"count"});
  REQUIRE(table[0] == 7);
  gi::nms(gi::host_scored_boxes{nullptr, nullptr, 0}, {table, 2, table + 1}, 0.5, work).check();
  REQUIRE(std::vector(table, table + 3) == std::vector{0, -1, -1});
}

TEST_CASE("detections finds boxes, key points and masks in the frame's coordinates") {
  const only_placings only({{0, 0, 0}});
  // The second anchor loses to the first, the third is of another class, and the last scores too low.
  const float anchors[4][11] = {{8, 8, 8, 4, 0.9F, 0.1F, 5, 7, 0.5F, 1, 0},
                                {8, 8.25F, 8, 4, 0.8F, 0.1F, 0, 0, 0, 0, 0},
                                {14, 8, 8, 4, 0.2F, 0.95F, 99, 0, 0.75F, 0, 2},
                                {2, 2, 1, 1, 0.25F, NAN, 0, 0, 0, 0, 0}};
  const auto output = draw({4, 22}, [&](int x, int y) { return y < 11 ? anchors[x][y] : 0.0F; });
  // The first prototype is its x, and the second its y.
  const auto prototypes = draw({4, 16}, [](int x, int y) { return float(y % 8 < 4 ? x : y % 4); });
  const gi::detection_options options{
      .where = gi::letterbox_placement({32, 16}, {16, 16}), .key_points = 1, .coefficients = 2};
  const auto got = run<yolo_findings>(
      {1, 1},
      [&](auto in, auto its_prototypes, auto out) {
        const gi::detection_table table = out.data()->table();
        with_workspace(out, [&](gi::workspace& work) {
          return gi::detections(stacked(in, 11), table, options, work);
        }).check();
        return gi::instance_masks(stacked(its_prototypes, 8), table, options,
                                  gi::nhwc<float, decltype(out)::space>(out.data()->masks[0][0][0], 6, {4, 2}));
      },
      output, prototypes)(0, 0);
  const auto all_of = []<class T>(const T& array) {
    using number = std::conditional_t<std::is_same_v<std::remove_all_extents_t<T>, int>, int, float>;
    constexpr std::size_t bytes = sizeof array;
    std::vector<number> values(bytes / sizeof(number));
    std::memcpy(values.data(), &array, bytes);
    return values;
  };
  REQUIRE(all_of(got.counts) == std::vector{2, 0});
  REQUIRE(all_of(got.boxes[0]) == std::vector<float>{20, 4, 32, 12, 8, 4, 24, 12, 0, 0, 0, 0});
  REQUIRE(all_of(got.scores) == std::vector<float>{0.95F, 0.9F, 0, 0, 0, 0});
  REQUIRE(all_of(got.classes) == std::vector{1, 0, 0, 0, 0, 0});
  REQUIRE(all_of(got.anchors) == std::vector{2, 0, 0, 0, 0, 0});
  REQUIRE(all_of(got.frames) == std::vector{0, 0, 0, 1, 1, 1});
  REQUIRE(all_of(got.key_points[0]) == std::vector<float>{32, 0, 0.75F, 10, 6, 0.5F, 0, 0, 0});
  REQUIRE(all_of(got.masks[0][0]) == std::vector<float>{2.5F, 2.5F, 2.5F, 2.5F, 3.5F, 3.5F, 3.5F, 3.5F});
  REQUIRE(all_of(got.masks[0][1]) == std::vector<float>{0.75F, 1.25F, 1.75F, 2.25F, 0.75F, 1.25F, 1.75F, 2.25F});
  REQUIRE(all_of(got.masks[1]) == std::vector<float>(24));

  yolo_findings unused{};
  require_refusal(gi::detections(gi::host_image<float>({9, 4}), unused.table(), gi::workspace()),
                  gi::status_code::bad_size, {"4 rows", "need 5"});
  const auto of_rows = [&](int rows, const gi::detection_options& given) {
    gi::host_image<float> zeros({9, rows});
    gi::fill(zeros, 0).check();
    return gi::detections(zeros, unused.table(), given, gi::workspace());
  };
  require_refusal(of_rows(56, {}), gi::status_code::bad_size, {"pose", "key_points"});
  require_refusal(of_rows(116, {}), gi::status_code::bad_size, {"segmentation", "coefficients"});
  require_refusal(of_rows(56, {.classes = 53}), gi::status_code::bad_size, {"56 rows", "need 57"});
  require_refusal(of_rows(11, {.classes = 1, .key_points = 1}), gi::status_code::bad_size, {"11 rows", "need 8"});
  require_refusal(of_rows(56, {.classes = -1}), gi::status_code::bad_value, {"classes is -1"});
  for (const int classes : {1, 52}) REQUIRE(of_rows(56, {.classes = classes}));
}
