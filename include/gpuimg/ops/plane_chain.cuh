// Turns a chain that moves or resizes a frame's pixels into the chain that does the same to its luma, or to its chroma.
//
// It goes from the destination inwards, and asks each step for samples at the places where the next one wants them.
// Those places may fall between the frame's own samples. A resize allows for that in its box and a warp in its matrix.
// Without those, the chroma is interpolated as it is read. So chroma is resampled once, or not at all.
#pragma once

#include <gpuimg/memory/moved_plane.cuh>
#include <gpuimg/ops/orient.cuh>
#include <gpuimg/ops/pad.cuh>
#include <gpuimg/ops/resize.cuh>
#include <gpuimg/ops/warped.cuh>

namespace gpuimg::detail {

/// A row or a column of samples. Places count half pixels from the image's outer edge.
struct sample_line {
  int first;  ///< The centre of the first.
  int spacing;
  int count;

  /// Those of all the samples in line with these that lie on `length` pixels, or else the nearest one.
  sample_line within(int length) const {
    const int start = first & (spacing - 1);
    return {start, spacing, max_of(2 * length - start, 0) / spacing + 1};
  }

  sample_line moved(int pixels) const { return {first + 2 * pixels, spacing, count}; }
  sample_line mirrored(int length) const { return {2 * length - first - spacing * (count - 1), spacing, count}; }

  /// Where sample 0 lies, in the coordinates of a warp.
  double centre() const { return (first - 1) / 2.0; }

  /// Where sample `index` starts, in pixels.
  double edge(int index) const { return (first + (index - 0.5) * spacing) / 2; }
};

struct sample_grid {
  sample_line x;
  sample_line y;

  extent size() const { return {x.count, y.count}; }
  sample_grid within(extent area) const { return {x.within(area.width), y.within(area.height)}; }
  sample_grid moved(int right, int down) const { return {x.moved(right), y.moved(down)}; }
  affine to_pixels() const { return {x.spacing / 2.0, 0, x.centre(), 0, y.spacing / 2.0, y.centre()}; }
  sample_grid swapped_if(bool swaps) const { return swaps ? sample_grid{y, x} : *this; }

  template <class Flipped>
  sample_grid mirrored_as(const Flipped& step) const {
    return {step.reverses(axis::x) ? x.mirrored(step.size().width) : x,
            step.reverses(axis::y) ? y.mirrored(step.size().height) : y};
  }
};

/// Luma as an image of its samples, or chroma as one of two channels, in the order that they are stored in.
template <bool Chroma, class Layout, memory_space Space>
auto samples_of(const basic_yuv_view<Layout, Space>& frame, rect area) {
  if constexpr (Chroma && Layout::planes == 3) {
    return separate_planes<same_const_t<Layout, channels<typename Layout::sample, 2>>, Space>{
        {frame.template plane<1>().subview(area), frame.template plane<2>().subview(area)}};
  } else {
    return frame.template plane<int(Chroma)>().subview(area);
  }
}

/// Takes filtered samples of the layout `From` to the depth and the order of `To`. Filters overshoot ten bits, or fill
/// the bits below them, so even one layout needs this.
template <class From, class To, bool Chroma>
struct restored_samples : no_parameters {
  static constexpr int point_bits = 28;
  static constexpr int largest = (1 << To::bits) - 1;

  int scale;
  std::uint64_t offset;

  /// Limited range gains or loses low bits. Full range keeps white, and both keep the zero of chroma.
  explicit restored_samples(yuv_space colours) {
    const double ratio = yuv_standard(colours, To::bits).luma_steps / yuv_standard(colours, From::bits).luma_steps;
    const double shift = Chroma ? (1 << To::bits) / 2.0 - ratio * (1 << From::bits) / 2 : 0;
    scale = int(std::lrint(std::ldexp(ratio, point_bits - From::spare_low_bits)));
    offset = std::uint64_t(std::llrint(std::ldexp(shift + 0.5, point_bits)));
  }

  template <class P>
  GPUIMG_DETAIL_INLINE auto operator()(const P& value) const {
    using sample = typename To::sample;
    return make_pixel<pixel_like<P, sample, channel_count<P>>>([&](int c) {
      const int own = detail::unpack(value)[Chroma && From::swapped != To::swapped ? 1 - c : c];
      const int level = int(std::int64_t(multiply_add_wide(own, scale, offset)) >> point_bits);
      return sample(clamp(level, 0, largest) << To::spare_low_bits);
    });
  }
};

template <class Layout, bool Chroma>
class plane_chain_maker {
  static constexpr point shift = Chroma ? point{Layout::x_shift, Layout::y_shift} : point{};
  static constexpr bool is_subsampled = shift.x > 0;

