// How well a template matches an image, at each place.
#pragma once

#include <gpuimg/algorithms/correlate.cuh>
#include <gpuimg/detail/block/block_scan.cuh>
#include <gpuimg/ops/copy.cuh>

namespace gpuimg {

/// OpenCV's methods, with its numbers. The best match has the least `sqdiff`, and otherwise the largest score.
enum class match_method { sqdiff, sqdiff_normed, ccorr, ccorr_normed, ccoeff, ccoeff_normed };

/// The longest side of a template, in pixels.
inline constexpr int max_template = 256;

namespace detail {

/// Gives the two images the checks and the size of a step.
template <readable_image Source, readable_image Pattern>
struct matched {
  static constexpr step_traits traits{.reads_table = true, .names = {nullptr, "template"}};

  Source source;
  Pattern pattern;
  using inputs = gpuimg::inputs<&matched::source, &matched::pattern>;

  GPUIMG_HOST_DEVICE extent size() const {
    return {source.size().width - pattern.size().width + 1, source.size().height - pattern.size().height + 1};
  }

  /// It is never read.
  GPUIMG_HOST_DEVICE float operator()(int, int) const { return 0; }

  template <class Other, class OtherPattern>
  matched<Other, OtherPattern> with_inputs(const Other& other, const OtherPattern& other_pattern) const {
    return {other, other_pattern};
  }

  status check() const {
    const extent sides = pattern.size();
    if (!is_empty(sides) && !is_empty(size()) && max_of(sides.width, sides.height) <= max_template) return {};
    return failure(status_code::bad_size,
                   "template is %dx%d; each side must be from 1 to %d, and fit the source, which is %dx%d", sides.width,
                   sides.height, max_template, source.size().width, source.size().height);
  }
};

template <class Source, class Pattern>
auto matched_with(const Source& source, const Pattern& pattern) {
  using both = matched<held_t<Source>, held_t<Pattern>>;
  static_assert(std::is_same_v<pixel_of<const Source>, pixel_of<const Pattern>>,
                "gpuimg: match_template needs an image and a template of one pixel type");
  static_assert(!size_varies<both>, "gpuimg: match_template takes one image or a batch_view, and no view_list");
  return both{as_source(source), as_source(pattern)};
}

/// The sum of some values of one channel, and the sum of their squares.
template <class Sum>
struct alignas(2 * sizeof(Sum)) power_sums {
  Sum values;
  Sum squares;

  GPUIMG_DETAIL_INLINE void take(Sum value) { *this = {plus{}(values, value), with_product(squares, value, value)}; }
  GPUIMG_DETAIL_INLINE power_sums operator+(power_sums more) const {
    return {plus{}(values, more.values), plus{}(squares, more.squares)};
  }
};

/// A block copies one channel of a template, and sums it.
template <class P>
struct take_template : pass_defaults {
  static constexpr const char* name = "template";
  using sum = product_sum<channel_t<P>>;
  using storage = block_scan<power_sums<sum>, threads>;

  scratch_planes<sum> copy;
  image_arrays<power_sums<sum>> sums;

  GPUIMG_HOST_DEVICE static extent tile() { return {1, 1}; }

  template <class Block, class Pattern>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage& shared, const Pattern& pattern, int image,
                                       rect tile) const {
    typename storage::per_thread own{};
    block.warp_phase([&](unsigned thread) {
      for (int i = int(thread); i < copy.size.width * copy.size.height; i += threads) {
        const point at{i % copy.size.width, i / copy.size.width};
        own[thread].take(copy(image, tile.x, at.x, at.y) = as_factor(picked_channel(P(pattern(at.x, at.y)), tile.x)));
      }
    });
    shared.scan_warps(block, own, plus{});
    block.warp_phase([&](unsigned thread) {
      if (thread == 0) sums[image][tile.x] = shared.total(plus{});
    });
  }
};

/// Sums the columns of the windows. Sliding sums would carry a float's rounding, or its NaN, on to other windows.
template <class P>
struct sum_window_columns : pass_defaults {
  static constexpr const char* name = "columns";
  static constexpr int length = sizeof(P) <= 4 ? 4 : 1;
  using sums = power_sums<product_sum<channel_t<P>>>;

  scratch_planes<sums> columns;
  int rows;

  GPUIMG_HOST_DEVICE static extent tile() { return {32 * length, threads / 32}; }

  template <class Block, class Source>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage&, const Source& source, int image, rect tile) const {
    block.warp_phase([&](unsigned thread) {
      const point at{tile.x + int(thread % 32) * length, tile.y + int(thread / 32)};
      if (!contains(columns.size, at.x, at.y)) return;
      sums own[length][channel_count<P>] = {};
      const auto each_value = [](auto visit) {
        GPUIMG_DETAIL_UNROLL
        for (int i = 0; i < length * channel_count<P>; ++i) visit(i % length, i / length);
      };
      const auto add_rows = [&](auto read) {
        for (int y = at.y; y < at.y + rows; ++y)
          each_value([&, run = read(y)](int i, int c) { own[i][c].take(as_factor(detail::unpack(run[i])[c])); });
      };
      if (can_load_chain<length, 4>(source, {at.x, at.y, length, rows})) {
        add_rows([&](int y) { return load_chain<length, 4>(source, at.x, y); });
      } else {
        add_rows([&](int y) { return gather_run<length>(source, at.x, y); });
      }
      each_value([&](int i, int c) {
        if (at.x + i < columns.size.width) columns(image, c, at.x + i, at.y) = own[i][c];
      });
    });
  }
};

/// Turns the sums into each method's score, for `write_out`.
template <class P>
struct match_scores {
  using sum = product_sum<channel_t<P>>;

