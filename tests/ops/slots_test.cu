#include <cmath>

#include "support/batches.cuh"

namespace {

namespace views = gi::views;
using code = gi::status_code;

constexpr gi::extent frame_size{90, 50};
constexpr gi::extent tile{35, 20};

// The first five are of use. The last is sound, but lies past the count.
const auto boxes = picture<gi::box>::of({{10.4F, 4.6F, 60.5F, 31.5F},
                                         {0, 0, 90, 50},
                                         {-20, 30, 25, 77},
                                         {200, 200, 210, 203},
                                         {89, 49, 90, 50},
                                         {5, 5, 5.4F, 9},
                                         {9, 9, 3, 20},
                                         {NAN, 0, 9, 9},
                                         {0, 0, 9, INFINITY},
                                         {0, 0, 361, 9},
                                         {-3e9F, 0, 3e9F, 9},
                                         {1, 1, 9, 9},
                                         {1, 1, 9, 9},
                                         {1, 1, 9, 9}});
constexpr gi::rect cuts[] = {{10, 5, 50, 27}, {0, 0, 90, 50}, {-20, 30, 45, 47}, {200, 200, 10, 3}, {89, 49, 1, 1}};
const auto frames = picture<int>::of({1, 0, 1, 0, 1, 0, 0, 0, 0, 0, 0, 2, -1, 0});

template <class Expected>
void require_slots(const picture<uchar3>& got, int in_use, uchar3 fill, Expected expected) {
  for (int i = 0; i < got.size.height / tile.height; ++i) {
    CAPTURE(i);
    require_same(part_of(got, {0, i * tile.height, tile.width, tile.height}),
                 i < in_use ? expected(i) : draw(tile, [&](int, int) { return fill; }));
  }
}

using corners = gi::channels<float2, 4>;

/// A singular matrix becomes zeros, since the backends may differ in a NaN's bits.
struct onto_tile {
  GPUIMG_HOST_DEVICE gi::homography operator()(corners page) const {
    const auto made = gi::homography::from_points(page.values, {{0, 0}, {34, 0}, {34, 19}, {0, 19}});
    return made.rows[0][0] == made.rows[0][0] ? made : gi::homography(0, 0, 0, 0, 0, 0, 0, 0, 0);
  }
};

}  // namespace

TEST_CASE("Each box is a crop and a resize, its outside takes the border, and a slot of no use is the fill") {
  const auto source = noise<uchar3>({frame_size.width, 2 * frame_size.height});
  const auto require_boxes = [&](auto filter, auto border, uchar3 fill, auto... own_fill) {
    const auto got = run<uchar3>(
        {tile.width, tile.height * 14},
        [&](auto in, auto wanted, auto count, auto owners, auto out) {
          const gi::slots slots{wanted.data(), 14, count.data(), owners.data()};
          return gi::copy(stacked(in, frame_size.height) | views::crop_resize(tile, slots, filter, border, own_fill...),
                          stacked(out, tile.height));
        },
        source, boxes, picture<int>::of({13}), frames);
    require_slots(got, 5, fill, [&](int i) {
      return part_of(source, {0, frames(i, 0) * frame_size.height, frame_size.width, frame_size.height}) >>
             views::pad({cuts[i].width, cuts[i].height}, {-cuts[i].x, -cuts[i].y}, border) >>
             views::resize(tile, filter);
    });
  };
  require_boxes(gi::filter::linear, gi::border::constant(114), {114, 114, 114});
  require_boxes(gi::filter::pillow_bilinear, gi::border::replicate, {1, 2, 3}, uchar3{1, 2, 3});
}

TEST_CASE("Each matrix is a warp of its own image, of any size, and one that makes no sense gives the fill") {
  const without_graphs lists_are_freed;
  const auto source = noise<uchar3>(frame_size);
  const auto matrices =
      picture<gi::affine>::of({gi::affine::rotate(gi::degrees(20), {9, 9}), gi::affine::scale(0.3, 0.2),
                               gi::affine::translate(6e9, 0), gi::affine::scale(0, 1), gi::affine::translate(NAN, 0),
                               gi::affine(1, 1, INFINITY, -1, 1, 0), gi::affine::scale(1e-9, 1)});
  std::vector<gi::rect> areas(7, {0, 0, 90, 50});
  areas[0] = {5, 5, 30, 40};
  const auto got = run<uchar3>(
      {tile.width, tile.height * 7},
      [&](auto in, auto wanted, auto out) {
        return gi::warp(listed(in, areas), stacked(out, tile.height), gi::slots{wanted.data(), 7}, gi::filter::linear,
                        gi::border::wrap);
      },
      source, matrices);
  require_slots(got, 3, {}, [&](int i) {
    return part_of(source, areas[i]) >> views::warp(tile, matrices(i, 0), gi::filter::linear, gi::border::wrap);
  });
}

