// A stage of a chain that lives in shared memory: a sink for the engine that writes it, and a source for the next.
#pragma once

#include <gpuimg/detail/block/blocks.cuh>
#include <gpuimg/detail/block/engine_choice.cuh>
#include <gpuimg/detail/block/sink.cuh>
#include <gpuimg/detail/step/inputs.cuh>

namespace gpuimg::detail {

/// Room in dynamic shared memory for a rectangle of an image.
template <class P>
struct stage_buffer {
  /// Before and after the rows, for runs that hang over the rectangle. The first word says which one is held.
  static constexpr int margin = 160;

  int start;  ///< In dynamic shared memory.
  int pitch;
  word last;  ///< The last offset at which a run may be read.

  /// Lays the buffer out at `offset`, and moves that past it.
  void place(std::int64_t& offset, extent size) {
    const std::int64_t row = std::int64_t{round_up(size.width, 16)} * int(sizeof(P));
    const std::int64_t end = margin + row * size.height;
    *this = {int(offset), int(row), word(end)};
    offset += round_up<std::int64_t>(end + margin, 32);
  }

  /// The offset that pixel (0, 0) would have if `area` were held.
  GPUIMG_DETAIL_INLINE word origin_for(rect area) const { return margin - offset_of(0, area.x, area.y); }
  GPUIMG_DETAIL_INLINE word offset_of(word origin, int x, int y) const {
    return origin + word(y) * word(pitch) + word(x) * word(sizeof(P));
  }
  GPUIMG_DETAIL_INLINE unsigned char* bytes() const { return dynamic_shared_memory() + start; }
  GPUIMG_DETAIL_INLINE word& held_origin() const { return reinterpret_cast<chunk<4>*>(bytes())->parts[0]; }
};

/// A buffer as the destination of an engine. The team that writes it knows where to stop.
template <class P>
struct stage_destination {
  stage_buffer<P> buffer;
  word origin;

  GPUIMG_DETAIL_INLINE static extent size() { return {max_side, max_side}; }
  GPUIMG_DETAIL_INLINE unsigned char* at(int x, int y) const { return buffer.bytes() + buffer.offset_of(origin, x, y); }
};

template <class P>
GPUIMG_DETAIL_INLINE void store_pixel(const stage_destination<P>& destination, int x, int y, const P& value) {
  store_aligned<natural_width(sizeof(P))>(destination.at(x, y), as_run(value));
}

/// Tiles start where the buffer does and rows have room for whole runs, so every run is stored as it is.
template <class P, class Shape>
struct tile_sink<stage_destination<P>, Shape> : tile_rows<Shape> {
  using rows = tile_rows<Shape>;
  static constexpr int multiple = 1;
  static constexpr int element_bytes = vector_bytes;  ///< Any width of whole runs suits it.

  struct storage {};

  template <bool Walk = false, class Block, class Make>
  GPUIMG_DETAIL_INLINE static void write(Block block, storage&, const stage_destination<P>& destination, rect tile,
                                         Make make) {
    const int right = min_of(tile.x + tile.width, block.end.x);
    const int bottom = min_of(tile.y + tile.height, block.end.y);
    const int rounds = int(divide_up<word>(tile.height, rows::rows_at_once));
    block.warp_phase([&](unsigned thread) {
      const int x = tile.x + rows::column_of(thread);
      const int first = tile.y + int(thread / Shape::lanes) * (Walk ? rounds : 1);
      const int end = Walk ? min_of(first + rounds, bottom) : bottom;
      if (x >= right) return;
      GPUIMG_DETAIL_NO_UNROLL
      for (int y = first; y < end; y += Walk ? 1 : rows::rows_at_once) {
        const auto made = make(thread, x, y);
        GPUIMG_DETAIL_UNROLL
        for (int r = 0; r < Shape::runs; ++r) {
          if (r > 0 && x + r * rows::run_stride >= right) continue;
          store_aligned<natural_width(Shape::length * sizeof(P))>(
              destination.at(x, y) + r * rows::run_stride * sizeof(P), made[r]);
        }
      }
    });
  }
};

/// `Source`, as read from the buffer that `engine` has written a rectangle of it to. Outside that rectangle its pixels
/// are meaningless.
template <class Source, class Chooser>
struct shared_stage {
  static constexpr step_traits traits{.updates = updating::with_sizes};
  using pixel_type = pixel_t<Source>;

  Source source;
  choice_by<Chooser, Source, stage_destination<pixel_type>> engine;
  stage_buffer<pixel_type> buffer{};

  GPUIMG_DETAIL_INLINE void update(selection) { engine.replan(source); }
  GPUIMG_HOST_DEVICE extent size() const { return source.size(); }

  GPUIMG_DETAIL_INLINE pixel_type operator()(int x, int y) const { return load_aligned<1>(x, y)[0]; }

  /// Whether the runs of `N` that start in column `x` are as aligned as their size allows.
  template <int N>
  GPUIMG_DETAIL_INLINE bool is_aligned(int x) const {
    return buffer.offset_of(buffer.held_origin(), x, 0) % natural_width(N * sizeof(pixel_type)) == 0;
  }

  template <int N>
  GPUIMG_DETAIL_INLINE pixel_run<pixel_type, N> load_aligned(int x, int y) const {
    return load_whole<pixel_run<pixel_type, N>>(buffer.bytes() + offset_of(x, y));
  }

  template <int N, int Grain>
  GPUIMG_DETAIL_INLINE pixel_run<pixel_type, N> load(int x, int y) const {
    const word offset = offset_of(x, y);
    if constexpr (loads_exactly<pixel_type, N, Grain>) {
      return load_run<pixel_type, N, Grain>(buffer.bytes() + offset);
    } else {
      return load_shifted<pixel_type, N, Grain>(buffer.bytes() + (offset & ~word(Grain - 1)), offset);
    }
  }

 private:
  GPUIMG_DETAIL_INLINE word offset_of(int x, int y) const {
    return min_of(buffer.offset_of(buffer.held_origin(), x, y), buffer.last);
  }
};

template <class Source, class Chooser>
inline constexpr bool in_shared_memory<shared_stage<Source, Chooser>> = true;

template <class Image, class... Input>
GPUIMG_HOST_DEVICE constexpr bool find_shared_stage(type_list<Input...>) {
  return in_shared_memory<Image> || (find_shared_stage<Input>(inputs_of<Input>{}) || ...);
}

template <class Image>
concept reads_shared_stage = find_shared_stage<std::remove_const_t<Image>>(inputs_of<Image>{});

/// Whether an engine is one of those in a fused kernel.
template <class Source, class Destination>
concept is_fused = reads_shared_stage<Source> || instance_of<Destination, stage_destination>;

template <class Source, class Chooser>
struct stored<shared_stage<Source, Chooser>> {
  static constexpr bool always_loads = true;

  template <int N, int Grain>
  GPUIMG_DETAIL_INLINE static constexpr bool can_load(const shared_stage<Source, Chooser>&, rect) {
    return true;
  }

  template <int N, int Grain>
  GPUIMG_DETAIL_INLINE static auto load(const shared_stage<Source, Chooser>& stage, int x, int y) {
    return stage.template load<N, Grain>(x, y);
  }
};

}  // namespace gpuimg::detail
