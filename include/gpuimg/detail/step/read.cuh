// Reading a run of pixels from any chain: as whole words where that is safe, else one by one.
#pragma once

#include <gpuimg/core/border.cuh>
#include <gpuimg/detail/step/chain.cuh>
#include <gpuimg/memory/word_access.cuh>

namespace gpuimg::detail {

/// `Source`, continued past its edges.
template <class Source, class Border>
struct bordered {
  static constexpr step_traits traits{.knows_reach = true, .is_attached = true};

  Source source;
  Border border;

  GPUIMG_HOST_DEVICE extent size() const { return source.size(); }
  static status check() { return {}; }

  GPUIMG_DETAIL_INLINE pixel_t<Source> operator()(int x, int y) const {
    if constexpr (constant_kind<Border>) {
      if (!contains(size(), x, y)) return border.value;
      return source(x, y);
    } else {
      return source(Border::inside(x, size().width), Border::inside(y, size().height));
    }
  }

  /// Only a border that wraps round can make this larger than `area`.
  GPUIMG_DETAIL_INLINE rect reach(rect area) const {
    const interval columns = shown_in<Border>({area.x, area.x + area.width}, size().width);
    const interval rows = shown_in<Border>({area.y, area.y + area.height}, size().height);
    return {columns.first, rows.first, columns.end - columns.first, rows.end - rows.first};
  }

  template <class Other>
  bordered<Other, Border> with_inputs(const Other& other) const {
    return {other, border};
  }
};

template <class Image>
concept is_bordered = instance_of<Image, bordered>;

template <class Image>
concept has_constant_border = is_bordered<Image> && constant_kind<decltype(Image::border)>;

template <class Source, class Border>
GPUIMG_HOST_DEVICE auto with_border(const Source& source, [[maybe_unused]] Border border) {
  if constexpr (constant_kind<Border>) {
    return bordered<Source, constant_border<pixel_t<Source>>>{source, {as_pixel<pixel_t<Source>>(border.value)}};
  } else {
    static_assert(folding_kind<Border>, "gpuimg: a border is one of gpuimg::border; a value needs border::constant");
    // With a stand-in for a wrong border, that message comes alone.
    return bordered<Source, std::conditional_t<folding_kind<Border>, Border, replicate_border>>{source, {}};
  }
}

/// Whether only run steps and borders lie between `Image` and what is stored. With `OnlyMemory`, that is no texture.
template <class Image, bool OnlyMemory = false>
inline constexpr bool is_loadable = false;
template <stored_image Image, bool OnlyMemory>
inline constexpr bool is_loadable<Image, OnlyMemory> = !OnlyMemory || stored<Image>::always_loads;
template <class Image, bool OnlyMemory>
  requires(run_step<Image> || is_bordered<Image>)
inline constexpr bool is_loadable<Image, OnlyMemory> = is_loadable<source_t<Image>, OnlyMemory>;

/// Whether what is stored under it is a video frame or a texture.
template <class Image>
concept decodes_pixels = stored_image<core_t<Image>> && !memory_view<core_t<Image>> && !in_shared_memory<core_t<Image>>;

/// Whether `load_chain` may read runs of `N` from anywhere in `area`. That does not mean that `area` lies inside
/// `image`: unless it has a border, what is loaded from past its edges is meaningless.
template <int N, int Grain, class Image>
GPUIMG_DETAIL_INLINE bool can_load_chain(const Image& image, rect area) {
  if constexpr (traits_of_step<Image>.follows_block) {
    return can_load<N, Grain>(image.source, area, image.rows_to_spare());
  } else if constexpr (run_step<Image>) {
    return can_load_chain<N, Grain>(image.source, footprint_of(image, area));
  } else if constexpr (is_bordered<Image>) {
    return contains(image.size(), area) && can_load_chain<N, Grain>(image.source, area);
  } else {
    return stored<Image>::template can_load<N, Grain>(image, area);
  }
}

template <int N, int Grain, class Image>
GPUIMG_DETAIL_INLINE pixel_run<pixel_t<Image>, N> load_chain(const Image& image, int x, int y) {
  if constexpr (run_step<Image>) {
    const rect from = footprint_of(image, {x, y, N, 1});
    return image.finish(load_chain<N, Grain>(source_of(image), from.x, from.y), x, y);
  } else if constexpr (is_bordered<Image>) {
    return load_chain<N, Grain>(image.source, x, y);
  } else {
    return stored<Image>::template load<N, Grain>(image, x, y);
  }
}

/// For run steps over memory: whether `area` lies in that, and its runs of `N` are as aligned as their size allows.
template <int N, class Image>
GPUIMG_DETAIL_INLINE bool has_aligned_runs(const Image& image, rect area) {
  area = core_area(image, area);
  return contains(core_of(image).size(), area) && is_aligned_at<N>(core_of(image), area.x);
}

/// One of those runs. It needs no shifting, and touches no byte but its own.
template <int N, class Image>
GPUIMG_DETAIL_INLINE pixel_run<pixel_t<Image>, N> load_aligned_run(const Image& image, int x, int y) {
  return load_chain<N, aligned_grain>(image, x, y);
}

/// `load_chain` for a loop. Where each block has its own image, the compiler would work out its address in every turn.
template <class Image>
struct kept_memory {
  kept_memory() = default;
  GPUIMG_DETAIL_INLINE explicit kept_memory(const Image&) {}

