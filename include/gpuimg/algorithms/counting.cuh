// The pass that counts values into bins.
//
// A block counts its tile in shared memory, and adds that to the image's counts. Few counters get up to a copy for each
// lane, so that lanes do not meet in a bank. Many are cut into slices, each with blocks of its own.
#pragma once

#include <gpuimg/detail/block/pixel_walk.cuh>
#include <gpuimg/detail/dispatch/passes.cuh>
#include <gpuimg/detail/thread/atomics.cuh>

namespace gpuimg::detail {

/// `Bins` has `count()` and `bin_of(value)`, which may be -1, and says whether it `keeps_levels` as they are. Bytes are
/// counted by value, and put in bins at the end.
template <class P, class Bins, int Threads, int Room>
struct count_pass : pass_defaults {
  static constexpr const char* name = "count";
  static constexpr int threads = Threads;
  static constexpr int colours = channel_count<P>;
  static constexpr bool by_value = has_byte_channels<P> && 256 * colours <= tuning::counting::copies_room;

  struct storage {
    alignas(vector_bytes) word counters[Room];
  };

  Bins binning;
  image_arrays<word> counts;
  extent size{};       ///< Of a tile.
  int tiles_down = 0;  ///< In an image. The blocks of each slice lie below those of the one before.
  int slot_count =
      by_value ? 256 : binning.count();  ///< For each channel, in one slice. With none, it counts in memory.
  int copy_bits = 0;
  bool is_alone = false;  ///< Whether a counter is the only one for its bin, so that it can simply be stored.
  int storage_bytes = 0;

  GPUIMG_HOST_DEVICE extent tile() const { return size; }
  int slices() const { return by_value || slot_count == 0 ? 1 : divide_up(binning.count(), slot_count); }
  extent area(extent largest) const { return {largest.width, slices() * tiles_down * size.height}; }

  /// For `images` that are no larger than `largest`. A fused kernel must hold a tile, so that is then small.
  void plan(extent largest, int images, const chip& gpu, bool is_fusable) {
    using shape = tuning::counting;
    const int room = min_of(Room, (gpu.shared_bytes - 4 * tuning::reserved_bytes - tuning::table_bytes) / 4) / colours;
    const int parts = divide_up(slot_count, room & -4);
    // The host has no faster memory to cut them up for.
    slot_count =
        parts > (Room > shape::copies_room ? shape::most_slices : 1) ? 0 : round_up(divide_up(slot_count, parts), 4);
    const int held = clamp(gpu.shared_bytes / (slot_count * colours * 4 + tuning::reserved_bytes), 1,
                           max_of(shape::blocks * shape::threads / threads, 1));
    const double share = double(largest.width) * largest.height * images * slices() / (gpu.multiprocessors * held);
    // Each block clears its counters and adds them to those in memory, so each of its threads should have a run.
    const double pixels = is_fusable ? 16384.0 / sizeof(P) : clamp(share, 16.0 * threads, 0x1p20);
    const int across = divide_up(largest.width, is_fusable ? 16 * tuning::measure<sizeof(P)>::length : 8192);
    size.width = round_up(divide_up(largest.width, across), 16);
    tiles_down = clamp(int(double(size.width) * largest.height / pixels), 1, largest.height);
    size.height =
        min_of(divide_up(largest.height, tiles_down), is_fusable ? max_of(int(pixels) / size.width, 1) : max_side);
    tiles_down = divide_up(largest.height, size.height);
    // Clearing and adding the copies should take no longer than counting.
    const double most_copies =
        min_of(double(shape::copies_room) / colours, double(size.width) * size.height / 2) / max_of(slot_count, 1);
    while (copy_bits < 5 && 2 << copy_bits <= most_copies) ++copy_bits;
    is_alone = across * tiles_down == 1 && slot_count > 0 && (!by_value || Bins::keeps_levels);
    storage_bytes = max_of(slot_count * colours << copy_bits, 4) * 4;
  }

