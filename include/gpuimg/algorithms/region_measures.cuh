// The shape of each labelled region, and the values that another image has there.
//
// Threads add to a region's totals in any order, so all totals are whole numbers. That keeps their bits the same.
#pragma once

#include <gpuimg/algorithms/reduce.cuh>
#include <gpuimg/core/matrix.cuh>
#include <gpuimg/detail/thread/atomics.cuh>

namespace gpuimg {

/// Of a region's pixels, each counted as a point. All is zero for a label that no pixel has.
struct region_shape {
  double area;
  position centroid;
  double xx;  ///< The variances of x and y, and their covariance: the central second moments over the area.
  double xy;
  double yy;
  double degrees;  ///< Of its longest axis, counter-clockwise on screen from the x axis: over -90, and up to 90.
};

/// Of one channel in one region. NaN is left out, and all is zero where no value is left.
struct region_value {
  double mean;
  double min;
  double max;
};

namespace detail {

/// `Summed` totals that add up, and may wrap round, and then `Kept` of which the largest counts. All start at zero.
template <int Summed, int Kept>
struct running_totals {
  long_word values[Summed + Kept];

  GPUIMG_DETAIL_INLINE void join(const running_totals& more) {
    GPUIMG_DETAIL_UNROLL
    for (int i = 0; i < Summed + Kept; ++i)
      values[i] = i < Summed ? values[i] + more.values[i] : max_of(values[i], more.values[i]);
  }

  GPUIMG_DETAIL_INLINE void join_atomically(const running_totals& more) {
    GPUIMG_DETAIL_UNROLL
    for (int i = 0; i < Summed + Kept; ++i)
      i < Summed ? atomic_add(values[i], more.values[i]) : atomic_max(values[i], more.values[i]);
  }
};

template <class P>
GPUIMG_DETAIL_INLINE auto label_in(const P& own) {
  if constexpr (instance_of<P, pixel_pair>) {
    return label_in(own.first);
  } else {
    static_assert(std::is_integral_v<P>, "gpuimg: labels have one channel of whole numbers");
    return own;
  }
}

/// Joins `rule.of(pixel, x, y, image, entry)` into each region's totals. A thread keeps them while its label stays, and
/// neighbouring lanes that end with one label join theirs. Else a large region's pixels would queue up at its entry.
template <class Rule>
struct total_regions : pass_defaults {
  static constexpr const char* name = "totals";
  static constexpr int length = 4;
  static constexpr int rows = 8;
  using totals = typename Rule::totals;

  struct pending {
    totals own;
    int entry;
    bool is_cut;  ///< The head flag of a segmented scan: the entry changes within the lanes joined so far.
  };

  struct storage {
    block_scan<pending, threads> scan;
    int entries[threads];
  };

  Rule rule;
  image_arrays<totals> results;

  GPUIMG_HOST_DEVICE static extent tile() { return {32 * length, threads / 32 * rows}; }

  template <class Block, class Source>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage& shared, const Source& source, int image, rect tile) const {
    typename Block::template per_thread<pending> held;
    const auto flush = [&](const pending& own) {
      if (own.entry >= 0) results[image][own.entry].join_atomically(own.own);
    };
    block.warp_phase([&](unsigned thread) {
      pending own{{}, -1, false};
      const point first{tile.x + int(thread % 32) * length, tile.y + int(thread / 32) * rows};
      for (int y = first.y; y < min_of(first.y + rows, source.size().height) && first.x < source.size().width; ++y) {
        const auto run = read_run<length>(source, first.x, y);
        GPUIMG_DETAIL_UNROLL
        for (int i = 0; i < length; ++i) {
          const long_word entry = long_word(label_in(run[i])) - 1;
          if (entry >= results.count || first.x + i >= source.size().width) continue;
          if (int(entry) != own.entry) {
            flush(own);
            own = {{}, int(entry), false};
          }
          own.own.join(rule.of(run[i], first.x + i, y, image, own.entry));
        }
      }
      held[thread] = own;
      shared.entries[thread] = own.entry;
    });
    shared.scan.scan_warps(block, held, [](const pending& before, pending own) {
      const bool goes_on = !own.is_cut && own.entry == before.entry;
      if (goes_on) own.own.join(before.own);
      own.is_cut = !goes_on || before.is_cut;
      return own;
    });
    block.warp_phase([&](unsigned thread) {
      if (thread % 32 == 31 || shared.entries[thread + 1] != held[thread].entry) flush(held[thread]);
    });
  }
};

/// Writes `Rule::finish(totals)`.
template <class Rule, class Result>
struct finish_regions : pass_defaults {
  static constexpr const char* name = "regions";

