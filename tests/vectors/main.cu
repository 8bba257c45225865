// gpuimg_vectors FOLDER [--device]: runs the cases of FOLDER/cases.tsv on the images in FOLDER/pixels.bin.
#include <cmath>
#include <fstream>
#include <iostream>
#include <iterator>
#include <map>
#include <set>
#include <sstream>

#include "golden_case.cuh"

namespace {

using bytes = std::vector<std::uint8_t>;

const std::map<std::string, void (*)(const golden_case&)>& operations() {
  static const std::map<std::string, void (*)(const golden_case&)> known{{"resize", run_resize},
                                                                         {"resize_alpha", run_resize_alpha},
                                                                         {"rotate", run_rotate},
                                                                         {"convert", run_convert},
                                                                         {"blend", run_blend},
                                                                         {"over", run_over},
                                                                         {"warp_affine", run_warp_affine},
                                                                         {"warp_perspective", run_warp_perspective},
                                                                         {"gaussian_blur", run_gaussian_blur},
                                                                         {"erode", run_morphology},
                                                                         {"dilate", run_morphology},
                                                                         {"boundary", run_boundary},
                                                                         {"yuv_to_rgb", run_yuv_to_rgb},
                                                                         {"letterbox", run_letterbox},
                                                                         {"classify", run_classify}};
  return known;
}

std::size_t bytes_in(const stored_image& image) {
  static const std::map<std::string, std::size_t> pixel_bytes{{"gray8", 1},   {"gray16", 2},    {"gray32f", 4},
                                                              {"rgb8", 3},    {"bgr8", 3},      {"rgba8", 4},
                                                              {"rgb32f", 12}, {"planar32f", 12}};
  const auto width = std::size_t(image.size.width);
  const auto height = std::size_t(image.size.height);
  if (image.format == "yuyv" || image.format == "uyvy") return (width + 1) / 2 * 4 * height;
  if (std::set<std::string>{"nv12", "nv21", "i420", "yv12"}.contains(image.format))
    return width * height + (width + 1) / 2 * ((height + 1) / 2) * 2;
  if (!pixel_bytes.contains(image.format)) unsupported(image.format);
  return pixel_bytes.at(image.format) * width * height;
}

/// An image of a case: its pixels on the host and, if wanted, on the device.
class loaded_image {
 public:
  /// `field` is "format width height offset", or "-" for none.
  loaded_image(const std::string& field, const bytes& file) {
    if (field == "-") return;
    std::size_t offset = 0;
    std::istringstream(field) >> image_.format >> image_.size.width >> image_.size.height >> offset;
    if (offset + bytes_in(image_) > file.size()) throw std::runtime_error("an image lies outside pixels.bin");
    pixels.assign(file.data() + offset, file.data() + offset + bytes_in(image_));
  }

  stored_image place(bool on_device) {
    image_.data = pixels.data();
    if (on_device) {
      device_ = gi::image<std::uint8_t>(as_row().size());
      gi::copy(as_row(), device_).check();
      image_.data = device_.data();
    }
    return image_;
  }

  void download() { gi::copy(device_, as_row()).check(); }

  bytes pixels;

 private:
  gi::host_view<std::uint8_t> as_row() { return {pixels.data(), {int(pixels.size()), 1}}; }

  stored_image image_;
  gi::image<std::uint8_t> device_;
};

template <class Channel>
double largest_difference(const bytes& got, const bytes& expected) {
  const auto* ours = reinterpret_cast<const Channel*>(got.data());
  const auto* theirs = reinterpret_cast<const Channel*>(expected.data());
  double largest = 0;
  for (std::size_t i = 0; i < got.size() / sizeof(Channel); ++i) {
    const double difference = std::abs(double(ours[i]) - double(theirs[i]));
    if (std::isnan(difference)) return difference;
    largest = std::max(largest, difference);
  }
  return largest;
}

/// Throws if the case fails.
void run_line(const std::string& line, const bytes& file, bool on_device) {
  std::vector<std::string> fields;
  std::istringstream columns(line);
  for (std::string field; std::getline(columns, field, '\t');) fields.push_back(field);
  if (!operations().contains(fields.at(0))) unsupported(fields.at(0));

  loaded_image source(fields.at(3), file);
  loaded_image second(fields.at(4), file);
  loaded_image result(fields.at(5), file);
  const bytes expected = result.pixels;
  for (std::uint8_t& byte : result.pixels) byte ^= 0xc0;  // So that an unwritten pixel cannot pass.

  std::istringstream words(fields.at(1));
  const golden_case test{fields.at(0),
                         {std::istream_iterator<std::string>(words), {}},
                         source.place(on_device),
                         second.place(on_device),
                         result.place(on_device),
                         on_device};
  operations().at(test.operation)(test);
  if (on_device) result.download();

  const std::string& format = test.result.format;
  const auto compare = format.ends_with("32f")  ? largest_difference<float>
                       : format.ends_with("16") ? largest_difference<std::uint16_t>
                                                : largest_difference<std::uint8_t>;
  const double difference = compare(result.pixels, expected);
  if (!(difference <= std::stod(fields.at(2))))
    throw std::runtime_error((std::ostringstream() << "off by " << difference).str());
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<std::string> arguments(argv + 1, argv + argc);
  const bool on_device = std::erase(arguments, "--device") > 0;
  if (arguments.size() != 1) {
    std::cerr << "usage: gpuimg_vectors FOLDER [--device]\n";
    return 2;
  }
  if (int devices = 0; on_device && (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0)) {
    std::cout << "skipped: there is no GPU\n";
    return 77;
  }
  std::ifstream cases(arguments[0] + "/cases.tsv");
  std::ifstream pixels(arguments[0] + "/pixels.bin", std::ios::binary);
  if (!cases || !pixels) {
    std::cerr << "gpuimg_vectors: cannot read cases.tsv and pixels.bin in " << arguments[0] << "\n";
    return 2;
  }
  const bytes file(std::istreambuf_iterator<char>(pixels), {});

  int passed = 0;
  int total = 0;
  std::string line;
  std::getline(cases, line);  // The header.
  for (; std::getline(cases, line); ++total) {
    try {
      run_line(line, file, on_device);
      ++passed;
    } catch (const std::exception& problem) {
      std::cout << "FAILED " << line << ": " << problem.what() << "\n";
    }
  }
  std::cout << "passed " << passed << " of " << total << "\n";
  return passed == total && total > 0 ? 0 : 1;
}
