// The examples of the README and the manual, which quote this file line for line.
#include <thrust/reduce.h>

#include <cstdio>
#include <gpuimg/gpuimg.cuh>
#include <gpuimg/interop/runtime.cuh>
#include <gpuimg/interop/thrust.cuh>

namespace gi = gpuimg;

void first_example(const uchar3* pixels, std::size_t pitch, float* tensor, cudaStream_t stream) {
  gi::image_view<const uchar3> frame(pixels, {1920, 1080}, pitch);  // Device memory that you already have.

  gi::image<uchar3> thumb({640, 360});
  gi::resize(frame, thumb, gi::filter::linear, stream).check();  // The pixels of cv::resize.

  // Four steps, one kernel.
  namespace views = gi::views;
  auto square = frame | views::crop({420, 0, 1080, 1080}) | views::resize({224, 224}, gi::filter::pillow_bilinear);
  auto input = square | views::convert<float3>() | views::normalize({.485F, .456F, .406F}, {.229F, .224F, .225F});
  gi::copy(input, gi::planar_view<float3>(tensor, {224, 224}), stream).check();
}

void wrapping(uchar3* pixels, std::size_t pitch, cudaStream_t stream) {
  const gi::image_view<uchar3> frame(pixels, {1920, 1080}, pitch);  // Your memory. Nothing is copied.
  gi::image<float> grey({640, 360});                                // Memory of its own.

  gi::fill(frame.subview({0, 0, 1920, 40}), 0, stream).check();               // A function runs at once.
  gi::convert(frame | gi::views::resize(grey.size()), grey, stream).check();  // A step joins a chain.
}

void any_pixels(gi::image_view<const gi::bgr8> from_opencv, gi::image_view<float3> rgb) {
  gi::convert(from_opencv, rgb).check();  // The types say the rest: swap blue and red, and make 255 into 1.0.
}

void picking_a_filter(gi::image_view<const uchar3> photo, gi::image_view<uchar3> thumb) {
  gi::resize(photo, thumb, gi::filter::linear).check();           // As cv::resize.
  gi::resize(photo, thumb, gi::filter::pillow_bilinear).check();  // As Pillow, and smooth at any ratio.
}

void both_forms(gi::image_view<const uchar3> photo, gi::image_view<uchar3> thumb) {
  gi::resize(photo, thumb, gi::filter::area).check();                                  // A function,
  gi::copy(photo | gi::views::resize(thumb.size(), gi::filter::area), thumb).check();  // and the same as a step.
}

void turning(gi::image_view<const uchar3> photo, int exif_tag) {
  gi::image<uchar3> upright(gi::oriented_size(photo.size(), gi::orientation(exif_tag)));
  gi::orient(photo, upright, gi::orientation(exif_tag)).check();

  gi::image<uchar3> tilted(gi::rotated_size(upright.size(), gi::degrees(30)));
  gi::rotate(upright, tilted, gi::degrees(30), gi::filter::cubic, gi::border::replicate).check();
}

void finding_green(gi::image_view<uchar3> photo, gi::image_view<std::uint8_t> mask) {
  gi::brightness_contrast(photo, photo, 0.1, 1.2).check();  // In place.

  const auto hsv = photo | gi::views::rgb_to_hsv();
  gi::in_range(hsv, mask, uchar3{40, 80, 80}, uchar3{80, 255, 255}).check();  // 255 where it is green.
}

void removing_specks(gi::image_view<std::uint8_t> mask, gi::workspace& work) {
  gi::opening(mask, mask, {5, 5}, gi::shape::rectangle, work).check();  // Removes specks, in place.
}

void porting(gi::image_view<const uchar3> photo, gi::image_view<float> result, cudaStream_t stream) {
  // With OpenCV: resize(), cvtColor() and convertTo(), and two images between them.
  gi::convert(photo | gi::views::resize(result.size()), result, stream).check();
}

void reporting(gi::image_view<const float> source, gi::image_view<float> destination) {
  gi::status result = gi::crop(source, destination, {10, 10, 642, 642});
  if (!result) std::puts(result.message());  // destination is 641x641, but what is to be written to it is 642x642
}

struct spectrum {
  std::uint16_t band[6];
};
template <>
struct gpuimg::pixel_traits<spectrum> : gpuimg::packed_channels<std::uint16_t, 6> {};

struct grey_pair {
  std::uint8_t nibbles;
};
template <>
struct gpuimg::pixel_traits<grey_pair> {
  using channel_type = std::uint8_t;
  static constexpr int channel_count = 2;