  image_arrays<typename Rule::totals> totals;
  image_arrays<Result> results;

  GPUIMG_HOST_DEVICE static extent tile() { return {threads, 1}; }

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage&, no_source, int image, rect tile) const {
    block.warp_phase([&](unsigned thread) {
      if (const int entry = tile.x + int(thread); unsigned(entry) < results.count)
        results[image][entry] = Rule::finish(totals[image][entry]);
    });
  }
};

template <class Passes, class Source, class Rule>
auto totals_by(Passes& all, const Source& source, const Rule& rule, int capacity) {
  const auto totals = all.template arrays<typename Rule::totals>(unsigned(capacity));
  all.clear(totals);
  all.read(source, [&](const auto& chain) { all.run(total_regions<Rule>{{}, rule, totals}, all.size, chain); });
  return totals;
}

struct shape_rule {
  using totals = running_totals<6, 0>;

  template <class Label>
  GPUIMG_DETAIL_INLINE static totals of(Label, word x, word y, int, int) {
    return {{1, x, y, long_word{x} * x, long_word{x} * y, long_word{y} * y}};
  }

  /// The sums are first moved, exactly, to a whole pixel near the centroid. What has wrapped round then fits.
  GPUIMG_DETAIL_INLINE static region_shape finish(const totals& sums) {
    const auto [area, x, y, xx, xy, yy] = sums.values;
    if (area == 0) return {};
    const auto covariance = [count = area](long_word product, long_word a, long_word b) {
      const auto moved = std::int64_t(product - a / count * b - b / count * (a % count));
      return divide(add(double(moved), -divide(double(a % count * (b % count)), double(count))), double(count));
    };
    region_shape own{double(area),         {divide(double(x), double(area)), divide(double(y), double(area))},
                     covariance(xx, x, x), covariance(xy, x, y),
                     covariance(yy, y, y), 0};
    own.degrees = multiply(0.5, degrees_towards({add(own.xx, -own.yy), multiply(-2.0, own.xy)}));
    return own;
  }
};

/// For each channel: a count and a sum, and then the largest value and the least as keys. A float's sum takes a second
/// pass, in a fixed point that suits the region's largest value.
template <class P>
struct value_rule {
  static constexpr int count = channel_count<P>;
  static constexpr bool is_exact = std::is_integral_v<channel_t<P>> && sizeof(channel_t<P>) <= 4;
  using totals = running_totals<2 * count, 2 * count>;

  image_arrays<totals> first_pass{};

  template <class Label>
  GPUIMG_DETAIL_INLINE totals of(const pixel_pair<Label, P>& pair, int, int, int image, int entry) const {
    totals own{};
    GPUIMG_DETAIL_UNROLL
    for (int c = 0; c < count; ++c) {
      const auto value = detail::unpack(pair.second)[c];
      if (is_missing(value)) continue;
      own.values[c] = 1;
      if constexpr (is_exact) {
        own.values[count + c] = long_word(value);
        own.values[2 * count + c] = long_word(value) + whole_bias;
      } else {
        const auto real = double(to_real<real_t<channel_t<P>>>(value));
        if (first_pass.all != nullptr && is_finite(real))
          own.values[count + c] = long_word(std::llrint(std::ldexp(real, shift_for(first_pass[image][entry], c))));
        const auto bits = __builtin_bit_cast(long_word, real);
        own.values[2 * count + c] = bits ^ (bits >= whole_bias ? ~0ULL : whole_bias);
      }
      own.values[3 * count + c] = ~own.values[2 * count + c];
    }
    return own;
  }

