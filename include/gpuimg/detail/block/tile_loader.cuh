// Loading a rectangle of a chain for a block to stage. Borders and alignment are handled here, and nowhere after.
//
//   | border | runs, as whole vectors          | part run | border |
//
// Each thread takes one column of runs and steps down it, so all that depends on the column is decided once. The
// columns on either side go the same way, a pixel at a time.
#pragma once

#include <gpuimg/detail/block/blocks.cuh>
#include <gpuimg/detail/step/read.cuh>
#include <gpuimg/detail/step/stages.cuh>

namespace gpuimg::detail {

/// A block of `Shape` loads `Input` in runs of `Length`. Past the edges of an input that has no border, the edge
/// repeats.
template <class Input, int Length, class Shape>
class tile_loader {
 public:
  /// One thread's share of `area`. It calls `put(x, y, run)`, counted from (`left`, `area.y`), where `left` is at most
  /// `area.x`. A run is one pixel, or `Length` pixels that start at a multiple of that and may hang over the area.
  template <class Put>
  GPUIMG_DETAIL_INLINE static void load(const Input& input, rect area, int left, unsigned thread, Put put) {
    const int width = input.size().width;
    const int right = area.x + area.width;
    interval before{area.x, right};
    interval after{right, right};
    if constexpr (is_loadable<Input> && Length > 1) {
      const int end = left + ((right - left + Length - 1) & -Length);
      if constexpr (is_memory && is_bare) {
        const rect all{left, area.y, end - left, area.height};
        if (contains(input.size(), all) && has_aligned_runs<Length>(within_border(input), all))
          return load_interior(within_border(input), all, thread, put);
      }
      const interval inside{max_of(left, left & (Length - 1)), min_of(end, width - ((width - left) & (Length - 1)))};
      if (inside.first < inside.end) {
        interval runs = inside;
        before.end = inside.first;
        after.first = inside.end;
        if constexpr (has_constant_border<Input>) {
          // Only a run that has both kinds of pixel must be taken apart.
          runs = {left, end};
          before.first = max_of(area.x, inside.first > 0 ? inside.first - Length : inside.first);
          after.end = min_of(right, inside.end < width ? inside.end + Length : inside.end);
        }
        each_column(word(runs.end - runs.first) / Length, thread, [&](int column, rows own) {
          const int x = runs.first + column * Length;
          load_runs(input, x, area, own, [&](int y, const auto& run) { put(x - left, y, run); });
        });
      }
    }
    const int count = max_of(before.end - before.first, 0);
    each_column(count + max_of(after.end - after.first, 0), threads_of<Shape>() - 1 - thread,
                [&](int column, rows own) {
                  const int x = column < count ? before.first + column : after.first + column - count;
                  load_pixels(input, x, area, own, [&](int y, const auto& run) { put(x - left, y, run); });
                });
  }

 private:
  using pixel = pixel_t<Input>;

  /// Those of an area that one thread loads.
  struct rows {
    int first;
    int step;
  };

  /// How many loads of `N` pixels a thread has in flight. Each needs its own copy of the chain's code.
  template <int N>
  static constexpr int in_flight = !is_loadable<Input> || has_costly_step<Input>(inputs_of<Input>{})
                                       ? 1
                                       : tuning::loads_in_flight(N * widest_pixel<Input>);

  GPUIMG_DETAIL_INLINE static const auto& within_border(const Input& input) {
    if constexpr (is_bordered<Input>) {
      return input.source;
    } else {
      return input;
    }
  }

  /// The row or column that is read for `index`.
  GPUIMG_DETAIL_INLINE static int shown(int index, int length) {
    if constexpr (is_bordered<Input> && !has_constant_border<Input>) {
      return decltype(Input::border)::inside(index, length);
    } else {
      return max_of(min_of(index, length - 1), 0);
    }
  }

  template <class Work>
  GPUIMG_DETAIL_INLINE static void each_column(word count, unsigned thread, Work work) {
    if (count == 0) return;
    const word lanes = min_of<word>(count, threads_of<Shape>());
    const rows own{int(small_quotient(thread, lanes)), int(small_quotient(threads_of<Shape>(), lanes))};
    GPUIMG_DETAIL_NO_UNROLL
    for (word column = thread - own.first * lanes; own.first < own.step && column < count; column += lanes)
      work(int(column), own);
  }

  /// Puts the value of a constant border in the rows of a column that lie outside the image, and returns the others.
  template <int N, class Put>
  GPUIMG_DETAIL_INLINE static interval fill_outside([[maybe_unused]] const Input& input, rect area,
                                                    [[maybe_unused]] bool is_inside, [[maybe_unused]] rows own,
                                                    [[maybe_unused]] Put put) {
    interval rest{0, area.height};
    if constexpr (has_constant_border<Input>) {
      rest = {clamp(-area.y, 0, area.height), is_inside ? clamp(input.size().height - area.y, 0, area.height) : 0};
      if (rest.end < rest.first) rest.end = rest.first = 0;
      const int count = rest.end - rest.first;
      GPUIMG_DETAIL_NO_UNROLL
      for (int y = own.first; y < area.height - count; y += own.step)
        put(y < rest.first ? y : y + count, repeated<N>(input.border.value));
    }
    return rest;
  }

