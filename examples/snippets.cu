// The examples of the README and the manual, which quote this file line
// for line.
#include <thrust/reduce.h>

#include <cstdio>
#include <gpuimg/gpuimg.cuh>
#include <gpuimg/interop/runtime.cuh>
#include <gpuimg/interop/thrust.cuh>
#include <vector>

namespace gi = gpuimg;
namespace views = gi::views;

void first_example(const uchar3* pixels, std::size_t pitch, float* tensor,
                   cudaStream_t stream) {
  // Device memory that you already have.
  gi::image_view<const uchar3> frame(pixels, {1920, 1080}, pitch);

  gi::image<uchar3> thumb({640, 360});
  // The pixels of cv::resize.
  gi::resize(frame, thumb, stream).check();

  // Four steps, one kernel.
  const gi::rect square{.x = 420, .y = 0, .width = 1080, .height = 1080};
  auto input =
      frame | views::crop(square) |
      views::resize({224, 224}, gi::filter::pillow_bilinear) |
      views::convert<float3>() |
      views::normalize({.485F, .456F, .406F}, {.229F, .224F, .225F});
  gi::copy(input, gi::planar_view<float3>(tensor, {224, 224}), stream)
      .check();
}

void wrapping(uchar3* pixels, std::size_t pitch, cudaStream_t stream) {
  // Your memory. Nothing is copied.
  const gi::image_view<uchar3> frame(pixels, {1920, 1080}, pitch);
  // Memory of its own.
  gi::image<float> grey({640, 360});

  // A function runs at once.
  const gi::rect top{.x = 0, .y = 0, .width = 1920, .height = 40};
  gi::fill(frame.subview(top), 0, stream).check();
  // A step joins a chain.
  gi::convert(frame | views::resize(grey.size()), grey, stream).check();
}

void any_pixels(gi::image_view<const gi::bgr8> from_opencv,
                gi::image_view<float3> rgb) {
  // The types say the rest: swap blue and red, and make 255 into 1.0.
  gi::convert(from_opencv, rgb).check();
}

void picking_a_filter(gi::image_view<const uchar3> photo,
                      gi::image_view<uchar3> thumb) {
  // As cv::resize.
  gi::resize(photo, thumb, gi::filter::linear).check();
  // As Pillow, and smooth at any ratio.
  gi::resize(photo, thumb, gi::filter::pillow_bilinear).check();
}

void both_forms(gi::image_view<const uchar3> photo,
                gi::image_view<uchar3> thumb) {
  // A function.
  gi::resize(photo, thumb, gi::filter::area).check();
  // The same as a step.
  gi::copy(photo | views::resize(thumb.size(), gi::filter::area), thumb)
      .check();
}

void turning(gi::image_view<const uchar3> photo, int exif_tag) {
  gi::image<uchar3> upright(
      gi::oriented_size(photo.size(), gi::orientation(exif_tag)));
  gi::orient(photo, upright, gi::orientation(exif_tag)).check();

  gi::image<uchar3> tilted(
      gi::rotated_size(upright.size(), gi::degrees(30)));
  gi::rotate(upright, tilted, gi::degrees(30), gi::filter::cubic,
             gi::border::replicate)
      .check();
}

void finding_green(gi::image_view<uchar3> photo,
                   gi::image_view<std::uint8_t> mask) {
  // In place.
  gi::brightness_contrast(photo, photo, 0.1, 1.2).check();

  const auto hsv = photo | views::rgb_to_hsv();
  // 255 where it is green.
  gi::in_range(hsv, mask, uchar3{40, 80, 80}, uchar3{80, 255, 255})
      .check();
}

void removing_specks(gi::image_view<std::uint8_t> mask,
                     gi::workspace& work) {
  // Removes specks, in place.
  gi::opening(mask, mask, {5, 5}, work).check();
}

void porting(gi::image_view<const uchar3> photo,
             gi::image_view<float> result, cudaStream_t stream) {
  // OpenCV needs resize(), cvtColor() and convertTo() for this.
  gi::convert(photo | views::resize(result.size()), result, stream)
      .check();
}

void reporting(gi::image_view<const float> source,
               gi::image_view<float> destination) {
  const gi::rect area{.x = 10, .y = 10, .width = 642, .height = 642};
  gi::status result = gi::crop(source, destination, area);
  // destination is 641x641, but what is to be written to it is 642x642
  if (!result) std::puts(result.message());
}

