// What every measure and whole-image algorithm does first and last: its checks, its scratch, and waiting for a result.
#pragma once

#include <gpuimg/detail/dispatch/write.cuh>
#include <gpuimg/detail/step/masked.cuh>

namespace gpuimg::detail {

/// A chain with no memory under it is measured on the host.
template <class Source>
inline constexpr memory_space measured_in = facts_of<Source>.on_device ? memory_space::device : memory_space::host;

template <class Image>
using held_t = decltype(as_source(std::declval<const Image&>()));

/// The pixels that a measure of an owner, a view, a batch or a chain sees.
template <class Image>
using measured_of = measured_t<held_t<Image>>;

/// The caller's memory for `count` values for each image.
struct result_array {
  const char* name;
  const void* data;
  std::size_t bytes_an_image;
  std::size_t alignment;

  template <class T>
  result_array(const char* its_name, const T* values, std::size_t count = 1)
      : name(its_name), data(values), bytes_an_image(count * sizeof(T)), alignment(alignof(T)) {}

  named_array of(int images) const { return {name, layout_of_array(data, bytes_an_image * unsigned(images))}; }

  status check(memory_space space, cudaStream_t stream) const {
    if (bytes_an_image == 0) return {};
    if (data == nullptr) return failure(status_code::null_pointer, "%s is a null pointer", name);
    if (reinterpret_cast<std::uintptr_t>(data) % alignment != 0)
      return failure(status_code::misaligned, "%s at %p is not a multiple of %zu, its type's alignment", name, data,
                     alignment);
    if (!lies_outside(space, data, stream)) return {};
    return failure(status_code::bad_format, "%s at %p is in %s memory, but the images are in %s memory", name, data,
                   name_of(other_than(space)), name_of(space));
  }
};

using result_arrays = std::initializer_list<result_array>;

/// Refuses `array` if it shares bytes with any of those from `first` up to `end`.
inline status check_apart(const named_array& array, const result_array* first, const result_array* end, int images) {
  for (; first != end; ++first) {
    if (share_bytes(array.bytes, first->of(images).bytes))
      return failure(status_code::overlap, "%s at %p overlaps %s", first->name, first->data, array.name);
  }
  return {};
}

/// Checks all but the chain's steps and the `destinations` themselves, and calls `plan(passes, chain)`.
template <memory_space Space, class Source, class Destinations, class Plan>
status run_passes(workspace& work, const Source& source, int images, const Destinations& destinations,
                  result_arrays arrays, Plan plan) {
  static_assert(!reads_from<Source, other_than(Space)>, "gpuimg: this call mixes host and device memory");
  if (images == 0) return {};
  const extent size = largest_size(source, images);
  if (status result = check_pixel_count("source", size); !result) return result;
  if (status result = check_widths(source, true); !result) return result;
  for (const result_array& array : arrays) {
    const named_array all = array.of(images);
    status result = array.check(Space, work.stream());
    if (result) result = check_not_read(source, "source", array.name, array.data, all.bytes.pitch, images);
    if (result) result = check_apart(all, arrays.begin(), &array, images);
    if (result) result = check_array(all, destinations);
    if (!result) return result;
  }
  const auto chain = with_tables<tuning::table_bytes>(source);
  return run_in<Space>(
      work,
      [&]<class Splitter>(Splitter& split) {
        passes<Splitter> all{split, size, images};
        plan(all, split.after_surveys(chain, images));
      },
      [&](const void* scratch, std::size_t bytes) {
        const named_array own{"workspace", layout_of_array(scratch, bytes)};
        if (status result = check_apart(own, arrays.begin(), arrays.end(), images); !result) return result;
        if (status result = check_array(own, destinations); !result) return result;
        return check_not_read(source, "source", "workspace", scratch, bytes, images);
      });
}

/// For a call that writes only `arrays`.
template <class Image, class Plan>
status run_measure(workspace& work, const Image& image, result_arrays arrays, Plan plan) {
  using source_type = held_t<Image>;
  const source_type source = as_source(image);
  const int images = is_batch<source_type> ? count_of(source) : 1;
  if (status result = check_counts(source, "source", images, "another"); !result) return result;
  if (status result = check_alone(source, "source", images); !result) return result;
  if (status result = images > 0 ? check_values<measured_in<source_type>>(source, work.stream()) : status(); !result)
    return result;
  return run_passes<measured_in<source_type>>(work, source, images, single<layout>{}, arrays, plan);
}

/// For a call that writes an image of the source's size. `plan` gets one group of a list at a time, and also its
/// destinations, as a batch.
template <class Source, class Destination, class Plan>
status run_algorithm(workspace& work, const Source& source, Destination& destination, result_arrays arrays, Plan plan) {
  const auto destinations = as_destinations(destination);
  using view = image_in<decltype(destinations)>;
  static_assert(writable_memory<view>,
                "gpuimg: the destination must be an image, or a view of pixels that are not const");
  static_assert(!is_batch<Source> || !instance_of<std::remove_const_t<decltype(destinations)>, single>,
                "gpuimg: the source is a batch, so the destination must be one: a batch_view or a view_list");
  if (status result = check_copy(source, destinations, work.stream()); !result) return result;
  // `check_copy` lets any source go to an empty destination, but here the source is read all the same.
  if (status result = check_alone(source, "source", destinations.count()); !result) return result;
  // A group must not write over what a later one has yet to read.
  [[maybe_unused]] const bool may_cut = size_varies<Source> && check_overlap(source, destinations);
  return run_passes<view::space>(work, source, destinations.count(), destinations, arrays,
                                 [&](auto& all, const auto& chain) {
                                   if constexpr (batch_traits<std::remove_const_t<decltype(destinations)>>::varies) {
                                     const auto plan_group = [&](auto& some, const auto& part) {
                                       plan(some, part, destinations.part(some.first, some.images));
                                     };
                                     all.in_groups(chain, plan_group, may_cut);
                                   } else {
                                     plan(all, chain, destinations);
                                   }
                                 });
}

/// The image whose run at (x, y) is `reader.run<N>(image, x, y)`, where `x` is a multiple of `N`. The map engine writes
/// an algorithm's result from this, and so to any destination.
template <class Reader, bool Follows>
struct read_out {
  static constexpr step_traits traits{.updates = Follows ? updating::picks_value : updating::never, .makes_runs = true};