  /// Calls `put(y, loaded, the image's row)` for the rows of `own` in `wanted`. `read(rows)` loads `Count` at once.
  template <int Count, class Read, class Put>
  GPUIMG_DETAIL_INLINE static void walk_down(const Input& input, int top, interval wanted, rows own, Read read,
                                             Put put) {
    GPUIMG_DETAIL_NO_UNROLL
    for (int first = wanted.first + own.first; first < wanted.end; first += Count * own.step) {
      // A border may call a function, which would wait for earlier loads. So all rows are found before the first load.
      auto from =
          make_pixel<channels<int, Count>>([&](int n) { return top + min_of(first + n * own.step, wanted.end - 1); });
      if (!has_constant_border<Input> && (from[0] < 0 || from[Count - 1] >= input.size().height))
        from = make_pixel<channels<int, Count>>([&](int n) { return shown(from[n], input.size().height); });
      const auto loaded = read(from);
      GPUIMG_DETAIL_UNROLL
      for (int n = 0; n < Count; ++n) {
        if (n == 0 || first + n * own.step < wanted.end) put(first + n * own.step, loaded[n], from[n]);
      }
    }
  }

  template <class Read, int Count>
  GPUIMG_DETAIL_INLINE static auto each_row(const channels<int, Count>& from, Read read) {
    channels<decltype(read(0)), Count> loaded;
    GPUIMG_DETAIL_UNROLL
    for (int n = 0; n < Count; ++n) loaded[n] = read(from[n]);
    return loaded;
  }

  /// Most tiles of a large image are aligned and touch no edge, and are spared the tests for either.
  template <class Image, class Put>
  GPUIMG_DETAIL_INLINE static void load_interior(const Image& image, rect area, unsigned thread, Put put) {
    constexpr int count = tuning::interior_loads_in_flight(Length * widest_pixel<Input>);
    const kept_memory<Image> memory(image);
    each_column(word(area.width) / Length, thread, [&](int column, rows own) {
      GPUIMG_DETAIL_NO_UNROLL
      for (int first = own.first; first < area.height; first += count * own.step) {
        pixel_run<pixel, Length> loaded[count];
#ifndef __CUDA_ARCH__
        std::memset(loaded, 0, sizeof loaded);  // g++ cannot see that only the runs that are loaded are used.
#endif
        GPUIMG_DETAIL_UNROLL
        for (int n = 0, y = first; n < count; ++n, y += own.step) {
          if (y < area.height)
            loaded[n] = memory.template load<Length, aligned_grain>(image, area.x + column * Length, area.y + y);
        }
        GPUIMG_DETAIL_UNROLL
        for (int n = 0, y = first; n < count; ++n, y += own.step) {
          if (y < area.height) put(column * Length, y, loaded[n]);
        }
      }
    });
  }

  template <class Put>
  GPUIMG_DETAIL_INLINE static void load_pixels(const Input& input, int x, rect area, rows own, Put put) {
    const interval wanted = fill_outside<1>(input, area, unsigned(x) < unsigned(input.size().width), own, put);
    const int column = shown(x, input.size().width);
    walk_down<in_flight<1>>(
        input, area.y, wanted, own,
        [&](const auto& from) {
          return each_row(from, [&](int y) { return as_run<pixel>(within_border(input)(column, y)); });
        },
        [&](int y, const auto& run, int) { put(y, run); });
  }

  template <class Put>
  GPUIMG_DETAIL_INLINE static void load_runs(const Input& input, int x, rect area, rows own, Put put) {
    const auto& image = within_border(input);
    const auto [width, height] = image.size();
    const bool is_inside = x >= 0 && x + Length <= width;
    if (has_constant_border<Input> && !is_inside && x + Length > 0 && x < width) return;
    const interval wanted = fill_outside<Length>(input, area, is_inside, own, put);
    rect read{x, area.y + wanted.first, Length, wanted.end - wanted.first};
    if (read.y < 0 || read.y + read.height > height) read = {x, 0, Length, height};
    bool is_aligned = false;
    if constexpr (is_memory) is_aligned = has_aligned_runs<Length>(image, read);
    if (!is_aligned && !can_load_chain<Length, grain>(image, read)) {
      return walk_down<1>(
          input, area.y, wanted, own,
          [&](const auto& from) { return each_row(from, [&](int y) { return read_rarely(input, x, y); }); },
          [&](int y, const auto& run, int) { put(y, run); });
    }
    const auto load_core = [&]<int Grain>(const auto& from, std::integral_constant<int, Grain>) {
      return each_row(from, [&](int y) {
        const rect at = core_area(image, {x, y, Length, 1});
        return load_chain<Length, Grain>(core_of(image), at.x, at.y);
      });
    };
    walk_down<in_flight<Length>>(
        input, area.y, wanted, own,
        [&](const auto& from) {
          if constexpr (is_memory) {
            if (is_aligned) return load_core(from, std::integral_constant<int, aligned_grain>{});
          }
          return load_core(from, std::integral_constant<int, grain>{});
        },
        [&](int y, const auto& run, int row) { put(y, finish_steps(image, run, x, row)); });
  }

  /// For the first and last bytes of memory, and for textures.
  GPUIMG_DETAIL_OUTLINE static pixel_run<pixel, Length> read_rarely(const Input& input, int x, int y) {
    return read_run<Length, grain>(within_border(input), x, y);
  }

  static constexpr int grain = 4;
  /// Whether it has no step that would be worked out between the loads.
  static constexpr bool is_bare = [] {
    using image = std::remove_cvref_t<decltype(within_border(std::declval<Input>()))>;
    return std::is_same_v<pixel_t<core_t<image>>, pixel> && is_plain<image> && in_flight<Length> > 1;
  }();
  static constexpr bool is_memory =
      memory_view<core_t<std::remove_cvref_t<decltype(within_border(std::declval<Input>()))>>>;
};

}  // namespace gpuimg::detail
