// Uploads and downloads.
#pragma once

#include <gpuimg/detail/step/batch.cuh>

namespace gpuimg::detail {

template <class From, class To>
inline constexpr bool same_frames = false;
template <class From, memory_space FromSpace, class To, memory_space ToSpace>
inline constexpr bool same_frames<basic_yuv_view<From, FromSpace>, basic_yuv_view<To, ToSpace>> =
    std::is_same_v<std::remove_const_t<From>, To>;

/// Whether two views have the same planes, so that bytes can be copied from one to the other as they are.
template <class From, class To>
concept same_layout =
    same_frames<From, To> || (memory_view<From> && memory_view<To> && plane_count<From> == plane_count<To>);

/// The view that a source of plain memory stands for.
template <class Source>
GPUIMG_HOST_DEVICE const auto& current_view(const Source& source) {
  if constexpr (instance_of<Source, batched>) {
    return source.source;
  } else {
    return source;
  }
}

/// Whether writing `Source` to `Destination` is an upload or a download.
template <class Source, class Destination,
          class From = std::remove_cvref_t<decltype(current_view(std::declval<Source>()))>>
concept is_transfer = same_layout<From, Destination> && From::space != Destination::space;

/// Whether all its planes are reached from one pointer. Others may touch and yet be two allocations, which one copy
/// must not span.
template <class View>
concept from_one_pointer = is_view<View, basic_view> || is_view<View, basic_planar_view>;

/// Each copy costs the host some microseconds, so planes that follow each other on both sides go as one if it `joins`.
class plane_copier {
 public:
  plane_copier(cudaStream_t stream, const char* action, bool joins) : stream_(stream), action_(action), joins_(joins) {}

  status add(const layout& from, const layout& to) {
    if (is_empty(to.size)) return {};
    block next{from.address, to.address, from.pitch, to.pitch, to.row_bytes(), std::size_t(to.size.height)};
    if (from.pitch == next.bytes && to.pitch == next.bytes)
      next = {next.from, next.to, 0, 0, next.bytes * next.rows, 1};
    if (!joins_) return send(next);
    if (is_line(held_) && is_line(next) && next.from == held_.from + held_.bytes && next.to == held_.to + held_.bytes) {
      held_.bytes += next.bytes;
    } else if (!is_line(held_) && next.bytes == held_.bytes && next.from_pitch == held_.from_pitch &&
               next.to_pitch == held_.to_pitch && next.from == held_.from + held_.rows * held_.from_pitch &&
               next.to == held_.to + held_.rows * held_.to_pitch) {
      held_.rows += next.rows;
    } else {
      return send(std::exchange(held_, next));
    }
    return {};
  }

  status finish() const { return send(held_); }

 private:
  /// Rows with no gap between them are one line, whose pitches are 0.
  struct block {
    std::uintptr_t from;
    std::uintptr_t to;
    std::size_t from_pitch;
    std::size_t to_pitch;
    std::size_t bytes;
    std::size_t rows;
  };

  static bool is_line(const block& part) { return part.to_pitch == 0; }

  status send(const block& part) const {
    if (part.bytes == 0) return {};
    auto* const to = global_pointer<void>(part.to);
    const auto* const from = global_pointer<const void>(part.from);
    // The driver works out the direction, which for managed memory is neither.
    return from_cuda(is_line(part) ? cudaMemcpyAsync(to, from, part.bytes, cudaMemcpyDefault, stream_)
                                   : cudaMemcpy2DAsync(to, part.to_pitch, from, part.from_pitch, part.bytes, part.rows,
                                                       cudaMemcpyDefault, stream_),
                     action_);
  }

  cudaStream_t stream_;
  const char* action_;
  bool joins_;
  block held_{};
};

/// Frames are copied and not converted, so both must mean the same colours.
template <class Source, class Destinations>
status check_transfer([[maybe_unused]] Source source, [[maybe_unused]] const Destinations& destinations) {
  if constexpr (!memory_view<image_in<Destinations>>) {
    for (int index = 0; index < destinations.count(); ++index) {
      select_image(source, selection::to_check(index));
      const yuv_space from = current_view(source).colour_space();
      if (const yuv_space to = destinations[index].colour_space(); from != to)
        return failure(status_code::bad_format,
                       "destination has colour space %d, but source has %d; an upload or a download converts nothing",
                       int(to), int(from));
    }
  }
  return {};
}

template <class Source, class Destinations>
status cross_over(Source source, const Destinations& destinations, cudaStream_t stream) {
  constexpr bool joins = !sizes_vary<Source> && !batch_traits<Destinations>::varies &&
                         from_one_pointer<std::remove_cvref_t<decltype(current_view(source))>> &&
                         from_one_pointer<image_in<Destinations>>;
  plane_copier copier(stream, image_in<Destinations>::space == memory_space::device ? "the upload" : "the download",
                      joins);
  for (int index = 0; index < destinations.count(); ++index) {
    select_image(source, selection::to_check(index));
    const status result = each_plane_of(destinations[index], index, [&](const batch_plane& to) {
      return each_plane_of(current_view(source), index, [&](const batch_plane& from) {
        return from.plane == to.plane ? copier.add(from.bytes, to.bytes) : status();
      });
    });
    if (!result) return result;
  }
  return copier.finish();
}

}  // namespace gpuimg::detail
