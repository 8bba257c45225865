// Sharpening by the difference from a blur.
#pragma once

#include <gpuimg/ops/blend.cuh>
#include <gpuimg/ops/blur.cuh>

namespace gpuimg {
namespace detail {

template <class P>
struct add_detail {
  static constexpr const char* source_name = "source";
  static constexpr const char* second_name = "source";
  using channel = channel_t<P>;
  using real = real_t<channel>;

  double sigma;
  real amount;
  real least;

  GPUIMG_DETAIL_INLINE P operator()(const P& own, const P& blurred) const {
    return mix_channels(own, blurred, [&](channel sharp, channel soft) {
      const real fine = add(to_real<real>(sharp), -to_real<real>(soft));
      return pick(std::abs(fine) < least, sharp, saturate<channel>(multiply_add(fine, amount, to_real<real>(sharp))));
    });
  }

  status check() const {
    if (!is_between(sigma, 1e-3, 500))
      return failure(status_code::bad_value, "unsharp_mask sigma is %g; it must be from 0.001 to 500", sigma);
    if (status result = check_finite("unsharp_mask amount", amount); !result) return result;
    return check_finite("unsharp_mask threshold", least);
  }
};

}  // namespace detail

namespace views {

/// Each channel plus `amount` times its difference from a Gaussian blur, unless that difference is less than
/// `threshold`, in the pixels' own numbers. Refuses a sigma that is not from 0.001 to 500.
inline auto unsharp_mask(double sigma, double amount = 1, double threshold = 0) {
  return detail::adaptor{[=]<class Source>(Source source) {
    using operation = detail::add_detail<pixel_t<Source>>;
    using real = typename operation::real;
    const double sound = detail::is_between(sigma, 1e-3, 500) ? sigma : 1;  // So that a refusal names this step.
    return detail::combine(source, source | detail::blur_within("unsharp_mask's blur", gaussian_blur({}, sound)),
                           operation{sigma, real(amount), real(threshold)});
  }};
}

}  // namespace views

/// Writes what its view gives. In place it needs a workspace.
template <class Source, class Destination, detail::or_stream<double> Amount = double,
          detail::or_stream<double> Threshold = detail::left_out<double>, detail::stream_like Stream = cudaStream_t>
status unsharp_mask(const Source& source, Destination&& destination, double sigma, Amount&& amount = 1,
                    Threshold&& threshold = {0}, Stream&& stream = nullptr) {
  const auto step = [&](const auto&... options) { return views::unsharp_mask(sigma, options...); };
  return detail::write_step(source, destination, step, amount, threshold, stream);
}

}  // namespace gpuimg
