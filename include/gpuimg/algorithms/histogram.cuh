// Counting values into bins.
#pragma once

#include <gpuimg/algorithms/counting.cuh>
#include <gpuimg/algorithms/reduce.cuh>
#include <gpuimg/detail/thread/atomics.cuh>

namespace gpuimg {

/// `count` bins of equal width, from `low` to `high`. For integers `high` lies outside, as in OpenCV. For floats the
/// last bin holds it, as in NumPy.
struct bins {
  int count;
  double low;
  double high;
};

namespace detail {

inline constexpr int max_bins = 1 << 24;

template <class Channel>
concept level_channel = among<Channel, std::uint8_t, std::uint16_t>;

/// How many values a channel can have.
template <class Channel>
inline constexpr int level_count = 1 << 8 * min_of<int>(sizeof(Channel), 2);

/// A bin for each value.
template <class Channel>
struct each_level {
  static_assert(level_channel<Channel>,
                "gpuimg: this needs unsigned channels of 8 or 16 bits. Bring others there with stretch, or give a "
                "histogram its bins");

  static constexpr bool keeps_levels = true;

  GPUIMG_HOST_DEVICE static constexpr int count() { return level_count<Channel>; }
  GPUIMG_DETAIL_INLINE static int bin_of(Channel value) { return value; }
};

/// OpenCV's arithmetic. A `float` would put values near an edge in the wrong bin.
template <class Channel>
struct even_bins {
  static constexpr bool keeps_levels = false;
  bins given;
  double scale = given.count / (given.high - given.low);
  double shift = multiply(-scale, given.low);

  GPUIMG_HOST_DEVICE int count() const { return given.count; }

  /// -1 for a value outside the range.
  GPUIMG_DETAIL_INLINE int bin_of(Channel channel) const {
    const auto value = to_real<double>(channel);
    if (!is_between(value, given.low, given.high) || (std::is_integral_v<Channel> && value == given.high)) return -1;
    return clamp(int(add(multiply(value, scale), shift)), 0, given.count - 1);
  }
};

inline status check_bins(const bins& given) {
  if (given.count < 1 || given.count > max_bins)
    return failure(status_code::bad_size, "histogram has %d bins; it must have from 1 to %d", given.count, max_bins);
  const double width = given.high - given.low;
  if (is_between(width, 1e-300, 1e300) && width >= 1e-9 * std::abs(given.low)) return {};
  return failure(
      status_code::bad_value,
      "histogram range is from %g to %g; both must be finite, and high above low by a billionth of it or more",
      given.low, given.high);
}

template <class Image, class Bins>
status histogram_into(workspace& work, const Image& image, word* counts, const Bins& binning) {
  const std::size_t count = std::size_t(binning.count()) * channel_count<measured_of<Image>>;
  return run_measure(work, image, {{"counts", counts, count}}, [&](auto& all, const auto& source) {
    all.in_groups(source, [&](auto& some, const auto& part) {
      count_into(some, part, binning, {counts + count * unsigned(some.first), count});
    });
  });
}

template <class Image, class Bins>
host_image<word> histogram_and_wait(cudaStream_t stream, const Image& image, const Bins& binning) {
  return waited_for<word, Image>(
      {binning.count(), channel_count<measured_of<Image>>}, stream,
      [&](word* counts, workspace work) { return histogram_into(work, image, counts, binning); });
}

template <class Image>
using measured_channel = channel_t<measured_of<Image>>;

}  // namespace detail

/// How many values fall in each bin, as `cv::calcHist`. `counts` has the bins of each channel of each image, one after
/// the other. NaN and values outside the range do not count. Refuses more than 2^24 bins, and an empty range.
template <class Source>
status histogram(const Source& source, std::uint32_t* counts, bins range, detail::needed_workspace work) {
  if (status result = detail::check_bins(range); !result) return result;
  return detail::histogram_into(*work, source, counts, detail::even_bins<detail::measured_channel<Source>>{range});
}

/// The same with a bin for each value: 256 for bytes, and 65,536 for `uint16_t`.
template <class Source>
status histogram(const Source& source, std::uint32_t* counts, detail::needed_workspace work) {
  return detail::histogram_into(*work, source, counts, detail::each_level<detail::measured_channel<Source>>{});
}

/// The forms that wait give an image with a row of bins for each channel.
template <class Source>
host_image<std::uint32_t> histogram(const Source& source, bins range, cudaStream_t stream = nullptr) {
  detail::check_bins(range).check();
  return detail::histogram_and_wait(stream, source, detail::even_bins<detail::measured_channel<Source>>{range});
}

template <class Source>
host_image<std::uint32_t> histogram(const Source& source, cudaStream_t stream = nullptr) {
  return detail::histogram_and_wait(stream, source, detail::each_level<detail::measured_channel<Source>>{});
}

}  // namespace gpuimg