  scratch_planes<sum> products;
  scratch_planes<power_sums<sum>> columns;
  image_arrays<power_sums<sum>> of_pattern;
  extent sides;
  match_method method;

  template <int N>
  GPUIMG_DETAIL_INLINE pixel_run<float, N> run(int image, int x, int y) const {
    const double area = sides.width * sides.height;
    terms all[N] = {};
    for (int c = 0; c < channel_count<P> && y < products.size.height; ++c) {
      power_sums<sum> windows[N] = {};
      for (int k = 0; method != match_method::ccorr && k < min_of(sides.width + N - 1, columns.size.width - x); ++k) {
        const power_sums<sum> column = columns(image, c, x + k, y);
        GPUIMG_DETAIL_UNROLL
        for (int i = 0; i < N; ++i) {
          if (word(k - i) < word(sides.width)) windows[i] = windows[i] + column;
        }
      }
      GPUIMG_DETAIL_UNROLL
      for (int i = 0; i < N; ++i) {
        if (x + i < products.size.width)
          all[i].add_channel(products(image, c, x + i, y), windows[i], of_pattern[image][c],
                             method >= match_method::ccoeff ? area : 0);
      }
    }
    return make_run<float, N>([&](int i) {
      const double own = score(all[i], area);
      return is_nan(own) ? float(not_a_number()) : float(own);
    });
  }

 private:
  /// Over all channels. For `ccoeff` they are about each channel's mean, and times the area, which keeps them whole.
  struct terms {
    double product;
    double window;
    double pattern;

    GPUIMG_DETAIL_INLINE void add_channel(double own_product, power_sums<sum> of_window, power_sums<sum> own_pattern,
                                          double area) {
      const auto centred = [&](double sum_of_products, double a, double b) {
        return area > 0 ? weigh(area, sum_of_products, -a, b) : sum_of_products;
      };
      // In a flat window of floats, rounding leaves less than 1e-12 of the squares. One byte that differs leaves more.
      const auto energy = [&](power_sums<sum> own) {
        const double left = centred(own.squares, own.values, own.values);
        return left <= multiply(multiply(area, double(own.squares)), 1e-12) ? 0 : left;
      };
      product = add(product, centred(own_product, of_window.values, own_pattern.values));
      window = add(window, energy(of_window));
      pattern = add(pattern, energy(own_pattern));
    }
  };

  GPUIMG_DETAIL_INLINE double score(const terms& own, double area) const {
    const double difference = max_of(add(add(own.window, own.pattern), multiply(-2.0, own.product)), 0.0);
    if (method == match_method::sqdiff) return difference;
    if (method == match_method::ccorr) return own.product;
    if (method == match_method::ccoeff) return divide(own.product, area);
    const bool is_difference = method == match_method::sqdiff_normed;
    const double scale = std::sqrt(multiply(own.window, own.pattern));
    return scale == 0 ? double(is_difference && difference != 0)
                      : clamp(divide(is_difference ? difference : own.product, scale), -1.0, 1.0);
  }
};

template <class Passes, class Source, class Pattern>
match_scores<pixel_t<Source>> score_matches(Passes& all, const matched<Source, Pattern>& both, match_method method) {
  using P = pixel_t<Source>;
  using sum = product_sum<channel_t<P>>;
  constexpr int count = channel_count<P>;
  const extent sides = both.pattern.size();
  const extent across{method == match_method::ccorr ? 0 : both.source.size().width, all.size.height};
  const auto weights = scratch_planes<sum>::in(all, sides, count);
  const match_scores<P> scores{scratch_planes<sum>::in(all, all.size, count),
                               scratch_planes<power_sums<sum>>::in(all, across, count),
                               all.template arrays<power_sums<sum>>(count), sides, method};
  all.read(both.pattern,
           [&](const auto& chain) { all.run(take_template<P>{{}, weights, scores.of_pattern}, {count, 1}, chain); });
  const auto source = all.split.loadable(both.source, all.images);
  const correlate_pass<P, Passes::space> correlate{{{}, weights, scores.products}};
  all.run(correlate, correlate.area(), source);
  all.run(sum_window_columns<P>{{}, scores.columns, sides.height}, across, source);
  return scores;
}

}  // namespace detail

/// Writes a `float` for each place at which `pattern` lies within `source`, as `cv::matchTemplate`. So the
/// destination's size is the source's, less the template's, plus 1. The template is one image, or a batch as long as
/// the source.
///
/// Sums of integers of up to 16 bits are exact. Where a normalized method would divide by zero, as for a flat window,
/// the score is 0, but `sqdiff_normed` has its worst score of 1 unless the two are equal. Refuses a side past
/// `max_template`.
template <class Source, class Destination, class Pattern>
status match_template(const Source& source, Destination&& destination, const Pattern& pattern, match_method method,
                      detail::needed_workspace work) {
  static_assert(std::is_same_v<detail::pixel_of<Destination>, float>, "gpuimg: match_template's scores are float");
  static_assert(!detail::is_list<std::remove_reference_t<Destination>>, "gpuimg: match_template writes no view_list");
  if (method < match_method::sqdiff || method > match_method::ccoeff_normed)
    return detail::failure(status_code::bad_value, "match_method is %d; it must be from 0 to 5", int(method));
  const auto both = detail::matched_with(source, pattern);
  if (status result = both.check(); !result) return result;
  if (status result = detail::check_pixel_count("source", both.source.size()); !result) return result;
  return detail::run_algorithm(*work, both, destination, {},
                               [&](auto& all, const auto& chain, const auto& destinations) {
                                 detail::write_out(all, detail::score_matches(all, chain, method), destinations);
                               });
}

}  // namespace gpuimg