  GPUIMG_DETAIL_INLINE static channels<region_value, count> finish(const totals& all) {
    channels<region_value, count> own{};
    for (int c = 0; c < count; ++c) {
      if (all.values[c] == 0) continue;
      const double least = value_of(~all.values[3 * count + c]);
      const double most = value_of(all.values[2 * count + c]);
      const double mean = std::ldexp(divide(double(std::int64_t(all.values[count + c])), double(all.values[c])),
                                     is_exact ? 0 : -shift_for(all, c));
      // The sum leaves infinities out. One of them is the mean, and two of opposite signs give NaN.
      own[c] = {is_finite(least) ? (is_finite(most) ? mean : most) : least, least, most};
      if (!is_finite(least) && !is_finite(most) && least != most) own[c].mean = not_a_number();
    }
    return own;
  }

 private:
  static constexpr long_word whole_bias = 1ULL << 63;

  GPUIMG_DETAIL_INLINE static double value_of(long_word key) {
    if constexpr (is_exact) {
      return double(std::int64_t(key - whole_bias));
    } else {
      return __builtin_bit_cast(double, key ^ (key >= whole_bias ? whole_bias : ~0ULL));
    }
  }

  /// By how many bits a region's values can be moved up, so that their sum still fits.
  GPUIMG_DETAIL_INLINE static int shift_for(const totals& all, int c) {
    const auto exponent = [&](long_word key) { return int(bits_without_sign(value_of(key)) >> 52) - 1022; };
    return 61 - highest_bit(word(all.values[c])) -
           max_of(exponent(all.values[2 * count + c]), exponent(~all.values[3 * count + c]));
  }
};

struct region_names {
  static constexpr const char* source_name = "labels";
  static constexpr const char* second_name = "image";
};

/// Calls `measure(passes, chain, finish)`, which hands a rule and its totals to `finish`.
template <class Source, class Result, class Measure>
status measure_regions(workspace& work, const Source& source, Result* results, int capacity, Measure measure) {
  if (capacity < 0 || capacity > 1 << 30)
    return failure(status_code::bad_size, "capacity is %d; it must be from 0 to 2^30", capacity);
  return run_measure(work, source, {{"results", results, std::size_t(capacity)}}, [&](auto& all, const auto& chain) {
    all.in_groups(chain, [&](auto& some, const auto& part) {
      const image_arrays<Result> own{image_arrays<Result>{results, std::size_t(capacity)}[some.first],
                                     std::size_t(capacity)};
      measure(some, part, [&]<class Rule>(const Rule&, auto totals) {
        some.run(finish_regions<Rule, Result>{{}, totals, own}, {capacity, 1});
      });
    });
  });
}

}  // namespace detail

/// Measures the regions of an image of labels, such as `label` writes. Label `n` has entry `n - 1`, and each image
/// `capacity` entries. Other labels are left out. Refuses an image whose longer side cubed, times the shorter, passes
/// 2^65.
template <class Labels>
status region_shapes(const Labels& labels, region_shape* shapes, int capacity, detail::needed_workspace work) {
  return detail::measure_regions(*work, labels, shapes, capacity, [&](auto& all, const auto& chain, auto finish) {
    const double longer = detail::max_of(all.size.width, all.size.height);
    if (longer * longer * all.size.width * all.size.height > 0x1p65 && all.split.result)
      all.split.result = detail::failure(status_code::bad_size, "labels is %dx%d, which is too long for second moments",
                                         all.size.width, all.size.height);
    finish(detail::shape_rule{}, detail::totals_by(all, chain, detail::shape_rule{}, capacity));
  });
}

/// The same for what `image` holds in each region. The mean of integers of up to 32 bits is from an exact sum. Any
/// other is off by at most 2^-31 of the region's largest value. Refuses images of two sizes.
template <class Labels, class Image>
status region_values(const Labels& labels, const Image& image,
                     per_channel<region_value, detail::pixel_of<const Image>>* values, int capacity,
                     detail::needed_workspace work) {
  using rule = detail::value_rule<detail::pixel_of<const Image>>;
  const auto both = labels | detail::combined_with(image, detail::pair_up<detail::region_names>{});
  auto* const results = reinterpret_cast<channels<region_value, rule::count>*>(values);
  return detail::measure_regions(*work, both, results, capacity, [&](auto& all, const auto& chain, auto finish) {
    const auto totals = detail::totals_by(all, chain, rule{}, capacity);
    finish(rule{}, rule::is_exact ? totals : detail::totals_by(all, chain, rule{totals}, capacity));
  });
}

}  // namespace gpuimg
