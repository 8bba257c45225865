// Boxes and matrices in slots. Each slot must equal the step that the host would make from its item, or else the fill.
#include "fuzzed.cuh"

namespace {

namespace views = gi::views;

constexpr uchar3 fill{9, 8, 7};

/// `for_slots(size, slots)` and `for_one(size, item)` make the two steps. Items that `is_sound` turns down may give
/// anything, but must stay within the images.
template <class Make, class ForSlots, class ForOne, class IsSound>
void try_slots(fuzzed& input, gi::extent from, Make make, ForSlots for_slots, ForOne for_one, IsSound is_sound) {
  const int frame_count = input.from(1, 2);
  const auto frames = input.image<uchar3>({from.width, from.height * frame_count});
  const fuzzed_list<decltype(make())> list(input, input.from(1, 3), frame_count, make);
  const gi::extent to = input.size({40, 12});
  picture<uchar3> results({to.width, to.height * list.capacity()});
  gi::copy(batch_of(frames, frame_count) | for_slots(to, list.slots()), batch_of(results, list.capacity())).check();

  for (int slot = 0; slot < list.capacity(); ++slot) {
    const auto got = batch_of(results, list.capacity())[slot];
    const int frame = list.images[slot];
    if (slot >= list.count || frame < 0 || frame >= frame_count) {
      require(are_equal(got, views::constant(to, fill)), "a slot that is not in use is all fill");
    } else if (is_sound(list.items[slot])) {
      require(are_equal(got, batch_of(frames, frame_count)[frame] | for_one(to, list.items[slot])),
              "a slot equals its item's own step");
    }
  }
}

template <class Filter>
void try_boxes(fuzzed& input, Filter filter) {
  const gi::extent from = input.size({90, 30});
  const auto make = [&] { return input.any_box(from); };
  const auto is_inside = [&](gi::box area) {
    return area.left >= 0 && area.top >= 0 && area.right <= float(from.width) && area.bottom <= float(from.height) &&
           area.right > area.left + 1 && area.bottom > area.top + 1;
  };
  if (input.ConsumeBool()) {
    return try_slots(
        input, from, make,
        [&](gi::extent to, gi::slots<gi::box> boxes) {
          return views::crop_resize(to, gi::fractional{boxes}, filter, fill);
        },
        [&](gi::extent to, gi::box area) { return views::resize(to, filter, area); }, is_inside);
  }
  try_slots(
      input, from, make,
      [&](gi::extent to, gi::slots<gi::box> boxes) {
        return views::crop_resize(to, boxes, filter, gi::border::reflect, fill);
      },
      [&](gi::extent to, gi::box area) {
        const auto whole = [](float edge) { return int(std::nearbyint(edge)); };
        const gi::point corner{whole(area.left), whole(area.top)};
        return views::crop({corner.x, corner.y, whole(area.right) - corner.x, whole(area.bottom) - corner.y}) |
               views::resize(to, filter);
      },
      is_inside);
}

void try_matrices(fuzzed& input) {
  const auto make = [&] {
    const auto factor = [&] { return double(input.any_float(-3, 3)); };
    return gi::affine{factor(), factor(), 9 * factor(), factor(), factor(), 9 * factor()};
  };
  const auto is_tame = [](const gi::affine& matrix) {
    const auto& [upper, lower] = matrix.rows;
    const auto is_small = [](double value) { return std::abs(value) < 100; };
    return std::ranges::all_of(upper, is_small) && std::ranges::all_of(lower, is_small) &&
           std::abs(upper[0] * lower[1] - upper[1] * lower[0]) > 0.5;
  };
  try_slots(
      input, input.size({90, 30}), make,
      [](gi::extent to, gi::slots<gi::affine> matrices) {
        return views::warp(to, matrices, gi::filter::linear, gi::border::wrap, fill);
      },
      [](gi::extent to, const gi::affine& matrix) {
        return views::warp(to, matrix, gi::filter::linear, gi::border::wrap);
      },
      is_tame);
}

}  // namespace

void try_input(fuzzed& input) {
  switch (input.from(0, 3)) {
    case 0:
      return try_boxes(input, gi::filter::linear);
    case 1:
      return try_boxes(input, gi::filter::pillow_bicubic);
    case 2:
      return try_boxes(input, gi::filter::area);
    default:
      return try_matrices(input);
  }
}