  template <int N, int Grain>
  GPUIMG_DETAIL_INLINE static auto load(const Image& image, int x, int y) {
    return load_chain<N, Grain>(image, x, y);
  }
};

template <class Image>
  requires(facts_of<Image>.follows_block && is_view<core_t<Image>, basic_view>)
struct kept_memory<Image> {
  std::ptrdiff_t offset;  ///< From the batch's first image. A kept pointer would not be known to be global.

  kept_memory() = default;
  GPUIMG_DETAIL_INLINE explicit kept_memory(const Image& image)
      : offset(kept(bytes_at(core_of(image), 0, 0) - bytes_at(first_image(image), 0, 0))) {}

  template <int N, int Grain>
  GPUIMG_DETAIL_INLINE auto load(const Image& image, int x, int y) const {
    const rect from = core_area(image, {x, y, N, 1});
    const auto* const in_first = bytes_at(first_image(image), from.x, from.y);
    return finish_steps(image, load_run<pixel_t<core_t<Image>>, N, Grain>(in_first + offset), x, y);
  }

 private:
  template <class Step>
  GPUIMG_DETAIL_INLINE static const core_t<Image>& first_image(const Step& step) {
    if constexpr (traits_of_step<Step>.follows_block) {
      return step.source;
    } else {
      return first_image(step.source);
    }
  }
};

/// The run at any (x, y), a pixel at a time. Outside an image that has no border, the edge repeats.
template <int N, class Image>
GPUIMG_DETAIL_INLINE pixel_run<pixel_t<Image>, N> gather_run(const Image& image, int x, int y) {
  return make_run<pixel_t<Image>, N>([&](int i) -> pixel_t<Image> {
    if constexpr (is_bordered<Image>) {
      return image(x + i, y);
    } else {
      const point at{clamp(x + i, 0, image.size().width - 1), clamp(y, 0, image.size().height - 1)};
      if constexpr (packs_bytes && has_long_pixels<core_t<Image>>) {
        if (has_aligned_runs<1>(image, {at.x, at.y, 1, 1})) return load_aligned_run<1>(image, at.x, at.y)[0];
      }
      return image(at.x, at.y);
    }
  });
}

/// `gather_run` out of line, for the first and last rows of memory. Inline, it would cost every thread registers.
template <int N, class Source>
GPUIMG_DETAIL_OUTLINE pixel_run<pixel_t<Source>, N> gather_rarely(const Source& source, int x, int y) {
  return gather_run<N>(source, x, y);
}

/// The run at any (x, y). Outside an image that has no border, its pixels are meaningless.
template <int N, int Grain = vector_bytes, class Image>
GPUIMG_DETAIL_INLINE pixel_run<pixel_t<Image>, N> read_run(const Image& image, int x, int y) {
  const auto read_core = [](const core_t<Image>& core, rect area) -> pixel_run<pixel_t<core_t<Image>>, N> {
    if constexpr (!is_bordered<core_t<Image>>) {
      if (!touches(core.size(), area)) return {};
    }
    if constexpr (planar_memory<core_t<Image>>) {
      // A plane's share of a run is short, so shifting it would take several times as long as loading it.
      if (has_aligned_runs<N>(core, area)) return load_aligned_run<N>(core, area.x, area.y);
    }
    if constexpr (is_loadable<core_t<Image>>) {
      if (can_load_chain<N, Grain>(core, area)) return load_chain<N, Grain>(core, area.x, area.y);
    }
    if constexpr (traits_of_step<core_t<Image>>.makes_runs) {
      return core.template run<N>(area.x, area.y);
    } else {
      return gather_run<N>(core, area.x, area.y);
    }
  };
  return finish_steps(image, read_core(core_of(image), core_area(image, {x, y, N, 1})), x, y);
}

}  // namespace gpuimg::detail
