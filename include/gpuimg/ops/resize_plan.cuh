// The weights of one of Pillow's filters, worked out once for many resizes.
#pragma once

#include <gpuimg/ops/resize.cuh>

namespace gpuimg {
namespace detail {

template <class Axis>
image<double> upload_weights(const Axis& axis, int length) {
  host_image<double> weights({axis.span(1), length});
  for (int index = 0; index < length; ++index) {
    const wide_window<Axis> window{axis, index};
    for (int tap = 0; tap < weights.size().width; ++tap) weights(tap, index) = window.weight(window.taps.first + tap);
  }
  image<double> table(weights.size());
  gpuimg::copy(weights, table).check();
  // From pageable memory the copy may return before it lands, and any stream may read the table next.
  from_cuda(cudaStreamSynchronize(nullptr), "uploading a resize plan").check();
  return table;
}

/// A plan, as the filter of a resize.
template <class Filter>
struct planned_filter {
  static constexpr bool weighs_by_alpha = Filter::weighs_by_alpha;

  Filter filter;
  extent planned;  ///< The source's size.
  weight_table across;
  weight_table down;

  status check(extent given) const {
    if (given == planned) return {};
    return failure(status_code::size_mismatch, "resize plan is for a %dx%d source, but this one is %dx%d",
                   planned.width, planned.height, given.width, given.height);
  }
};

template <class P, class Filter>
GPUIMG_HOST_DEVICE auto make_resampler(const planned_filter<Filter>& plan, resize_axis across, resize_axis down) {
  auto resampler = make_resampler<P>(plan.filter, across, down);
  resampler.horizontal.table = plan.across;
  resampler.vertical.table = plan.down;
  return resampler;
}

struct plan_access {
  template <class Filter, class Plan>
  static planned_filter<Filter> filter_of(const Plan& plan) {
    const auto table = [](const image<double>& weights) {
      return weight_table{weights.data(), int(weights.pitch() / sizeof(double))};
    };
    return {plan.horizontal_.filter, plan.from_, table(plan.across_), table(plan.down_)};
  }
};

}  // namespace detail

/// Holds the weights that a resize with one of Pillow's filters otherwise works out in its kernel, in `double`.
/// That is slow on GeForce and Jetson chips, unless the call has a workspace. The pixels are the same, for any pixel
/// type. A plan is move-only, may be used from any thread and stream, and must outlive the work that uses it.
template <class Filter>
class resize_plan {
  static_assert(std::is_base_of_v<detail::antialiasing_filter, Filter>,
                "gpuimg: only Pillow's filters have weights worth a plan; pass any other filter to resize itself");
  using axis = detail::pillow_axis<Filter>;

 public:
  /// Allocates on the current device and waits for the upload. Throws `gpuimg::error` for a bad or empty size.
  resize_plan(extent from, extent to, Filter filter)
      : from_(checked("resize plan source", from)),
        to_(checked("resize plan destination", to)),
        horizontal_(filter, {from.width, to.width}),
        vertical_(filter, {from.height, to.height}) {}

  extent source_size() const { return from_; }
  extent size() const { return to_; }

 private:
  static extent checked(const char* name, extent size) {
    detail::check_size(name, size).check();
    if (detail::is_empty(size))
      throw error(detail::failure(status_code::bad_size, "%s is empty (%dx%d)", name, size.width, size.height));
    return size;
  }

  friend struct detail::plan_access;

  extent from_;
  extent to_;
  axis horizontal_;
  axis vertical_;
  image<double> across_ = detail::upload_weights(horizontal_, to_.width);
  image<double> down_ = detail::upload_weights(vertical_, to_.height);
};

namespace views {

/// The image resized as `plan` was made for. Refuses an image of another size.
template <class Filter>
auto resize(const resize_plan<Filter>& plan) {
  const auto filter = detail::plan_access::filter_of<Filter>(plan);
  return detail::adaptor{[filter, size = plan.size()]<class Source>(Source source) {
    static_assert(!detail::reads_from<Source, memory_space::host>,
                  "gpuimg: a resize plan lives on the device; on the host, pass the filter itself");
    return detail::resize_as_it_lies(source, size, filter);
  }};
}

/// A chain does not own its plan.
template <class Filter>
void resize(const resize_plan<Filter>&&) = delete;

}  // namespace views

/// Resizes with the weights of `plan`. Refuses sizes other than those it was made for.
template <class Source, class Destination, class Filter, detail::stream_like Stream = cudaStream_t>
status resize(const Source& source, Destination&& destination, const resize_plan<Filter>& plan,
              Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::resize(plan), destination, stream);
}

}  // namespace gpuimg
