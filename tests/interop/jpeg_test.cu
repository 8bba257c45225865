// The parts of decoding that need no nvJPEG. python/tests/test_files.py holds the whole of it to Pillow.
#include <gpuimg/interop/jpeg_planes.cuh>

#include "support/testing.cuh"

namespace {

using jpeg_file = std::vector<unsigned char>;

/// A header of 40×30 pixels with these sampling factors, after the segments `before`, and then a scan.
jpeg_file jpeg_with(const jpeg_file& factors, const jpeg_file& before = {}, unsigned char frame = 0xc0,
                    const char* names = "\1\2\3\4") {
  const auto count = static_cast<unsigned char>(factors.size());
  jpeg_file file{0xff, 0xd8};
  file.insert(file.end(), before.begin(), before.end());
  file.insert(file.end(), {0xff, frame, 0, static_cast<unsigned char>(8 + 3 * count), 8, 0, 30, 0, 40, count});
  for (int c = 0; c < count; ++c) file.insert(file.end(), {static_cast<unsigned char>(names[c]), factors[c], 0});
  file.insert(file.end(), {0xff, 0xda, 0, 3, count, 1, 2, 3, 0xff, 0xd9});
  return file;
}

gi::detail::jpeg_header header_of(const jpeg_file& file) {
  gi::detail::jpeg_header header;
  header.read(file, 1200).check();
  return header;
}

const jpeg_file exif_6{0xff, 0xe1, 0, 30, 'E',  'x', 'i', 'f', 0, 0, 'I', 'I', 42, 0, 8, 0,
                       0,    0,    1, 0,  0x12, 1,   3,   0,   1, 0, 0,   0,   6,  0, 0, 0};

}  // namespace

TEST_CASE("A JPEG header gives the size, the subsampling, the colours and the orientation") {
  const auto usual = header_of(jpeg_with({0x22, 0x11, 0x11}, exif_6));
  REQUIRE((usual.size == gi::extent{40, 30} && usual.cell == gi::extent{2, 2} &&
           usual.turn == gi::orientation::rotate_270));
  REQUIRE((usual.suits_hardware && !usual.holds_rgb));
  REQUIRE(header_of(jpeg_with({0x11, 0x11, 0x11}, {}, 0xc0, "RGB")).holds_rgb);
  REQUIRE(!header_of(jpeg_with({0x11, 0x11, 0x11}, {0xff, 0xe0, 0, 6, 'J', 'F', 'I', 'F'}, 0xc0, "RGB")).holds_rgb);
  // The hardware decoder takes each of these, and gives other pixels.
  REQUIRE(!header_of(jpeg_with({0x22})).suits_hardware);
  REQUIRE(!header_of(jpeg_with({0x11}, {0xff, 0xdb, 0, 3, 0x10})).suits_hardware);
}

TEST_CASE("A JPEG header that is damaged, unsupported or too large is refused") {
  const auto read = [](const jpeg_file& file, int most = 1200) { return gi::detail::jpeg_header().read(file, most); };
  const jpeg_file sound = jpeg_with({0x21, 0x11, 0x11}, exif_6);
  require_refusal(read(sound, 1199), gi::status_code::bad_size, {"40x30", "1199"});
  require_refusal(read(jpeg_with({0x11, 0x11, 0x11, 0x11})), gi::status_code::bad_format, {"CMYK"});
  require_refusal(read(jpeg_with({0x11}, {}, 0xc9)), gi::status_code::bad_format, {"arithmetic"});
  require_refusal(read(jpeg_with({0x11, 0x22, 0x22})), gi::status_code::bad_format, {"subsampling"});
  for (std::size_t length = 0; length < sound.size(); ++length) REQUIRE(!read({sound.data(), sound.data() + length}));
  std::mt19937 random(1);
  for (int trial = 0; trial < 20000; ++trial) {
    jpeg_file file = sound;
    for (int n = 0; n < 3; ++n) file[random() % file.size()] = static_cast<unsigned char>(random());
    gi::detail::jpeg_header header;
    if (header.read(file, 1200) && (header.size.width * header.size.height > 1200 || header.cell.width < 1))
      FAIL(trial);
  }
}

TEST_CASE("JPEG planes become RGB as libjpeg's fancy upsampling has it, and upright") {
  using planes = gi::detail::jpeg_planes<gi::memory_space::host>;
  planes image{.full = {6, 2}, .chroma = {3, 1}, .shift = {1, 1}, .turn = gi::orientation::rotate_270};
  std::vector<unsigned char> bytes(image.bytes(), 100);
  image.data = bytes.data();
  for (int x = 0; x < 3; ++x)
    bytes[image.start(1) + x] = 128, bytes[image.start(2) + x] = static_cast<unsigned char>(128 + 10 * x);
  // Cr − 128 runs 0, 2.5, 7.5, 12.5, 17.5, 20. Those ties round down and up in turn, and red gains 1.402 times that.
  const int reds[] = {100, 103, 111, 117, 125, 128};
  gi::host_image<uchar3> upright({2, 6});
  gi::copy(image, upright).check();
  for (int y = 0; y < 6; ++y) REQUIRE((upright(1, y).x == reds[y] && upright(1, y).z == 100));
}