 public:
  plane_chain_maker(yuv_space colours, chroma_siting siting) : colours_(colours), siting_(siting) {}

  /// The samples that a frame of `size` has.
  sample_grid grid_of(extent size) const {
    return {{siting_ == chroma_siting::jpeg ? 1 << shift.x : 1, 2 << shift.x, (size.width + shift.x) >> shift.x},
            {siting_ == chroma_siting::top_left ? 1 : 1 << shift.y, 2 << shift.y, (size.height + shift.y) >> shift.y}};
  }

  /// Whether the samples of the result fall on those of the source.
  template <class Chain>
  bool is_in_line(const Chain& chain) const {
    const sample_grid have = grid_under(chain);
    const sample_grid wanted = grid_of({});
    return (have.x.first - wanted.x.first) % wanted.x.spacing == 0 &&
           (have.y.first - wanted.y.first) % wanted.y.spacing == 0;
  }

  /// For a destination in the layout `To`.
  template <bool InLine, class To, class Chain>
  auto make(const Chain& chain) const {
    constexpr bool in_line = InLine || !is_subsampled;
    const auto samples = sampled<in_line>(chain, grid_of(chain.size()));
    if constexpr (Layout::bits == 8 && To::bits == 8 && (!Chroma || Layout::swapped == To::swapped)) {
      return samples;
    } else {
      return mapped{samples, restored_samples<Layout, To, Chroma>(colours_)};
    }
  }

 private:
  /// The samples of `step` at `wanted`. `InLine` says that those lie in line with `grid_under(step)`.
  template <bool InLine, class Step>
  auto sampled(const Step& step, sample_grid wanted) const {
    if constexpr (yuv_image<Step>) {
      return read<InLine>(step, wanted);
    } else if constexpr (instance_of<Step, batched>) {
      const batch_view planes(read<InLine>(step.source, wanted), step.count(), step.batch.stride());
      return batched<std::remove_const_t<decltype(planes)>>{planes};
    } else if constexpr (instance_of<Step, cropped>) {
      return sampled_crop<InLine>(step, wanted);
    } else if constexpr (instance_of<Step, flipped>) {
      const auto inner = sampled<InLine>(step.source, wanted.mirrored_as(step));
      return flipped<std::remove_const_t<decltype(inner)>>{inner, step.reversed};
    } else if constexpr (instance_of<Step, oriented>) {
      return oriented(sampled<InLine>(step.source.source, wanted.mirrored_as(step).swapped_if(step.source.swaps)),
                      step.turn);
    } else if constexpr (instance_of<Step, transposed>) {
      return sampled<InLine>(step.source, wanted.swapped_if(true)) | views::transpose();
    } else if constexpr (instance_of<Step, placed>) {
      return sampled_pad<InLine>(step.source, step.corner, border::constant(sample_of(step.background)), wanted);
    } else if constexpr (instance_of<Step, padded>) {
      return sampled_pad<InLine>(step.source.source, {-step.area.x, -step.area.y}, step.source.border, wanted);
    } else if constexpr (instance_of<Step, warped>) {
      return sampled_warp(step, wanted);
    } else {
      return sampled_resize(step, wanted);
    }
  }

  /// A grid that `step` has without any interpolation. Only where its samples fall among the pixels counts.
  template <class Step>
  sample_grid grid_under(const Step& step) const {
    if constexpr (part_of_frame<Step>) {
      return grid_of({}).moved(-step.shown.x, -step.shown.y);
    } else if constexpr (instance_of<Step, cropped> || instance_of<Step, padded>) {
      return grid_under(step.source).moved(-step.area.x, -step.area.y);
    } else if constexpr (instance_of<Step, placed>) {
      return grid_under(step.source).moved(step.corner.x, step.corner.y);
    } else if constexpr (instance_of<Step, flipped> || instance_of<Step, oriented>) {
      return grid_under(step.source).mirrored_as(step);
    } else if constexpr (traits_of_step<Step>.may_swap) {
      return grid_under(step.source).swapped_if(step.swaps);
    } else if constexpr (instance_of<Step, batched> || is_bordered<Step>) {
      return grid_under(step.source);
    } else {
      return grid_of({});
    }
  }

