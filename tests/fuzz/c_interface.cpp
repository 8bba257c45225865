// A libFuzzer target for the C interface, and through it for the run-time formats, on the CPU.
#include <fuzzer/FuzzedDataProvider.h>
#include <gpuimg/c.h>

#include <algorithm>
#include <bit>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <gpuimg/gpuimg.cuh>
#include <vector>

namespace gi = gpuimg;

namespace {

constexpr int bytes_a_pixel[] = {1, 4, 3, 3, 4, 4, 12, 12, 16, 16, 1, 1, 1, 1, 2, 2, 2, 1, 1, 1, 2};

/// Mostly small, and else one that cannot be a side.
int senseless_or_small(FuzzedDataProvider& input, int low, int high) {
  if (input.ConsumeIntegralInRange(0, 15) < 15) return input.ConsumeIntegralInRange(low, high);
  return input.ConsumeBool() ? input.ConsumeIntegralInRange(INT_MIN, -1)
                             : input.ConsumeIntegralInRange(gi::max_side + 1, INT_MAX);
}

double any_number(FuzzedDataProvider& input) {
  if (input.ConsumeIntegralInRange(0, 3) < 3) return input.ConsumeIntegralInRange(-2048, 2047) / 256.0;
  return std::bit_cast<double>(input.ConsumeIntegral<std::uint64_t>());
}

/// An image that owns exactly the bytes that it claims, if its description is sound at all.
struct fuzzed_image {
  gpuimg_image described{};
  std::vector<unsigned char> bytes;

  fuzzed_image(FuzzedDataProvider& input, const gpuimg_image* like) {
    gpuimg_image& image = described;
    image.format = like != nullptr && !input.ConsumeBool() ? like->format : senseless_or_small(input, 0, GPUIMG_I010);
    const bool same_size = like != nullptr && input.ConsumeBool();
    image.width = same_size ? like->width : senseless_or_small(input, 0, 70);
    image.height = same_size ? like->height : senseless_or_small(input, 0, 20);
    image.yuv_space = senseless_or_small(input, 0, GPUIMG_BT2020_FULL);
    const int pitch = input.ConsumeBool() ? senseless_or_small(input, 0, 1200) : 0;
    image.pitch = pitch > gi::max_side ? std::size_t(pitch) << 8 : std::size_t(pitch);
    const auto offset = input.ConsumeIntegralInRange<std::size_t>(0, 16);
    bytes.assign(offset + size(), input.ConsumeIntegral<unsigned char>());
    std::ranges::copy(input.ConsumeBytes<unsigned char>(std::min<std::size_t>(bytes.size(), 16)), bytes.begin());
    image.data = bytes.data() + (bytes.empty() ? 0 : offset);
  }