struct spectrum {
  std::uint16_t band[6];
};
template <>
struct gpuimg::pixel_traits<spectrum>
    : gpuimg::packed_channels<std::uint16_t, 6> {};

struct grey_pair {
  std::uint8_t nibbles;
};
template <>
struct gpuimg::pixel_traits<grey_pair> {
  using channel_type = std::uint8_t;
  static constexpr int channel_count = 2;

  GPUIMG_HOST_DEVICE static channels<std::uint8_t, 2> unpack(
      grey_pair pixel) {
    return {std::uint8_t((pixel.nibbles >> 4) * 17),
            std::uint8_t((pixel.nibbles & 15) * 17)};
  }
  GPUIMG_HOST_DEVICE static grey_pair pack(
      channels<std::uint8_t, 2> values) {
    return {std::uint8_t(values[0] >> 4 << 4 | values[1] >> 4)};
  }
};

static_assert(gi::pixel<spectrum> && gi::pixel<grey_pair>);

void resizing(gi::image_view<const uchar4> logo,
              gi::image_view<uchar4> icon, cudaTextureObject_t object,
              gi::image_view<float> small) {
  gi::resize(logo, icon, gi::filter::pillow_lanczos.ignoring_alpha())
      .check();

  auto resize = views::resize(icon.size(), gi::filter::area);
  gi::copy(logo | views::premultiply() | resize | views::unpremultiply(),
           icon)
      .check();

  const gi::box part{.left = 2.5F, .top = 0, .right = 97.5F, .bottom = 80};
  gi::resize(logo, icon, gi::filter::pillow_bilinear, part).check();

  // As cv::resize with fx = fy = 0.3.
  const gi::box scaled{.left = 0,
                       .top = 0,
                       .right = float(icon.size().width / 0.3),
                       .bottom = float(icon.size().height / 0.3)};
  gi::resize(logo, icon, gi::filter::linear, scaled).check();

  // Make the plan once.
  gi::resize_plan plan(logo.size(), icon.size(),
                       gi::filter::pillow_lanczos);
  gi::resize(logo, icon, plan).check();

  gi::resize(gi::texture_view<float>(object), small, gi::filter::cubic)
      .check();
}

void warping(gi::image_view<const uchar3> photo,
             gi::image_view<uchar3> page, gi::image_view<uchar3> canvas) {
  const float2 in_photo[] = {{120, 80}, {900, 140}, {999, 700}, {40, 620}};
  const float2 on_page[] = {{0, 0}, {599, 0}, {599, 799}, {0, 799}};
  auto flatten = gi::homography::from_points(in_photo, on_page);
  gi::warp(photo, page, flatten, gi::filter::cubic, gi::border::replicate)
      .check();

  // Turn, then move.
  auto place = gi::affine::translate(300, 200) *
               gi::affine::rotate(gi::degrees(15));
  gi::warp(page, canvas, place, gi::filter::linear,
           gi::border::transparent)
      .check();
}

void first_program() {
  // Or a host_view of an array that you have.
  gi::host_image<uchar3> photo({1920, 1080});
  gi::fill(photo, uchar3{200, 100, 50}).check();

  gi::image<uchar3> on_device(photo.size());
  gi::image<uchar3> small({640, 360});
  gi::copy(photo, on_device).check();
  gi::resize(on_device, small, gi::filter::area).check();

  gi::host_image<uchar3> result(small.size());
  gi::copy(small, result).check();
}

void chaining(gi::image_view<const uchar3> photo,
              gi::image_view<float> result) {
  // Two steps, with no source yet.
  const auto shrink =
      views::resize(result.size()) | views::convert<float>();
  // With a source they are an image. Nothing has run so far.
  const auto chain = photo | views::flip(gi::axis::x) | shrink;
  // One kernel runs all three steps.
  gi::copy(chain, result).check();
}

void with_a_workspace(gi::image_view<const uchar3> photo,
                      gi::image_view<uchar3> result, cudaStream_t stream) {
  const auto chain =
      photo | views::gaussian_blur({5, 5}) | views::resize(result.size());
  // One kernel, and no memory.
  gi::copy(chain, result, stream).check();

  gi::workspace work(stream);
  // As many launches as are fastest.
  gi::copy(chain, result, work).check();
  // 2 launches: stencil, short resample; 24883455 scratch bytes
  std::puts(gi::describe(chain, result, work).text());

  // Before a graph capture.
  work.reserve(gi::scratch_bytes(chain, result)).check();
}

