// From frame to frame, plane by plane, with no trip through RGB.
#pragma once

#include <gpuimg/detail/kernel/fused/frame_planes.cuh>
#include <gpuimg/ops/cast.cuh>
#include <gpuimg/ops/plane_chain.cuh>

namespace gpuimg {
namespace detail {

/// Whether `plane_chain_maker` knows every step of a chain, down to a frame whose chroma is as fine as `Destination`'s.
template <class Step, class Destination>
constexpr bool moves_planes() {
  if constexpr (yuv_image<Step>) {
    using from = layout_t<Step>;
    using to = layout_t<Destination>;
    return from::x_shift == to::x_shift && from::y_shift == to::y_shift && from::planes > 1 && to::planes > 1;
  } else if constexpr (instance_of<Step, warped>) {
    return reads_as<Step, reading::by_tile> && !facts_of<Step>.has_values &&
           moves_planes<source_t<source_t<Step>>, Destination>();
  } else if constexpr (instance_of<Step, resized>) {
    using filter = decltype(Step::filter);
    return (std::is_base_of_v<plain_filter, filter> || std::is_same_v<filter, cubic_filter>) &&
           moves_planes<source_t<Step>, Destination>();
  } else if constexpr (instance_of<Step, oriented> || instance_of<Step, padded>) {
    return moves_planes<source_t<source_t<Step>>, Destination>();
  } else if constexpr (instance_of<Step, batched> || instance_of<Step, cropped> || instance_of<Step, flipped> ||
                       instance_of<Step, transposed> || instance_of<Step, placed>) {
    return !sizes_vary<Step> && !facts_of<Step>.has_values && moves_planes<source_t<Step>, Destination>();
  } else {
    return false;
  }
}

template <class Step>
struct frame_layout_under : frame_layout_under<source_t<Step>> {};
template <yuv_image Frame>
struct frame_layout_under<Frame> : std::remove_const<layout_t<Frame>> {};

/// That of the frame which such a chain reads.
template <class Step>
using layout_under = typename frame_layout_under<Step>::type;

/// Refuses what would need the samples to be converted.
template <class Step, class Destination>
status check_same_samples(const Step& step, const Destination& destination) {
  using format = layout_t<Destination>;
  if constexpr (yuv_image<Step>) {
    if (step.colour_space() == destination.colour_space()) return {};
    return failure(status_code::bad_format,
                   "destination has colour space %d, but source has %d; copy_planes does not convert colours",
                   int(destination.colour_space()), int(step.colour_space()));
  } else {
    if constexpr (traits_of_step<Step>.may_swap && format::x_shift != format::y_shift) {
      if (step.swaps)
        return failure(status_code::bad_format, "source is 4:2:2, whose chroma cannot swap its sides; use copy");
    }
    return check_same_samples(step.source, destination);
  }
}

template <class Chain, class Planes>
auto plan_plane(const Chain& chain, const Planes& planes) {
  const auto engine = choose_engine<image_in<Planes>>(chain, planes.count());
  const extent tiles{divide_up(chain.size().width, engine.tile().width),
                     divide_up(chain.size().height, engine.tile().height)};
  return plane_plan<std::remove_const_t<decltype(engine)>, Planes>{engine, planes, tiles};
}

/// Both parts have one ratio, so only rounding can give them engines whose blocks differ in size. Each then has a
/// launch.
template <class Chains, class LumaPlan, class ChromaPlan>
status write_side_by_side(const Chains& chains, const LumaPlan& luma, const ChromaPlan& chroma, cudaStream_t stream) {
  const auto threads_of = [](const auto& part) {
    int threads = 0;
    part.engine.visit([&]<class Form>(Form, const auto&) { threads = Form::traits.threads; });
    return threads;
  };
  status result;
  performance runner{stream};
  const auto launch = [&]<class Form>(Form, const auto&) {
    using engine = frame_planes_engine<Form::traits.threads, LumaPlan, ChromaPlan>;
    const job<engine, Chains> work{chains, {{}, luma, chroma}};
    result = run_job(work, pass_areas<image_in<decltype(luma.planes)>::space>{work.plan.blocks(), luma.planes.count()},
                     runner);
  };
  luma.engine.visit(launch);
  if (result && threads_of(luma) != threads_of(chroma)) chroma.engine.visit(launch);
  return result;
}

template <bool InLine, class Source, class Destinations, class Stream>
status write_planes(const Source& source, const Destinations& destinations, chroma_siting siting, Stream& stream) {
  using view = image_in<Destinations>;
  const auto chain_for = [&]<bool Chroma>(std::bool_constant<Chroma>) {
    return plane_chain_maker<layout_under<Source>, Chroma>(destinations[0].colour_space(), siting)
        .template make<InLine, layout_t<view>>(source);
  };
  const auto planes_for = [&]<bool Chroma>(std::bool_constant<Chroma>) {
    return with_each_image(destinations, [](const view& image) {
      const auto frame = in_whole_cells(image.subview(whole(image.size()))).frame;
      return samples_of<Chroma>(frame, whole(frame.template plane<int(Chroma)>().size()));
    });
  };
  const auto luma = chain_for(std::false_type{});
  const auto chroma = chain_for(std::true_type{});
  const auto luma_planes = planes_for(std::false_type{});
  const auto chroma_planes = planes_for(std::true_type{});
  constexpr bool goes_apart = sampler_count<Source> > 1 || (view::space == memory_space::host && !emulates_gpu);
  if constexpr (goes_apart && is_workspace<Stream>) {
    // One plan for both, so that luma is not written before chroma finds the workspace too small.
    const auto plan = [&](auto& split) {
      split.write(luma, luma_planes);
      split.write(chroma, chroma_planes);
    };
    return run_in<view::space>(stream, plan, [&](const void* scratch, std::size_t bytes) {
      return check_scratch(source, destinations, scratch, bytes);
    });
  } else if constexpr (goes_apart) {
    performance runner{stream_of(stream)};
    if (status result = write_in_one_launch(luma, luma_planes, runner); !result) return result;
    return write_in_one_launch(chroma, chroma_planes, runner);
  } else {
    if (only_counts_scratch(stream)) return {};
    return write_side_by_side(
        plane_chains<std::remove_const_t<decltype(luma)>, std::remove_const_t<decltype(chroma)>>{luma, chroma},
        plan_plane(luma, luma_planes), plan_plane(chroma, chroma_planes), stream_of(stream));
  }
}

}  // namespace detail

/// As `copy`, for a chain that crops, resizes, flips, turns, warps or pads a frame, but done to the samples of each
/// plane. The two layouts may differ in depth and order, as P010 and NV12 do. `siting` says where the chroma of both
/// frames lies. Refuses two colour spaces, a destination that overlaps the source or is a subview with an odd edge, and
/// swapping the sides of 4:2:2.
template <class Source, class Destination, detail::stream_like Stream = cudaStream_t>
status copy_planes(const Source& source, Destination&& destination, chroma_siting siting, Stream&& stream = nullptr) {
  const auto chain = detail::as_source(source);
  const auto destinations = detail::as_destinations(destination);
  using view = detail::image_in<decltype(destinations)>;
  using chain_type = std::remove_const_t<decltype(chain)>;
  constexpr bool is_known = detail::moves_planes<chain_type, view>();
  static_assert(is_known,
                "gpuimg: copy_planes takes crop, resize, flip, orient, transpose, pad, rotate and an affine warp, "
                "between frames or "
                "batch_views of two or three planes and one chroma subsampling");
  if constexpr (is_known) {
    static_assert(!detail::reads_from<decltype(chain), detail::other_than(view::space)>,
                  "gpuimg: this call mixes host and device memory");
    if (status result = detail::check_siting("the", siting); !result) return result;
    // `copy` checks the rest. It would go on with subviews widened, so what it hands over is not used.
    const auto write = [&](const auto&, const auto&) {
      if (status result = detail::check_same_samples(chain, destinations[0]); !result) return result;
      if (status result = detail::check_whole_cells(destinations[0], "copy_planes writes whole chroma samples");
          !result)
        return result;
      const detail::plane_chain_maker<detail::layout_under<chain_type>, true> chroma(destinations[0].colour_space(),
                                                                                     siting);
      return chroma.is_in_line(chain) ? detail::write_planes<true>(chain, destinations, siting, stream)
                                      : detail::write_planes<false>(chain, destinations, siting, stream);
    };
    const auto as_written = chain | views::cast<pixel_t<view>>();  // The two may differ in depth.
    return detail::check_and_write<false>(as_written, destinations, detail::stream_of(stream), write, write);
  }
  return {};
}

}  // namespace gpuimg
