// The decoder and the encoder as C++ has them. python/tests/test_files.py holds their pixels to Pillow's.
#include <gpuimg/interop/nvjpeg.cuh>

#include "support/testing.cuh"

namespace {

struct slopes {
  GPUIMG_HOST_DEVICE uchar3 operator()(int x, int y) const {
    return {std::uint8_t(x), std::uint8_t(y), std::uint8_t((x + y) / 2)};
  }
};

void require_slopes(gi::image_view<const uchar3> decoded, gi::extent size) {
  REQUIRE(decoded.size() == size);
  gi::host_image<uchar3> got(size);
  gi::copy(decoded, got).check();
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      if (std::abs(got(x, y).x - x) + std::abs(got(x, y).y - y) + std::abs(got(x, y).z - (x + y) / 2) > 12)
        FAIL(x << ", " << y);
    }
  }
}

}  // namespace

TEST_CASE("JPEG files come back as they were encoded, and a damaged one spoils no other", "[.gpu]") {
  const std::vector<gi::extent> sizes{{201, 133}, {64, 64}, {1, 1}, {255, 254}};
  gi::jpeg_encoder encoder;
  std::vector<std::vector<std::uint8_t>> files;
  for (const gi::extent size : sizes)
    files.push_back(
        encoder.encode(gi::views::generate(size, slopes{}), {.quality = 98, .subsamples = size.width != 255}));
  files[1].resize(files[1].size() / 2);
  for (const bool may_use_hardware : {false, true}) {
    gi::jpeg_decoder decoder(nullptr, {.may_use_hardware = may_use_hardware});
    // Earlier batches stay whole while they are held.
    const gi::jpeg_images first = decoder.decode(files);
    for (int batch = 0; batch < 3; ++batch) require_slopes(decoder.decode(std::span(files).last(1))[0], sizes[3]);
    REQUIRE(decoder.decode(std::span(files).first(0)).count() == 0);
    for (const int index : {0, 2, 3}) require_slopes(first[index], sizes[index]);
    require_refusal(first.status_of(1), gi::status_code::bad_value, {"file 1", "cut short"});
    REQUIRE_THROWS_AS(first.check(), gi::error);
  }
  gi::jpeg_decoder wary(nullptr, {.most_pixels = 201 * 133});
  const gi::jpeg_images some = wary.decode(files);
  REQUIRE(some.status_of(0));
  require_refusal(some.status_of(3), gi::status_code::bad_size, {"255x254"});
}