double sum_of_a_resized_crop(gi::image_view<const std::uint8_t> image) {
  const gi::rect area{.x = 10, .y = 10, .width = 400, .height = 300};
  const auto cut =
      gi::pixels(image | views::crop(area) | views::resize({40, 30}));
  // The sum has this value's type. A byte would overflow.
  return thrust::reduce(cut.begin(), cut.end(), 0.0);
}

void clear_any_frame(void* pointer, const char* name) {
  gi::runtime::format format{};
  // "RGB8", "bgra32f", "nv12", ...
  gi::runtime::parse(name, format).check();
  const gi::runtime::view frame{pointer, {1920, 1080}, format};
  gi::runtime::visit<gi::rgb8, gi::bgr8>(frame, [](auto typed) {
    return gi::fill(typed, 0);
  }).check();
}

gi::status from_nvdec(const std::uint8_t* surface, std::size_t pitch,
                      gi::extent size, gi::image_view<uchar3> rgb) {
  const std::uint8_t* chroma = surface + pitch * ((size.height + 1) & ~1);
  const gi::yuv_view<const gi::nv12> frame(
      {{surface, pitch}, {chroma, pitch}}, size,
      gi::yuv_space::bt709_limited);
  return gi::copy(frame, rgb);
}

void cleaning_up(gi::image_view<const std::uint16_t> depth,
                 gi::image_view<std::uint8_t> shown, gi::workspace& work) {
  const auto filled = depth | views::median_blur(5, gi::no_data{0});
  gi::stretch(filled, shown, gi::no_data{0}, work).check();
}

void measuring(gi::image_view<const float> heat,
               gi::image_view<const std::uint8_t> part,
               gi::batch_view<gi::image_view<const uchar3>> frames,
               gi::channels<gi::moments, 3>* results,
               gi::workspace& work) {
  // Waits, and returns the value.
  const gi::extremes<float> found =
      gi::min_max(heat | views::masked(part));
  std::printf("%g at (%d, %d)\n", found.max, found.max_at.x,
              found.max_at.y);

  // One result for each frame, in device memory. Does not wait.
  gi::mean_deviation(frames, results, work).check();
}

void cutting_out_regions(
    gi::image_view<const std::uint8_t> mask,
    gi::image_view<std::int32_t> labels, int* count, gi::box* boxes,
    gi::batch_view<gi::image_view<std::uint8_t>> crops,
    gi::workspace& work) {
  const gi::region_table table{
      .count = count, .capacity = crops.count(), .boxes = boxes};
  // Drops regions of under 50 pixels.
  gi::label(mask, labels, table, gi::neighbours::eight, 50, work).check();
  const gi::slots<gi::box> found{
      .items = boxes, .capacity = crops.count(), .count = count};
  gi::crop_resize(mask, crops, found, work).check();
}

gi::box following(gi::box crop, gi::box object) {
  const gi::box input{.left = 0, .top = 0, .right = 224, .bottom = 224};
  const gi::affine cut = gi::affine::between(crop, input);
  const gi::affine flip =
      gi::orientation_matrix({224, 224}, gi::orientation::flip_x);
  const gi::box moved = (flip * cut)(object);
  return moved;
}

void going_back(gi::image_view<const float> logits, const float* scores,
                gi::image_view<std::uint8_t> mask) {
  const gi::placement where =
      gi::letterbox_placement(mask.size(), {640, 640});
  gi::threshold(logits | views::unletterbox(where, {640, 640}), mask, 0)
      .check();

  // A tensor of 21 × 160 × 160.
  const gi::image_view<const float> maps(scores, {160, 160 * 21});
  gi::best_class(maps, mask, 21, where, {640, 640}).check();
}

void video(std::uint8_t* surface, std::size_t pitch,
           gi::image_view<uchar3> thumbnail,
           gi::image_view<const uchar4> logo,
           gi::yuv_view<gi::nv12> smaller, cudaStream_t stream) {
  const gi::yuv_view<gi::nv12> frame(surface, {3840, 2160}, pitch,
                                     gi::yuv_space::bt709_limited);
  gi::resize(frame, thumbnail, stream).check();
  const auto corner =
      frame.subview({.x = 100, .y = 100, .width = 401, .height = 201});
  gi::brightness_contrast(corner, corner, -0.2, 1, stream).check();
  gi::over(logo, frame, {.x = 100, .y = 100}, stream).check();
  gi::copy_planes(frame | views::resize(smaller.size()), smaller,
                  gi::chroma_siting::mpeg, stream)
      .check();
}

