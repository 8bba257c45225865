// Images in a workspace's memory.
#pragma once

#include <gpuimg/detail/dispatch/check.cuh>
#include <gpuimg/detail/dispatch/runner.cuh>
#include <gpuimg/detail/step/stages.cuh>

namespace gpuimg::detail {

/// Hands out memory from both ends of a block. A stage is written at one end from its inputs at the other, which are
/// then let go. So a chain of any length holds two images at a time.
class scratch_stack {
 public:
  static constexpr std::size_t alignment = 256;

  /// One that only counts. Its addresses meet no real memory.
  scratch_stack() = default;
  /// `bytes` is what `bytes_needed` gave.
  scratch_stack(void* memory, std::size_t bytes)
      : first_(round_up(reinterpret_cast<std::uintptr_t>(memory), alignment)), size_(bytes / alignment * alignment) {}

  std::size_t bytes_needed() const { return peak_ == 0 ? 0 : peak_ + alignment - 1; }

  template <class T>
  T* push(bool end, double count) {
    const auto bytes = round_up(std::size_t(min_of(count * sizeof(T), 0x1p56)), alignment);
    used[end] += bytes;
    peak_ = max_of(peak_, used[0] + used[1]);
    const std::uintptr_t address = first_ + (end ? size_ - used[1] : used[0] - bytes);
    return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
  }

  std::size_t used[2] = {};

 private:
  std::uintptr_t first_ = std::uintptr_t{1} << 62;
  std::size_t size_ = std::size_t{1} << 61;
  std::size_t peak_ = 0;
};

/// Rows are whole sectors.
template <class P>
GPUIMG_HOST_DEVICE std::size_t scratch_pitch(extent size) {
  return round_up<std::size_t>(sizeof(P) * unsigned(size.width), 32);
}

template <class P>
status check_scratch_row(extent size) {
  if (scratch_pitch<P>(size) <= max_pitch) return {};
  return failure(status_code::bad_pitch, "a step of source has rows of %zu bytes; a workspace holds at most %zu",
                 scratch_pitch<P>(size), max_pitch);
}

/// Some images of a list, which travel as a kernel's argument: unlike a copy from the host, that can be captured.
template <class P, memory_space Space>
struct list_part {
  static constexpr int capacity = 224;

  struct entry {
    extent size;
    word place;  ///< In `pixels`, counted in `scratch_stack::alignment`.
    int first_patch;
  };

  list_entry<basic_view<P, Space>>* listed;
  P* pixels;
  int first = 0;
  int count = 0;
  entry entries[capacity] = {};

  GPUIMG_HOST_DEVICE void write(int index) const {
    const entry& own = entries[index];
    listed[first + index] = {
        {moved(pixels, own.place * scratch_stack::alignment), own.size, scratch_pitch<P>(own.size)}, own.first_patch};
  }
};

#ifdef __CUDACC__
template <class Part>
__global__ void list_kernel(const __grid_constant__ Part part) {
  part.write(int(threadIdx.x));
}
#else
template <class Part>
void list_kernel(Part part);
#endif

template <class P, memory_space Space, class Runner>
status write_part([[maybe_unused]] const list_part<P, Space>& part, [[maybe_unused]] Runner& runner) {
  if constexpr (!Runner::runs) {
    runner.count("list");
  } else if constexpr (Space == memory_space::host) {
    for (int index = 0; index < part.count; ++index) part.write(index);
  } else {
#ifdef GPUIMG_DETAIL_LAUNCHES
    const cudaLaunchConfig_t config{1, unsigned(part.count), 0, runner.stream, nullptr, 0};
    return launch_kernel(config, list_kernel<list_part<P, Space>>, part);
#endif
  }
  return {};
}

/// Room for `count` images like those of `Image`: one image, a batch at a stride, or a list. It is a `destination`
/// first, and then a `source`.
template <class Image, memory_space Space>
struct scratch_images {
  using pixel = pixel_t<Image>;
  using view = basic_view<pixel, Space>;
  using batch = std::conditional_t<size_varies<Image>, list_view<view>,
                                   std::conditional_t<needs_index<Image>, batch_view<view>, single<view>>>;

  batch destination{};
  view first;  ///< The host cannot read a list that a kernel writes.

  auto source() const {
    if constexpr (needs_index<Image>) {
      return batched<batch>{destination, first};
    } else {
      return read_only(first);
    }
  }

  template <class Runner>
  status allocate(const Image& image, int count, scratch_stack& stack, bool end, [[maybe_unused]] Runner& runner) {
    if constexpr (size_varies<Image>) {
      return allocate_list(image, count, stack, end, runner);
    } else {
      const std::size_t stride = bytes_of(image.size());
      auto* const bytes = stack.push<unsigned char>(end, double(stride) * (needs_index<Image> ? count : 1));
      first = {reinterpret_cast<pixel*>(bytes), image.size(), scratch_pitch<pixel>(image.size())};
      if constexpr (needs_index<Image>) {
        destination = {first, count, stride};
      } else {
        destination = {first};
      }
      return check_scratch_row<pixel>(image.size());
    }
  }

 private:
  static std::size_t bytes_of(extent size) {
    return min_of(scratch_pitch<pixel>(size), max_pitch + 1) * unsigned(size.height);
  }

  static std::size_t units_of(extent size) { return divide_up(bytes_of(size), scratch_stack::alignment); }

  template <class Runner>
  status allocate_list(const Image& image, int count, scratch_stack& stack, bool end, Runner& runner) {
    double units = 0;
    std::int64_t patches = 0;
    const auto measure = [&](const Image& one, int) {
      units += double(units_of(one.size()));
      patches += patches_in(one.size());
      return check_scratch_row<pixel>(one.size());
    };
    if (status result = check_each<true>(image, count, measure); !result) return result;
    if (patches > max_side || units >= 0x1p32)
      return failure(status_code::bad_size,
                     "a step of source has more than 2^37 pixels or 2^40 bytes in all its images");

    list_part<pixel, Space> part{stack.push<list_entry<view>>(end, count),
                                 reinterpret_cast<pixel*>(stack.push<unsigned char>(end, units * stack.alignment))};
    destination = {{part.listed, part.listed}, nullptr, 0, count, int(patches)};
    typename decltype(part)::entry next{};
    return check_each<true>(image, count, [&](const Image& one, int index) {
      if (index == 0) first = {part.pixels, one.size(), scratch_pitch<pixel>(one.size())};
      next.size = one.size();
      part.entries[part.count++] = next;
      next.place += word(units_of(next.size));
      next.first_patch += int(patches_in(next.size));
      if (part.count < part.capacity && index + 1 < count) return status();
      const status result = write_part(part, runner);
      part.first += std::exchange(part.count, 0);
      return result;
    });
  }
};

}  // namespace gpuimg::detail
