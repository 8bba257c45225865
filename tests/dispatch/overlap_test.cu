#include <chrono>

#include "support/batches.cuh"

namespace {

namespace views = gi::views;
using code = gi::status_code;
using bytes_view = gi::host_view<std::uint8_t>;

/// How many of `images` hold each byte of `memory`.
std::vector<int> holders(const std::vector<std::uint8_t>& memory, const std::vector<bytes_view>& images) {
  std::vector<int> counts(memory.size());
  for (const bytes_view& image : images) {
    for (int i = 0; i < image.size().width * image.size().height; ++i)
      ++counts.at(std::size_t(&image(i % image.size().width, i / image.size().width) - memory.data()));
  }
  return counts;
}

/// The best of three runs.
double seconds_of(const std::function<void()>& work) {
  std::chrono::duration<double> best = std::chrono::hours(1);
  for (int round = 0; round < 3; ++round) {
    const auto start = std::chrono::steady_clock::now();
    work();
    best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
  }
  return best.count();
}

}  // namespace

TEST_CASE("Batches and lists overlap exactly when they share a byte") {
  std::mt19937 random(2);
  int refused = 0;
  constexpr int rounds = 3000;
  for (int round = 0; round < rounds; ++round) {
    CAPTURE(round);
    std::vector<std::uint8_t> memory(900);
    const gi::extent size{int(random() % 3 + 1), int(random() % 3 + 1)};
    const int count = int(random() % 5 + 1);
    const std::size_t usual_pitch = size.width + random() % 40;
    const auto any_view = [&] {
      return bytes_view(&memory[random() % 200], size, random() % 3 > 0 ? usual_pitch : size.width + random() % 40);
    };
    const gi::batch_view batch(any_view(), count, random() % 100);
    std::vector<bytes_view> in_batch;
    std::vector<bytes_view> in_list;
    for (int i = 0; i < count; ++i) {
      in_batch.push_back(batch[i]);
      in_list.push_back(any_view());
    }
    gi::view_list<bytes_view> list(in_list.data(), count);
    const auto expected = [&](const std::vector<bytes_view>& read, const std::vector<bytes_view>& written) {
      const auto reads = holders(memory, read);
      const auto writes = holders(memory, written);
      for (std::size_t at = 0; at < memory.size(); ++at) {
        if (writes[at] > 1 || (writes[at] == 1 && reads[at] > 0)) return ++refused, code::overlap;
      }
      return code::success;
    };
    REQUIRE(gi::flip(batch, list, gi::axis::x).code() == expected(in_batch, in_list));
    REQUIRE(gi::flip(list, batch, gi::axis::x).code() == expected(in_list, in_batch));
  }
  REQUIRE((refused > rounds / 4 && refused < 2 * rounds - rounds / 4));
}

TEST_CASE("Checking tiles that lie side by side does not take the square of their number") {
  const auto seconds_for = [](int count) {
    gi::host_image<std::uint8_t> strip({8 * count, 8});
    std::vector<gi::rect> areas;
    for (int i = 0; i < count; ++i) areas.push_back({8 * i, 0, 8, 8});
    auto list = listed(strip.view(), areas);
    const gi::batch_view batch(strip.subview(areas[0]), count, 8);
    const auto in_place = [](auto& images) {
      gi::detail::check_copy(gi::detail::as_source(images), gi::detail::as_view(images), nullptr).check();
    };
    return seconds_of([&] { in_place(list), in_place(batch); });
  };
  // n log n makes this ratio 22, and n² 256.
  REQUIRE(seconds_for(8000) < 80 * seconds_for(500));
}

TEST_CASE("Only what a pad keeps of its source counts as read") {
  const auto before = noise<std::uint8_t>({64, 32});
  const auto steps = views::crop({16, 0, 16, 16}) | views::pad({32, 32}, {0, 0});
  const auto after = run(before, [&](auto image) { return gi::copy(image | steps, image.subview({32, 0, 32, 32})); });
  require_same(after, draw(before.size, [&](int x, int y) {
                 return x < 32 ? before(x, y) : x < 48 && y < 16 ? before(x - 16, y) : std::uint8_t(0);
               }));

  gi::host_image<std::uint8_t> image(before.size);
  require_refusal(gi::copy(image | steps, image.subview({31, 0, 32, 32})), code::overlap, {"source"});
  // Each pixel that is kept lands on itself.
  REQUIRE(
      gi::copy(image | views::crop({16, 4, 16, 16}) | views::pad({32, 32}, {6, 4}), image.subview({10, 0, 32, 32})));
}

TEST_CASE("A destination may not lie on its slots") {
  struct {
    gi::box boxes[2] = {{0, 0, 2, 2}, {0, 0, 2, 2}};
    int frames[2] = {};
    int count = 2;
    int unused[2] = {};
  } memory;
  gi::host_image<std::uint8_t> frame({2, 2});
  gi::fill(frame, 9).check();
  const auto write_to = [&](void* data) {
    const gi::batch_view crops(bytes_view(static_cast<std::uint8_t*>(data), {2, 1}), 2, 2);
    return gi::crop_resize(frame, crops, gi::slot_list<gi::box>{memory.boxes, 2, &memory.count, memory.frames});
  };
  require_refusal(write_to(&memory.boxes[1].bottom), code::overlap, {"slots' items"});
  require_refusal(write_to(&memory.frames[1]), code::overlap, {"slots' frames"});
  require_refusal(write_to(&memory.count), code::overlap, {"slots' count"});
  REQUIRE(write_to(memory.unused));
  REQUIRE(memory.unused[0] == 0x09090909);
}