void to_patches(gi::image_view<const uchar3> photo, float* rows,
                cudaStream_t stream) {
  // Qwen2-VL's order, for an image of 46×26 patches.
  const gi::patch_view<float3> patches(
      rows, {644, 364}, {.patch = {14, 14}, .merge = 2, .repeats = 2});
  const auto fitted =
      photo | views::resize(patches.size(), gi::filter::pillow_bicubic);
  gi::convert(fitted, patches, stream).check();
}

void after_yolo(const float* raw, gi::image_view<uchar3> frame, int* count,
                gi::box* boxes, float* scores, int* classes,
                gi::workspace& work) {
  // 8,400 anchors, each with a box and the scores of 80 classes.
  const gi::image_view<const float> output(raw, {8400, 4 + 80});
  const gi::detection_table found{.count = count,
                                  .capacity = 300,
                                  .boxes = boxes,
                                  .scores = scores,
                                  .classes = classes};
  const auto where = gi::letterbox_placement(frame.size(), {640, 640});
  gi::detections(output, found, {.where = where}, work).check();
  gi::draw_boxes(frame, found.as_slots(), {.classes = classes}, work)
      .check();
}

void raw_camera(const void* samples, gi::extent size, std::size_t pitch,
                gi::image_view<uchar3> picture, cudaStream_t stream) {
  const gi::sensor_levels levels{.black = 64, .gains = {1.9F, 1, 1.5F}};
  const gi::bayer_view<gi::mipi10, gi::demosaic::malvar> raw(
      samples, size, pitch, gi::bayer_pattern::rggb, levels);
  const gi::lens lens{.camera = {2400, 0, 1920, 0, 2400, 1080, 0, 0, 1},
                      .coefficients = {-0.2, 0.05}};
  gi::copy(raw | views::undistort(lens) | views::linear_to_srgb<uchar3>(),
           picture, stream)
      .check();
}

void drawing(gi::image_view<uchar3> frame, const gi::figure* figures,
             int capacity, const int* count, const gi::font& font,
             gi::image_view<const char> labels, const float2* points,
             int point_count, cudaStream_t stream) {
  const gi::pen red{.colour = {255, 0, 0}, .thickness = 3};
  gi::draw_figures(frame, gi::figure::circle({960, 540}, 40, red)).check();
  const gi::slots<gi::figure> list{
      .items = figures, .capacity = capacity, .count = count};
  const gi::figure_data data{.font = &font,
                             .labels = labels,
                             .points = points,
                             .point_count = point_count};
  gi::draw_figures(frame, list, data, stream).check();
}

void camera_wall(
    const gi::view_list<gi::yuv_view<const gi::nv12>>& cameras,
    gi::yuv_view<gi::nv12> wall, cudaStream_t stream) {
  // Once: the sixteen tiles of a 4K frame.
  std::vector<decltype(wall.subview({}))> parts(16);
  for (int i = 0; i < 16; ++i)
    parts[i] = wall.subview(
        {.x = i % 4 * 960, .y = i / 4 * 540, .width = 960, .height = 540});
  const gi::view_list tiles(parts.data(), 16, stream);

  // For each frame: one launch.
  gi::letterbox(cameras, tiles, stream).check();
}

void grading(gi::yuv_view<const gi::p010> hdr, gi::yuv_view<gi::nv12> sdr,
             gi::image_view<const float> depths,
             gi::image_view<uchar3> shown, cudaStream_t stream) {
  // From a phone's HDR to what any screen shows, in one kernel.
  gi::hdr_to_sdr(hdr, sdr, gi::transfer::pq, 1000, stream).check();

  // Near is red, and where the sensor saw nothing is black.
  const auto coloured = views::colour_map(
      gi::colour_scale::turbo, {8, 0.5}, {.marker = gi::no_data{0}});
  gi::copy(depths | coloured, shown, stream).check();
}

void find_logo(gi::image_view<const std::uint8_t> grey,
               gi::image_view<const std::uint8_t> logo,
               gi::image_view<float> scores, gi::extremes<float>* best,
               gi::workspace& work) {
  const auto method = gi::match_method::ccoeff_normed;
  gi::match_template(grey, scores, logo, method, work).check();
  // best->max_at is where the logo's top left lies.
  gi::min_max(scores, best, work).check();
}