  GPUIMG_HOST_DEVICE static channels<std::uint8_t, 2> unpack(grey_pair pixel) {
    return {std::uint8_t((pixel.nibbles >> 4) * 17), std::uint8_t((pixel.nibbles & 15) * 17)};
  }
  GPUIMG_HOST_DEVICE static grey_pair pack(channels<std::uint8_t, 2> values) {
    return {std::uint8_t(values[0] >> 4 << 4 | values[1] >> 4)};
  }
};

static_assert(gi::pixel<spectrum> && gi::pixel<grey_pair>);

void resizing(gi::image_view<const uchar4> logo, gi::image_view<uchar4> icon, cudaTextureObject_t object,
              gi::image_view<float> small) {
  gi::resize(logo, icon, gi::filter::pillow_lanczos.ignoring_alpha()).check();

  auto resize = gi::views::resize(icon.size(), gi::filter::area);
  gi::copy(logo | gi::views::premultiply() | resize | gi::views::unpremultiply(), icon).check();

  gi::resize(logo, icon, gi::filter::pillow_bilinear, {2.5F, 0, 97.5F, 80}).check();  // Left, top, right, bottom.

  const gi::box scaled{0, 0, float(icon.size().width / 0.3), float(icon.size().height / 0.3)};
  gi::resize(logo, icon, gi::filter::linear, scaled).check();  // cv::resize with fx = fy = 0.3.

  gi::resize_plan plan(logo.size(), icon.size(), gi::filter::pillow_lanczos);  // Once.
  gi::resize(logo, icon, plan).check();

  gi::resize(gi::texture_view<float>(object), small, gi::filter::cubic).check();
}

void warping(gi::image_view<const uchar3> photo, gi::image_view<uchar3> page, gi::image_view<uchar3> canvas) {
  auto flatten = gi::homography::from_points({{120, 80}, {900, 140}, {1010, 700}, {40, 620}},  // In the photo,
                                             {{0, 0}, {599, 0}, {599, 799}, {0, 799}});        // and on the page.
  gi::warp(photo, page, flatten, gi::filter::cubic, gi::border::replicate).check();

  auto place = gi::affine::translate(300, 200) * gi::affine::rotate(gi::degrees(15));  // Turn, then move.
  gi::warp(page, canvas, place, gi::filter::linear, gi::border::transparent).check();
}

void first_program() {
  gi::host_image<uchar3> photo({1920, 1080});  // Or a host_view of an array that you have.
  gi::fill(photo, uchar3{200, 100, 50}).check();

  gi::image<uchar3> on_device(photo.size());
  gi::image<uchar3> small({640, 360});
  gi::copy(photo, on_device).check();
  gi::resize(on_device, small, gi::filter::area).check();

  gi::host_image<uchar3> result(small.size());
  gi::copy(small, result).check();
}

void chaining(gi::image_view<const uchar3> photo, gi::image_view<float> result) {
  const auto shrink = gi::views::resize(result.size()) | gi::views::convert<float>();  // A step, with no source yet.
  const auto chain = photo | gi::views::flip(gi::axis::x) | shrink;                    // An image. Nothing has run.
  gi::copy(chain, result).check();                                                     // One kernel.
}

void with_a_workspace(gi::image_view<const uchar3> photo, gi::image_view<uchar3> result, cudaStream_t stream) {
  const auto chain = photo | gi::views::gaussian_blur({5, 5}) | gi::views::resize(result.size());
  gi::copy(chain, result, stream).check();  // One kernel, and no memory.

  gi::workspace work(stream);
  gi::copy(chain, result, work).check();                // As many launches as are fastest.
  std::puts(gi::describe(chain, result, work).text());  // 2 launches: stencil, short resample; 24883455 scratch bytes

  work.reserve(gi::scratch_bytes(chain, result)).check();  // Before a graph capture.
}

double sum_of_a_resized_crop(gi::image_view<const std::uint8_t> image) {
  const auto cut = gi::pixels(image | gi::views::crop({10, 10, 400, 300}) | gi::views::resize({40, 30}));
  return thrust::reduce(cut.begin(), cut.end(), 0.0);  // The sum has this value's type. A byte would overflow.
}

void clear_any_frame(void* pointer, const char* name) {
  gi::runtime::format format{};
  gi::runtime::parse(name, format).check();  // "RGB8", "bgra32f", "nv12", ...
  const gi::runtime::view frame{pointer, {1920, 1080}, format};
  gi::runtime::visit<gi::rgb8, gi::bgr8>(frame, [](auto typed) { return gi::fill(typed, 0); }).check();
}