  template <class Block, class Source>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage& shared, const Source& source, int image, rect tile) const {
    const int slice = by_value ? 0 : tile.y / (tiles_down * size.height);
    tile.y -= slice * tiles_down * size.height;
    const pixel_walk<P, threads> walk(tile, source.size());
    if constexpr (!by_value) {
      if (slot_count == 0)
        return block.warp_phase([&](unsigned thread) { count_in_memory(walk, source, thread, counts[image]); });
    }
    const int count = by_value ? 256 : slot_count;
    block.phase([&](unsigned thread) {
      for (int i = int(thread); i < storage_bytes / vector_bytes; i += threads)
        reinterpret_cast<chunk<vector_bytes>*>(shared.counters)[i] = {};
    });
    block.phase([&](unsigned thread) {
      word* const own = shared.counters + (thread & ((1 << copy_bits) - 1));
      const int stride = kept(1 << copy_bits);
      walk.each_pixel(source, thread, [&](const P& value, int, int) {
        GPUIMG_DETAIL_UNROLL
        for (int c = 0; c < colours; ++c) {
          const int slot = slot_of(detail::unpack(value)[c]) - slice * count;
          if (by_value || word(slot) < word(count)) atomic_add((own + c * count * stride)[slot * stride], 1);
        }
      });
    });
    block.warp_phase([&](unsigned thread) {
      GPUIMG_DETAIL_NO_UNROLL
      for (int c = 0; c < colours; ++c) {
        word* const all = counts[image] + std::size_t(c) * binning.count();
        GPUIMG_DETAIL_UNROLL_BY(by_value ? 1 : 4)
        for (int slot = int(thread); slot < count; slot += threads) {
          const word total = total_of(shared.counters + ((c * count + slot) << copy_bits), thread);
          const int bin = bin_at(slice * count + slot);
          if (word(bin) >= word(binning.count())) continue;
          if (is_alone) {
            all[bin] = total;
          } else if (total > 0) {
            atomic_add(all[bin], total);
          }
        }
      }
    });
  }

 private:
  GPUIMG_DETAIL_INLINE int slot_of(channel_t<P> value) const {
    if constexpr (by_value) {
      return value;
    } else {
      return binning.bin_of(value);
    }
  }

  GPUIMG_DETAIL_INLINE int bin_at(int slot) const {
    if constexpr (by_value) {
      return binning.bin_of(std::uint8_t(slot));
    } else {
      return slot;
    }
  }

  /// Each lane starts at another copy, and so in another bank.
  GPUIMG_DETAIL_INLINE word total_of(const word* copies, unsigned thread) const {
    word total = 0;
    if (copy_bits < 2) return copies[0] + (copy_bits == 1 ? copies[1] : 0);
    const word vectors = 1U << (copy_bits - 2);
    for (word i = 0; i < vectors; ++i) {
      const auto four = load_whole<pixel_run<word, 4>>(
          reinterpret_cast<const unsigned char*>(copies + ((i + thread) & (vectors - 1)) * 4));
      total += four.words[0] + four.words[1] + four.words[2] + four.words[3];
    }
    return total;
  }

  /// A stretch of one bin is added at once, or a flat image would queue up.
  template <class Source>
  GPUIMG_DETAIL_INLINE void count_in_memory(const pixel_walk<P, threads>& walk, const Source& source, unsigned thread,
                                            word* all) const {
    channels<int, colours> last{};
    channels<word, colours> pending{};
    const auto flush = [&](int c) {
      if (pending[c] > 0 && last[c] >= 0) atomic_add(all[std::size_t(c) * binning.count() + last[c]], pending[c]);
      pending[c] = 0;
    };
    walk.each_pixel(source, thread, [&](const P& value, int, int) {
      GPUIMG_DETAIL_UNROLL
      for (int c = 0; c < colours; ++c) {
        const int bin = binning.bin_of(detail::unpack(value)[c]);
        if (bin != last[c]) flush(c);
        last[c] = bin;
        ++pending[c];
      }
    });
    GPUIMG_DETAIL_UNROLL
    for (int c = 0; c < colours; ++c) flush(c);
  }
};

template <int Threads = tuning::counting::threads, class Passes, class Source, class Bins>
void count_into(Passes& all, const Source& source, const Bins& binning, image_arrays<word> counts) {
  using P = measured_t<Source>;
  if (is_empty(all.size)) return all.clear(counts);
  // A block that fills a multiprocessor's shared memory must also bring its threads. A fused kernel has fewer.
  constexpr bool may_be_many = !has_byte_channels<P> && (emulates_gpu || Passes::space == memory_space::device);
  constexpr bool is_fusable = sampler_count<Source> > 0 && !(may_be_many && Bins::keeps_levels);
  constexpr bool is_large = may_be_many && !is_fusable;
  count_pass<P, Bins,
             is_large           ? 1024
             : is_fusable       ? tuning::fused::threads
             : is_batch<Source> ? min_of(Threads, tuning::counting::batch_threads)
                                : Threads,
             is_large ? tuning::counting::most_room : tuning::counting::copies_room>
      pass{{}, binning, counts};
  pass.plan(all.size, all.images, chip_for<Passes::space == memory_space::host>(), is_fusable);
  if (!pass.is_alone) all.clear(counts);
  if constexpr (is_fusable) {
    all.measure(pass, source);
  } else {
    all.read(source, [&](const auto& chain) { all.run(pass, pass.area(all.size), chain); });
  }
}

}  // namespace gpuimg::detail
