// Writing a chain, a measure or an algorithm's result to new arrays of the caller's library, or to the caller's own.
#pragma once

#include <gpuimg/algorithms/histogram.cuh>
#include <gpuimg/algorithms/label.cuh>
#include <gpuimg/ops/copy.cuh>

#include "values.cuh"

namespace gpuimg::python {

/// `count` new images as one array. It has no axis for them if that is -1.
template <class P, bool Planar, class Number>
auto new_batch(call& in, int count, extent size) {
  check_size("the result", size).check();
  auto* const data =
      reinterpret_cast<channel_t<P>*>(Planar ? in.result<Number>({count, channel_count<P>, size.height, size.width})
                                             : in.result<Number>({count, size.height, size.width, channel_count<P>}));
  if constexpr (Planar && channel_count<P> > 1) {
    return nchw<P, space>(data, std::abs(count), size);
  } else {
    return nhwc<P, space>(data, std::abs(count), size);
  }
}

/// Room for images of `P` that are `margin` wider and taller than those of `image`: one, a batch or a list.
/// `Number` is the arrays' dtype.
template <class P, bool Planar, class Number = channel_t<P>, class Image>
auto new_images(call& in, const Image& image, int margin = 0) {
  gpuimg::check(image).check();
  auto source = as_source(image);
  in.give(size_varies<decltype(source)>);  // So that Python can tell a list of one from an image.
  const auto allocate = [&](int count) {
    return new_batch<P, Planar, Number>(in, count, {source.size().width + margin, source.size().height + margin});
  };
  if constexpr (size_varies<decltype(source)>) {
    return listed(in, count_of(source), [&](int index) {
      select_image(source, selection::to_check(index));
      return allocate(-1)[0];
    });
  } else if constexpr (is_batch<decltype(source)>) {
    return allocate(count_of(source));
  } else {
    return allocate(-1)[0];
  }
}

/// Whether a workspace could change how a chain runs. One that is not given spares the compiler a second kernel.
template <class Source>
concept may_split =
    has_stage<staging::whole, Source> || may_go_axis_by_axis<core_t<Source>> || facts_of<Source>.surveys;

/// `copy` with a workspace, for a chain of one launch and a destination that overlaps nothing.
template <class Source, class Destination>
status copy_apart(const Source& source, const Destination& destination, workspace work) {
  const auto write = [&]<class Destinations>(const auto& chain, const Destinations& destinations) {
    return run_in<image_in<Destinations>::space>(
        work, [&](auto& split) { split.launch(chain, destinations); },
        [](const void*, std::size_t) { return status(); });
  };
  return check_and_write<false>(as_source(source), as_destinations(destination), work.stream(), write,
                                [](const auto&, const auto&) { return status(); });
}

template <bool Planar, class Image>
void write_new(call& in, const Image& image) {
  using P = pixel_of<const Image>;
  const auto destination = new_images<P, Planar, std::conditional_t<is_mask<Image>, bool, channel_t<P>>>(in, image);
  if constexpr (may_split<held_t<Image>>) {
    copy(as_numbers(image), destination, in.work()).check();
  } else if constexpr (on_gpu && may_table_weights<held_t<Image>, memory_space::device>) {
    copy_apart(as_numbers(image), destination, in.work()).check();
  } else {
    copy(as_numbers(image), destination, in.stream()).check();
  }
}

/// An array that `HoldsBool` takes any bytes, as true where they are not zero.
template <bool HoldsBool, class Image, class Destination>
void write_to(call& in, const Image& image, const Destination& destination) {
  using from = pixel_of<const Image>;
  using to = pixel_of<const Destination>;
  if constexpr (!std::is_same_v<channel_t<from>, channel_t<to>> || (is_mask<Image> && !HoldsBool)) {
    refuse("TypeError", "out has dtype %s, but the chain gives %s; end it with convert",
           dtype_name::of<std::conditional_t<HoldsBool, bool, channel_t<to>>>().text,
           dtype_name::of<std::conditional_t<is_mask<Image>, bool, channel_t<from>>>().text);
  } else if constexpr (channel_count<from> != channel_count<to>) {
    refuse("ValueError", "out has %d channels, but the chain gives %d", channel_count<to>, channel_count<from>);
  } else if constexpr (is_batch<held_t<Image>> && !image_batch<Destination>) {
    refuse("ValueError", "out is one image, but the chain gives %d", batch_length(image));
  } else if constexpr (HoldsBool) {
    copy(as_numbers(as_mask(image)), destination, in.work()).check();
  } else {
    copy(image, destination, in.work()).check();
  }
}

/// Room for a `Result` for each channel of each image, as an array whose last axis is the `Number`s of one.
template <class Result, class Number, class Image>
per_channel<Result, measured_of<Image>>* new_measures(call& in, const Image& image) {
  gpuimg::check(image).check();
  constexpr int numbers = std::is_same_v<Result, Number> ? -1 : int(sizeof(Result) / sizeof(Number));
  return reinterpret_cast<per_channel<Result, measured_of<Image>>*>(
      in.result<Number>({batch_length(image), channels_in<Image>, numbers}));
}

/// They are `int32`, which every library can work with, since no count passes `max_measured`.
template <class Image>
std::uint32_t* new_counts(call& in, const Image& image, int bin_count) {
  gpuimg::check(image).check();
  return reinterpret_cast<std::uint32_t*>(in.result<int>({batch_length(image), channels_in<Image>, bin_count}));
}

template <class Image>
std::uint32_t* new_counts(call& in, const Image& image, bins range) {
  check_bins(range).check();
  return new_counts(in, image, range.count);
}

template <class Image>
region_table new_region_table(call& in, const Image& image, int capacity) {
  if (capacity < 0) refuse("ValueError", "capacity is %d; it must not be negative", capacity);
  const int images = batch_length(image);
  return {in.result<int>({images}), capacity, reinterpret_cast<box*>(in.result<float>({images, capacity, 4})),
          in.result<int>({images, capacity}), reinterpret_cast<float2*>(in.result<float>({images, capacity, 2}))};
}

}  // namespace gpuimg::python
