// Each image of a batch gets what its own step gives it alone.
#include "support/batches.cuh"
#include "support/splitting.cuh"

namespace {

namespace views = gi::views;

/// What `steps` make of one image, on the host alone.
template <class Steps>
picture<uchar3> alone(picture<uchar3> image, const Steps& steps) {
  const auto chain = gi::host_view<uchar3>(reinterpret_cast<uchar3*>(image.bytes.data()), image.size) | steps;
  picture<uchar3> result(chain.size());
  gi::copy(chain, gi::host_view<uchar3>(reinterpret_cast<uchar3*>(result.bytes.data()), result.size), gi::workspace())
      .check();
  return result;
}

/// The same for the step that `number` names.
template <class... Steps>
picture<uchar3> alone_by(int number, const picture<uchar3>& image, const Steps&... steps) {
  const picture<uchar3> all[] = {alone(image, steps)...};
  return all[std::min<std::size_t>(number, sizeof...(Steps) - 1)];
}

struct counting_calls {
  int* calls;

  uchar3 operator()(uchar3 pixel) const { return ++*calls, pixel; }
};

}  // namespace

TEST_CASE("one_of fuses steps that work pixel by pixel, and needs no workspace for them") {
  const auto source = noise<uchar3>({41, 9 * 6});
  const auto choices = picture<int>::of({0, 1, 2, 3, 4, -1});
  const auto write = [](auto in, auto own, auto out) {
    return gi::copy(stacked(in, 9) | views::one_of(gi::per_image{own.data()}, views::unchanged(), views::gamma(2),
                                                   views::invert() | views::posterize(3), views::solarize(99)),
                    stacked(out, 9));
  };
  const auto got = run<uchar3>(source.size, write, source, choices);
  for (int i = 0; i < 6; ++i) {
    CAPTURE(i);
    require_same(part_of(got, {0, 9 * i, 41, 9}),
                 alone_by(choices(i, 0), part_of(source, {0, 9 * i, 41, 9}), views::unchanged(), views::gamma(2),
                          views::invert() | views::posterize(3), views::solarize(99)));
  }
}

TEST_CASE("one_of takes surveys, stages and another one_of, in batches and in lists") {
  const auto source = noise<uchar3>({150, 30 * 6});
  const auto choices = picture<std::int8_t>::of({0, 1, 2, 2, 7, 1, /* The inner ones. */ 0, 0, 0, 1, 1, 1});
  const auto turned = views::box_blur({3, 3}) | views::rotate(gi::degrees(20));
  const auto steps = [&](auto own) {
    const auto inner =
        views::one_of(gi::per_image{own.data() + 6}, views::adjust_contrast(0.5), views::flip(gi::axis::x));
    return views::one_of(gi::per_image{own.data()}, views::equalize(), turned, inner) | views::autocontrast();
  };
  const auto require_each = [&](const picture<uchar3>& got, const std::vector<gi::rect>& areas) {
    for (int i = 0; i < 6; ++i) {
      CAPTURE(i);
      const int number = choices(i, 0) < 2 ? choices(i, 0) : 2 + choices(6 + i, 0);
      const auto one = alone_by(number, part_of(source, areas[i]), views::equalize(), turned,
                                views::adjust_contrast(0.5), views::flip(gi::axis::x));
      require_same(part_of(got, areas[i]), alone(one, views::autocontrast()));
    }
  };
  std::vector<gi::rect> areas(6);
  for (int i = 0; i < 6; ++i) areas[i] = {0, 30 * i, 150, 30};
  const auto as_batch = [&](auto in, auto own, auto out) {
    return copy_with_workspace(stacked(in, 30) | steps(own), stacked(out, 30));
  };
  require_each(run<uchar3>(source.size, as_batch, source, choices), areas);

  const without_graphs lists_are_freed;
  for (int i = 0; i < 6; ++i) areas[i] = {i, 30 * i, 140 - 25 * i, 10 + 4 * i};
  const auto as_list = [&](auto in, auto own, auto out) {
    const auto sources = listed(in, areas);
    return copy_with_workspace(sources | steps(own), listed(out, areas));
  };
  require_each(run<uchar3>(source.size, as_list, source, choices), areas);
}

TEST_CASE("An image does not run the steps that it does not take") {
  gi::host_image<uchar3> images({8, 8 * 3});
  gi::fill(images, 0).check();
  const int choices[] = {1, 0, 1};
  int calls = 0;
  const auto counted = views::transform(counting_calls{&calls}) | views::adjust_contrast(2);
  const auto batch = stacked(images.view(), 8);
  gi::copy(batch[0] | counted, batch[0], gi::workspace()).check();
  const int for_one = std::exchange(calls, 0);
  gi::copy(batch | views::one_of(gi::per_image{&choices[0]}, counted, views::unchanged()), batch, gi::workspace())
      .check();
  CHECK(calls == for_one);
}

TEST_CASE("one_of refuses steps of two sizes, and a bad step that no image takes") {
  gi::host_image<uchar3> image({8, 6});
  const int choice = 0;
  const auto beside = [&](const auto& step) {
    return gi::check(image | views::one_of(gi::per_image{&choice}, views::unchanged(), step));
  };
  require_refusal(beside(views::transpose()), gi::status_code::size_mismatch, {"one_of", "8x6", "6x8"});
  require_refusal(beside(views::gamma(0)), gi::status_code::bad_value, {"gamma"});
}
