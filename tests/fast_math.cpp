// Prints a hash of each operation's pixels, and fails unless bad values are refused. -ffast-math must change neither.
#include <cstdio>
#include <gpuimg/gpuimg.cuh>
#include <random>
#include <string_view>

namespace gi = gpuimg;
namespace views = gi::views;

namespace {

template <class P>
void print_results(const gi::host_image<P>& source) {
  const auto print = [&](const char* name, const auto& step) {
    const auto chain = source | step;
    gi::host_image<gi::pixel_t<decltype(chain)>> result(chain.size());
    gi::copy(chain, result).check();
    const std::string_view bytes(reinterpret_cast<const char*>(result.data()), result.pitch() * result.size().height);
    std::printf("%s of %zu bytes: %zx\n", name, sizeof(P), std::hash<std::string_view>()(bytes));
  };
  for (const gi::extent size : {gi::extent{64, 45}, gi::extent{131, 97}, gi::extent{13, 7}}) {
    print("area", views::resize(size, gi::filter::area));
    print("linear", views::resize(size));
    print("cubic", views::resize(size, gi::filter::cubic));
    print("lanczos4", views::resize(size, gi::filter::lanczos4));
    print("pillow_lanczos", views::resize(size, gi::filter::pillow_lanczos));
    print("pillow_nearest", views::resize(size, gi::filter::pillow_nearest));
  }
  print("rotate", views::rotate(gi::degrees(31), gi::filter::cubic));
  print("gaussian_blur", views::gaussian_blur({7, 5}, 1.3));
  print("gamma", views::gamma(2.2));
  print("hsv", views::rgb_to_hsv());
  print("blend", views::blend(source | views::flip(gi::axis::x), 0.3));
  print("normalize", views::convert<float3>() | views::normalize(0.485F, 0.229F));
}

bool refuses_bad_values(const gi::host_image<uchar3>& source, double nan, double infinity) {
  const auto refuses = [&](const auto& step) { return gi::check(source | step).code() == gi::status_code::bad_value; };
  bool all = refuses(views::warp({9, 9}, gi::affine(1, 2, 0, 2, 4, 0))) &&
             refuses(views::warp({9, 9}, gi::homography(1, 2, 0, 2, 4, 0, 0, 0, 1)));
  for (const double bad : {nan, infinity}) {
    all = all && refuses(views::rotate(gi::degrees(bad))) && refuses(views::rotate({gi::degrees(1), bad})) &&
          refuses(views::warp({9, 9}, gi::affine::translate(bad, 0))) && refuses(views::gamma(bad)) &&
          refuses(views::gaussian_blur({3, 3}, bad)) && refuses(views::blend(source, bad)) &&
          refuses(views::resize({9, 9}, gi::filter::cubic(bad))) && refuses(views::brightness_contrast(bad, 1)) &&
          refuses(views::resize({9, 9}, gi::filter::linear, {0, 0, float(bad), 1}));
  }
  return all;
}

}  // namespace

int main() {
  gi::host_image<uchar3> bytes({96, 60});
  std::mt19937 random(1);
  for (int i = 0; i < 96 * 60; ++i)
    bytes.data()[i] = {std::uint8_t(random()), std::uint8_t(random()), std::uint8_t(random())};
  gi::host_image<float3> floats(bytes.size());
  gi::convert(bytes, floats).check();
  print_results(bytes);
  print_results(floats);
  const bool refuses = refuses_bad_values(bytes, std::strtod("nan", nullptr), std::strtod("inf", nullptr));
  std::printf("bad values are %s\n", refuses ? "refused" : "accepted");
  return refuses ? 0 : 1;
}