TEST_CASE("A quadrilateral that a kernel found is rectified, and one that is flat gives the fill") {
  const auto source = noise<uchar3>(frame_size);
  const auto found = picture<corners>::of({{{{10, 5}, {80, 9}, {70, 45}, {3, 40}}},
                                           {{{-9, 0}, {50, 20}, {52, 26}, {0, 60}}},
                                           {{{0, 0}, {5, 5}, {9, 9}, {0, 9}}},
                                           {{{NAN, 0}, {9, 0}, {9, 9}, {0, 9}}}});
  const auto matrices = found >> views::transform(onto_tile{});
  const gi::position corner = matrices(0, 0)({70, 45});
  REQUIRE(std::hypot(corner.x - 34, corner.y - 19) < 1e-9);
  const auto got = run<uchar3>(
      {tile.width, tile.height * 4},
      [&](auto in, auto wanted, auto out) {
        return gi::warp(in, stacked(out, tile.height), gi::slots{wanted.data(), 4}, gi::filter::linear,
                        gi::border::constant(9));
      },
      source, matrices);
  require_slots(got, 2, {9, 9, 9}, [&](int i) {
    return source >> views::warp(tile, matrices(i, 0), gi::filter::linear, gi::border::constant(9));
  });
}

TEST_CASE("Slots refuse what the host can see to be wrong") {
  const gi::host_image<uchar3> source({8, 8});
  gi::host_image<uchar3> result({4, 12});
  const gi::box wanted[3] = {};
  const auto three = stacked(result.view(), 4);
  require_refusal(gi::crop_resize(source, three, {nullptr, 3}), code::null_pointer, {"slots"});
  require_refusal(gi::crop_resize(source, three, {wanted, 2}), code::size_mismatch, {"2 images", "3"});
  require_refusal(gi::crop_resize(stacked(source.view(), 4), three, {wanted, 3}), code::size_mismatch,
                  {"source has 2", "slots has 3"});
  require_refusal(gi::crop_resize(result, three, {wanted, 3}), code::overlap, {"source"});
}

TEST_CASE("A letterbox and a centre crop say where the image lands, and map boxes and places back") {
  const gi::placement wide = gi::letterbox_placement({1920, 1080}, {640, 641});
  REQUIRE(wide.area == gi::rect{0, 140, 640, 360});
  const gi::box back = wide.to_source(gi::box{0, 140, 320, 500});
  REQUIRE((back.left == 0 && back.top == 0 && back.right == 960 && back.bottom == 1080));
  REQUIRE((wide.to_source(gi::position{0, 140}).x == 1 && wide.to_source(gi::position{0, 499}).y == 1078));
  const gi::box cut = wide.to_source_clipped(gi::box{-5, 100, 320, 600});
  REQUIRE((cut.left == 0 && cut.top == 0 && cut.right == 960 && cut.bottom == 1080));
  const gi::position edge = wide.to_source_clipped(gi::position{100, 630});
  REQUIRE((edge.x == 301 && edge.y == 1079));
  REQUIRE(gi::letterbox_placement({5000, 1}, {10, 10}).area == gi::rect{0, 4, 10, 1});
  REQUIRE(gi::centre_crop_placement({500, 375}, {224, 224}, 256).area == gi::rect{-58, -16, 341, 256});
  REQUIRE(gi::centre_crop_placement({10, 20}, {9, 9}, 6).area == gi::rect{1, -2, 6, 12});

  const auto source = noise<uchar3>({50, 37});
  require_same(run<uchar3>(
                   {22, 22}, [](auto in, auto out) { return gi::resize_centre_crop(in, out, 25); }, source),
               source >> views::resize({33, 25}, gi::filter::pillow_bilinear) >> views::crop({6, 2, 22, 22}));
  gi::host_image<uchar3> image({2, 2});
  require_refusal(gi::resize_centre_crop(gi::host_image<uchar3>({3, 3}), image, 0), code::bad_value, {"side is 0"});
}

#ifdef __CUDACC__

TEST_CASE("Frames to a tensor are one launch, as are boxes, whose graph follows them when they change", "[.gpu]") {
  gi::managed_image<std::uint8_t> memory({128, 2 * 96});
  gi::managed_image<__half> tensor({2 * 3 * 32 * 32, 1});
  gi::managed_image<gi::box> wanted({2, 1});
  gi::managed_image<int> count({1, 1});
  gi::fill(memory, 128).check();
  gi::fill(memory.subview({0, 96, 64, 64}), 255).check();  // The left of the second frame is white.
  const gi::batch_view video(gi::yuv_view<const gi::nv12>(memory.data(), {128, 64}, gi::yuv_space::bt709_full), 2,
                             128 * 96);
  const auto input = gi::nchw<gi::rgb<__half>>(tensor.data(), 2, {32, 32});
  const auto level = [&](int image, int x, int y) {
    return std::rint(255 * float(tensor((image * 3 * 32 + y) * 32 + x, 0)));
  };

  const captured boxed(
      [&](cudaStream_t stream) { return gi::convert(video | views::letterbox({32, 32}, 114), input, stream); });
  REQUIRE(boxed.node_count() == 1);
  boxed.replay();
  REQUIRE((level(0, 3, 7) == 114 && level(0, 3, 8) == 128 && level(1, 3, 8) == 255 && level(1, 30, 8) == 128));

  const gi::slots slots{wanted.data(), 2, count.data()};
  const captured cut([&](cudaStream_t stream) {
    return gi::convert(video[1] | views::crop_resize({32, 32}, slots, gi::filter::pillow_bilinear), input, stream);
  });
  REQUIRE(cut.node_count() == 1);
  for (const int in_use : {1, 2}) {
    count(0, 0) = in_use;
    wanted(2 - in_use, 0) = {70, 0, 120, 60};
    wanted(in_use - 1, 0) = {0, 0, 50, 60};
    cut.replay();
    REQUIRE((level(0, 9, 9) == (in_use == 1 ? 255 : 128) && level(1, 9, 9) == (in_use == 1 ? 0 : 255)));
  }
}

#endif