  template <bool InLine, class Image>
  auto read(const Image& image, sample_grid wanted) const {
    const basic_yuv_view<const Layout, Image::space> frame = frame_under(image);
    if constexpr (part_of_frame<Image>) wanted = wanted.moved(image.shown.x, image.shown.y);
    const sample_grid own = grid_of(frame.size());
    const point quarters{(wanted.x.first - own.x.first) * 4 / own.x.spacing,
                         (wanted.y.first - own.y.first) * 4 / own.y.spacing};
    if constexpr (InLine) {
      return samples_of<Chroma>(
          frame, {clamp(quarters.x / 4, 0, own.x.count - wanted.x.count),
                  clamp(quarters.y / 4, 0, own.y.count - wanted.y.count), wanted.x.count, wanted.y.count});
    } else {
      const auto all = samples_of<Chroma>(frame, whole(own.size()));
      return moved_plane<std::remove_const_t<decltype(all)>>{all, quarters, wanted.size()};
    }
  }

  /// As a rule a crop only changes which samples are asked for. A resize of luma keeps its size, and so its pixels.
  template <bool InLine, class Step>
  auto sampled_crop(const Step& step, sample_grid wanted) const {
    wanted = wanted.moved(step.area.x, step.area.y);
    if constexpr (is_subsampled || sampler_count<Step> == 0) {
      return sampled<InLine>(step.source, wanted);
    } else {
      return sampled<InLine>(step.source, grid_of(step.source.size())) |
             views::crop({wanted.x.first / 2, wanted.y.first / 2, wanted.x.count, wanted.y.count});
    }
  }

  template <bool InLine, class Source, class Border>
  auto sampled_pad(const Source& source, point corner, Border outside, sample_grid wanted) const {
    wanted = wanted.moved(-corner.x, -corner.y);
    const sample_grid inner = wanted.within(source.size());
    const point first{(inner.x.first - wanted.x.first) / inner.x.spacing,
                      (inner.y.first - wanted.y.first) / inner.y.spacing};
    return sampled<InLine>(source, inner) | views::pad(wanted.size(), first, outside);
  }

  template <class Source, class Filter, class Part>
  auto sampled_resize(const resized<Source, Filter, Part>& step, [[maybe_unused]] sample_grid wanted) const {
    const extent from = step.source.size();
    const sample_grid inner = grid_under(step.source).within(from);
    const auto samples = sampled<true>(step.source, inner);
    if constexpr (is_subsampled) {
      box part{0, 0, float(from.width), float(from.height)};
      if constexpr (std::is_same_v<Part, box>) part = step.part;
      const auto place = [](const sample_line& line, double first, double end, double share) {
        return float((first + (end - first) * share - line.edge(0)) * 2 / line.spacing);
      };
      const auto across = [&](int index) {
        return place(inner.x, part.left, part.right, wanted.x.edge(index) / step.target.width);
      };
      const auto down = [&](int index) {
        return place(inner.y, part.top, part.bottom, wanted.y.edge(index) / step.target.height);
      };
      return samples | views::resize(wanted.size(), step.filter,
                                     {across(0), down(0), across(wanted.x.count), down(wanted.y.count)});
    } else {
      return samples | resize_step(step.target, step.filter, step.part);
    }
  }

  template <class Step>
  auto sampled_warp(const Step& step, [[maybe_unused]] sample_grid wanted) const {
    const auto& input = step.source.source;
    const sample_grid inner = grid_under(input).within(input.size());
    const auto samples = sampled<true>(input, inner);
    const auto outside = [&] {
      if constexpr (has_constant_border<source_t<Step>>) {
        return border::constant(sample_of(step.source.border.value));
      } else {
        return step.source.border;
      }
    }();
    if constexpr (is_subsampled) {
      const affine back = inner.to_pixels().inverse() * step.map.matrix() * wanted.to_pixels();
      const coordinate_map<affine_map> map(wanted.size(), back, periods_of(outside, inner.size()));
      return warp_by(samples, map, step.filter, outside);
    } else {
      return warp_by(samples, step.map, step.filter, outside);
    }
  }

  auto sample_of(typename Layout::pixel colour) const {
    const auto stored = [](int value) {
      return typename Layout::sample(clamp(value, 0, (1 << Layout::bits) - 1) << Layout::spare_low_bits);
    };
    if constexpr (Chroma) {
      const auto chroma = [&](int place) {
        return stored(encoder_.chroma(place ^ int(Layout::swapped), {4 * colour.x, 4 * colour.y, 4 * colour.z}));
      };
      return channels<typename Layout::sample, 2>{chroma(0), chroma(1)};
    } else {
      return stored(encoder_.luma({colour.x, colour.y, colour.z}));
    }
  }

  yuv_space colours_;
  yuv_encoder<Layout::bits> encoder_{colours_};
  chroma_siting siting_;
};

}  // namespace gpuimg::detail