  std::size_t size() const {
    const auto [data, width, height, format, given, memory, space] = described;
    if (unsigned(format) > GPUIMG_I010 || width < 1 || width > 70 || height < 1 || height > 20 || given > 1200)
      return 0;
    const std::size_t pairs = std::size_t(width + 1) / 2;
    const std::size_t row =
        format == GPUIMG_YUYV || format == GPUIMG_UYVY ? 4 * pairs : std::size_t(width) * bytes_a_pixel[format];
    const std::size_t pitch = given == 0 ? row : given;
    if (format < GPUIMG_NV12 || format == GPUIMG_YUYV || format == GPUIMG_UYVY) return pitch * (height - 1) + row;
    const bool three =
        format == GPUIMG_I420 || format == GPUIMG_YV12 || (format >= GPUIMG_I422 && format != GPUIMG_NV16);
    const auto sample = std::size_t(bytes_a_pixel[format]);
    const std::size_t chroma_row = sample * (format == GPUIMG_I444 ? width : three ? pairs : 2 * pairs);
    const std::size_t chroma_pitch = given == 0                       ? chroma_row
                                     : three && format != GPUIMG_I444 ? (given / sample + 1) / 2 * sample
                                                                      : given;
    const int chroma_rows = format >= GPUIMG_I422 && format <= GPUIMG_NV16 ? height : (height + 1) / 2;
    return pitch * height + chroma_pitch * (chroma_rows * (three ? 2 : 1) - 1) + chroma_row;
  }
};

/// The C interface has no matrices, so these come straight from the library.
gi::status sample(FuzzedDataProvider& input, const gpuimg_image& from, const gpuimg_image& to) {
  if (from.format != GPUIMG_RGB8 || to.format != GPUIMG_RGB8) return {};
  const auto view = [](const gpuimg_image& image) {
    return gi::host_view<uchar3>(static_cast<uchar3*>(image.data), {image.width, image.height},
                                 image.pitch == 0 ? 3 * std::size_t(image.width) : image.pitch);
  };
  gi::homography deep;
  gi::affine flat;
  for (int i = 0; i < 9; ++i) deep.rows[i / 3][i % 3] = any_number(input);
  std::memcpy(flat.rows, deep.rows, sizeof flat.rows);
  const auto edge = [&](int i) {
    return std::abs(deep.rows[i / 3][i % 3]) > 1e38 ? INFINITY : float(deep.rows[i / 3][i % 3] * 9);
  };
  const gi::box wanted{edge(0), edge(1), edge(2), edge(3)};
  const gi::batch_view one(view(to), 1, 0);
  switch (input.ConsumeIntegralInRange(0, 10)) {
    case 0:
      return gi::warp(view(from), view(to), flat, gi::filter::cubic, gi::border::reflect_101);
    case 1:
      return gi::warp(view(from), view(to), flat, gi::filter::linear, gi::border::transparent);
    case 2:
      return gi::warp(view(from), view(to), deep, gi::filter::linear, gi::border::wrap);
    case 3:
      return gi::warp(view(from), one, gi::slots{&flat, 1});
    case 4:
      return gi::crop_resize(view(from), one, {&wanted, 1}, gi::filter::pillow_bilinear, gi::border::reflect);
    case 5:
      return gi::resize_centre_crop(view(from), view(to), senseless_or_small(input, 0, 99), gi::filter::linear);
    case 6:
      return gi::resize(view(from), view(to), gi::filter::pillow_nearest, wanted);
    case 7:
      return gi::resize(view(from), view(to), gi::filter::area, wanted);
    case 8:
      return gi::resize(view(from), view(to), gi::filter::pillow_lanczos, wanted);
    case 9:
      return gi::resize(
          view(from) | gi::views::pad({input.ConsumeIntegral<int>() >> 6, input.ConsumeIntegral<int>() >> 6},
                                      {input.ConsumeIntegral<int>(), senseless_or_small(input, -9, 9)}),
          view(to), gi::filter::linear, wanted);
    default:
      return gi::gaussian_blur(view(from), view(to),
                               {senseless_or_small(input, 0, 65), senseless_or_small(input, 0, 9)}, flat.rows[0][0]);
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  FuzzedDataProvider input(data, size);
  const int operation = input.ConsumeIntegralInRange(0, 7);
  const fuzzed_image source(input, nullptr);
  const fuzzed_image destination(input, &source.described);
  const std::vector<unsigned char> before = destination.bytes;
  const gpuimg_image* const from = &source.described;
  const gpuimg_image* const to = &destination.described;
  const gpuimg_options cpu{GPUIMG_CPU, nullptr};
  const int x = senseless_or_small(input, -9, 30);
  const int y = senseless_or_small(input, -9, 30);

  const int code = operation == 0   ? gpuimg_crop(from, to, x, y, &cpu).code
                   : operation == 1 ? gpuimg_resize(from, to, x, &cpu).code
                   : operation == 2 ? gpuimg_rotate(from, to, any_number(input), x, &cpu).code
                   : operation == 3 ? gpuimg_blend(from, to, to, any_number(input), &cpu).code
                   : operation == 4 ? gpuimg_over(from, to, x, y, &cpu).code
                   : operation == 5 ? gpuimg_convert(from, to, &cpu).code
                                    : int(sample(input, *from, *to).code());
  if (code != GPUIMG_SUCCESS && destination.bytes != before) std::abort();
  int format = 0;
  static_cast<void>(gpuimg_parse_format(input.ConsumeRandomLengthString(40).c_str(), &format));
  return 0;
}