gi::status from_nvdec(const std::uint8_t* surface, std::size_t pitch, gi::extent size, gi::image_view<uchar3> rgb) {
  const std::uint8_t* chroma = surface + pitch * ((size.height + 1) & ~1);
  const gi::yuv_view<const gi::nv12> frame({{surface, pitch}, {chroma, pitch}}, size, gi::yuv_space::bt709_limited);
  return gi::copy(frame, rgb);
}

void cleaning_up(gi::image_view<const std::uint16_t> depth, gi::image_view<std::uint8_t> shown, gi::workspace& work) {
  const auto filled = depth | gi::views::median_blur(5, gi::no_data{0});
  gi::copy(filled | gi::views::stretch<std::uint8_t>(), shown, work).check();
}

void measuring(gi::image_view<const float> heat, gi::image_view<const std::uint8_t> part,
               gi::batch_view<gi::image_view<const uchar3>> frames, gi::channels<gi::moments, 3>* results,
               gi::workspace& work) {
  const gi::extremes<float> found = gi::min_max(heat | gi::views::masked(part));  // Waits, and returns the value.
  std::printf("%g at (%d, %d)\n", found.max, found.max_at.x, found.max_at.y);

  gi::mean_deviation(frames, results, work).check();  // One result for each frame, in device memory. Does not wait.
}

void cutting_out_regions(gi::image_view<const std::uint8_t> mask, gi::image_view<std::int32_t> labels, int* count,
                         gi::box* boxes, gi::batch_view<gi::image_view<std::uint8_t>> crops, gi::workspace& work) {
  const gi::region_table table{count, crops.count(), boxes};
  gi::label(mask, labels, table, gi::neighbours::eight, 50, work).check();  // Drops regions of under 50 pixels.
  gi::copy(mask | gi::views::crop_resize(crops.size(), gi::slots{boxes, crops.count(), count}), crops, work).check();
}

gi::box following(gi::box crop, gi::box object) {
  const gi::affine cut = gi::affine::between(crop, {0, 0, 224, 224});
  const gi::affine flip = gi::orientation_matrix({224, 224}, gi::orientation::flip_x);
  const gi::box moved = (flip * cut)(object);
  return moved;
}

void going_back(gi::image_view<const float> logits, const float* scores, gi::image_view<std::uint8_t> mask) {
  const gi::placement where = gi::letterbox_placement(mask.size(), {640, 640});
  gi::threshold(logits | gi::views::unletterbox(where, {640, 640}), mask, 0).check();

  const gi::image_view<const float> maps(scores, {160, 160 * 21});  // A tensor of 21 × 160 × 160.
  gi::best_class(maps, mask, 21, where, {640, 640}).check();
}

void video(std::uint8_t* surface, std::size_t pitch, gi::image_view<uchar3> thumbnail,
           gi::image_view<const uchar4> logo, gi::yuv_view<gi::nv12> smaller, cudaStream_t stream) {
  const gi::yuv_view<gi::nv12> frame(surface, {3840, 2160}, pitch, gi::yuv_space::bt709_limited);
  gi::resize(frame, thumbnail, gi::filter::linear, stream).check();
  const auto corner = frame.subview({100, 100, 401, 201});
  gi::brightness_contrast(corner, corner, -0.2, 1, stream).check();
  gi::over(logo, frame, {100, 100}, stream).check();
  gi::copy_planes(frame | gi::views::resize(smaller.size()), smaller, gi::chroma_siting::mpeg, stream).check();
}

void raw_camera(const void* samples, gi::extent size, std::size_t pitch, gi::image_view<uchar3> picture,
                cudaStream_t stream) {
  const gi::sensor_levels levels{.black = 64, .gains = {1.9F, 1, 1.5F}};
  const gi::bayer_view<gi::mipi10, gi::demosaic::malvar> raw(samples, size, pitch, gi::bayer_pattern::rggb, levels);
  const gi::lens lens{{2400, 0, 1920, 0, 2400, 1080, 0, 0, 1}, {-0.2, 0.05}};
  gi::copy(raw | gi::views::undistort(lens) | gi::views::linear_to_srgb<uchar3>(), picture, stream).check();
}

void drawing(gi::image_view<uchar3> frame, const gi::figure* figures, int capacity, const int* count,
             const gi::font& font, gi::image_view<const char> labels, const float2* points, int point_count,
             cudaStream_t stream) {
  gi::draw_figures(frame, gi::figure::circle({960, 540}, 40, {.colour = {255, 0, 0}, .thickness = 3})).check();
  gi::draw_figures(frame, {figures, capacity, count}, {&font, labels, points, point_count}, stream).check();
}
