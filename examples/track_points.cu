// gpuimg_track_points FIRST [SECOND]: follows a grid of points from one
// photograph to another, by Lucas and Kanade's method over a pyramid. It
// writes tracks.png. Without SECOND it shifts FIRST by a known amount, and
// fails if a point is found more than a quarter of a pixel off.
#include <algorithm>
#include <cstdio>
#include <gpuimg/gpuimg.cuh>
#include <stdexcept>
#include <vector>

#include "files.cuh"

namespace gi = gpuimg;
namespace views = gi::views;

constexpr int levels = 4;
constexpr int radius = 7;  // A point's window is 15 pixels a side.
constexpr int spacing = 32;
constexpr float2 known_shift{13.3F, -7.6F};

using grey_view = gi::image_view<const float>;

struct pyramid {
  grey_view level[levels];
};

struct track {
  float2 from;
  float2 shift;
  bool is_found;
};

__device__ float sum_over_warp(float value) {
  for (int lanes = 16; lanes > 0; lanes /= 2)
    value += __shfl_xor_sync(~0U, value, lanes);
  return value;
}

__device__ float brightness(grey_view image, float x, float y) {
  return gi::sample(image, {x, y}, gi::filter::linear,
                    gi::border::replicate);
}

/// One Gauss-Newton step towards the shift at which the windows match.
/// Returns false where the window has no corner to hold on to.
__device__ bool improve(grey_view first, grey_view second, float2 at,
                        float2& shift) {
  constexpr int side = 2 * radius + 1;
  float xx = 0, xy = 0, yy = 0, xt = 0, yt = 0;
  for (int n = int(threadIdx.x); n < side * side; n += 32) {
    const int row = n / side;
    const float x = at.x + float(n % side - radius);
    const float y = at.y + float(row - radius);
    const float dx =
        (brightness(first, x + 1, y) - brightness(first, x - 1, y)) / 2;
    const float dy =
        (brightness(first, x, y + 1) - brightness(first, x, y - 1)) / 2;
    const float dt = brightness(first, x, y) -
                     brightness(second, x + shift.x, y + shift.y);
    xx += dx * dx;
    xy += dx * dy;
    yy += dy * dy;
    xt += dx * dt;
    yt += dy * dt;
  }
  for (float* sum : {&xx, &xy, &yy, &xt, &yt}) *sum = sum_over_warp(*sum);

  // Shi and Tomasi's test: the gradients' smaller eigenvalue. It is near
  // zero in a flat window, and along an edge.
  const float weaker = (xx + yy - hypotf(xx - yy, 2 * xy)) / 2;
  if (weaker < 1e-5F * side * side + 0.05F * (xx + yy)) return false;
  const float determinant = xx * yy - xy * xy;
  shift.x += (yy * xt - xy * yt) / determinant;
  shift.y += (xx * yt - xy * xt) / determinant;
  return true;
}

/// From the coarsest level to the finest. Returns whether `at` was found.
__device__ bool follow(const pyramid& first, const pyramid& second,
                       float2 at, float2& shift) {
  bool has_corner = false;
  for (int l = levels - 1; l >= 0; --l) {
    const auto scale = float(1 << l);
    shift = {2 * shift.x, 2 * shift.y};
    for (int step = 0; step < 10; ++step)
      has_corner = improve(first.level[l], second.level[l],
                           {at.x / scale, at.y / scale}, shift);
  }
  return has_corner;
}

/// Each warp follows one point, and then back again. A point that does
/// not return to its start was lost on the way.
__global__ void track_points(pyramid first, pyramid second,
                             gi::image_view<track> tracks) {
  const float2 from = make_float2(float(spacing * (blockIdx.x + 1)),
                                  float(spacing * (blockIdx.y + 1)));
  float2 shift{};
  float2 back{};
  const bool is_found =
      follow(first, second, from, shift) &&
      follow(second, first, {from.x + shift.x, from.y + shift.y}, back) &&
      hypotf(shift.x + back.x, shift.y + back.y) < 0.1F;
  if (threadIdx.x == 0)
    tracks.store(blockIdx.x, blockIdx.y, {from, shift, is_found});
}

/// `images` keeps the levels' memory.
pyramid pyramid_of(const gi::image<uchar4>& photo,
                   std::vector<gi::image<float>>& images) {
  pyramid made;
  // Linear interpolation is only accurate in a smooth image.
  const auto grey = photo | views::convert<float>();
  gi::gaussian_blur(grey, images.emplace_back(grey.size()), {5, 5})
      .check();
  made.level[0] = images.back();
  for (int l = 1; l < levels; ++l) {
    const auto smaller = made.level[l - 1] | views::pyramid_down();
    gi::copy(smaller, images.emplace_back(smaller.size())).check();
    made.level[l] = images.back();
  }
  return made;
}

gi::image<uchar4> uploaded(const gi::host_image<uchar4>& photo) {
  gi::image<uchar4> on_device(photo.size());
  gi::copy(photo, on_device).check();
  return on_device;
}

gi::image<uchar4> shifted(const gi::image<uchar4>& photo) {
  gi::image<uchar4> moved(photo.size());
  const auto move = gi::affine::translate(known_shift.x, known_shift.y);
  gi::warp(photo, moved, move, gi::filter::cubic(-0.5),
           gi::border::replicate)
      .check();
  return moved;
}

int main(int argc, char** argv) try {
  if (argc != 2 && argc != 3) {
    std::fputs("usage: gpuimg_track_points FIRST [SECOND]\n", stderr);
    return 2;
  }
  const gi::host_image<uchar4> photo = read_image(argv[1]);
  const auto [width, height] = photo.size();
  if (std::min(width, height) < 2 * spacing)
    throw std::runtime_error("FIRST has a side under 64 pixels");
  const gi::image<uchar4> first = uploaded(photo);
  const gi::image<uchar4> second =
      argc == 3 ? uploaded(read_image(argv[2])) : shifted(first);

  const gi::extent grid{width / spacing - 1, height / spacing - 1};
  std::vector<gi::image<float>> images;
  gi::image<track> on_device(grid);
  gi::host_image<track> tracks(grid);
  track_points<<<dim3(grid.width, grid.height), 32>>>(
      pyramid_of(first, images), pyramid_of(second, images), on_device);
  if (const cudaError_t error = cudaGetLastError(); error != cudaSuccess)
    throw std::runtime_error(cudaGetErrorString(error));
  gi::copy(on_device, tracks).check();

  gi::host_image<uchar3> picture(photo.size());
  gi::convert(photo, picture).check();
  int found = 0;
  float worst = 0;
  for (int n = 0; n < grid.width * grid.height; ++n) {
    const auto [from, shift, is_found] =
        tracks(n % grid.width, n / grid.width);
    if (!is_found) continue;
    ++found;
    worst = std::max(worst, std::hypot(shift.x - known_shift.x,
                                       shift.y - known_shift.y));
    const gi::pen green{.colour = {0, 255, 90}, .thickness = 2};
    const float2 to{from.x + shift.x, from.y + shift.y};
    gi::draw_figures(picture, gi::figure::line(from, to, green)).check();
    gi::draw_figures(picture, gi::figure::circle(from, 2, green)).check();
  }
  write_png("tracks.png", picture);
  std::printf("found %d of %d points\n", found, grid.width * grid.height);
  if (argc == 3) return 0;
  std::printf("the worst is %.3f pixels off the known shift\n", worst);
  return found > 0 && worst <= 0.25F ? 0 : 1;
} catch (const std::exception& problem) {
  std::fprintf(stderr, "gpuimg_track_points: %s\n", problem.what());
  return 1;
}