  extent area;
  Reader reader;
  int image = 0;

  GPUIMG_DETAIL_INLINE void update(selection which) { image = which.index; }
  GPUIMG_HOST_DEVICE extent size() const { return area; }
  GPUIMG_DETAIL_INLINE auto operator()(int x, int y) const { return run<1>(x, y)[0]; }

  template <int N>
  GPUIMG_DETAIL_INLINE auto run(int x, int y) const {
    return reader.template run<N>(image, x, y);
  }
};

template <class Passes, class Reader, class Destinations>
void write_out(Passes& all, const Reader& reader, const Destinations& destinations) {
  if (batch_traits<Destinations>::varies || !is_empty(destinations[0].size()))
    all.split.launch(read_out<Reader, !instance_of<Destinations, single>>{all.size, reader}, destinations);
}

/// Has `call(results, workspace)` write values of `T` for one image, waits, and returns them. Throws on failure.
template <class T, class Image, class Call>
host_image<T> waited_for(extent count, cudaStream_t stream, Call call) {
  static_assert(!is_batch<held_t<Image>>, "gpuimg: a batch has a result for each image; give an array and a workspace");
  host_image<T> results(count);
  if constexpr (measured_in<held_t<Image>> == memory_space::host) {
    call(results.data(), workspace()).check();
  } else {
    image<T> on_device({count.width * count.height, 1}, stream);
    const std::size_t bytes = sizeof(T) * unsigned(on_device.size().width);
    // No kernel writes a struct's padding, and the download reads it.
    from_cuda(cudaMemsetAsync(on_device.data(), 0, bytes, stream), "clearing the result").check();
    call(on_device.data(), workspace(stream)).check();
    from_cuda(cudaMemcpyAsync(results.data(), on_device.data(), bytes, cudaMemcpyDeviceToHost, stream), "the download")
        .check();
    from_cuda(cudaStreamSynchronize(stream), "waiting for the result").check();
  }
  return results;
}

}  // namespace gpuimg::detail
