// Turns a call of gpuimg into a benchmark case.
#pragma once

#include <gpuimg/gpuimg.cuh>
#include <map>
#include <memory>

#include "workload.cuh"

namespace bench {

inline constexpr gi::extent photo{4032, 3024};
inline constexpr gi::extent uhd{3840, 2160};
inline constexpr gi::extent qhd{2560, 1440};
inline constexpr gi::extent fhd{1920, 1080};

struct shape {
  gi::extent from;
  gi::extent to;
  double share_read = 1;  ///< How much of the source the work needs.
  std::size_t pitch = 0;  ///< The destination's, if it is not tight.
};

template <class P>
std::size_t bytes_of(gi::extent size) {
  return sizeof(P) * std::size_t(size.width) * std::size_t(size.height);
}

template <class P, gi::memory_space Space, class Byte>
gi::basic_view<P, Space> view_at(Byte* buffer, placement where) {
  return {reinterpret_cast<P*>(buffer + where.offset), where.size, where.pitch};
}

/// The `count` images that lie one below the other in `view`.
template <class View>
auto stacked(View view, int count) {
  const int height = view.size().height / count;
  return gi::batch_view(view.subview({0, 0, view.size().width, height}), count, view.pitch() * height);
}

/// A buffer holds a frame as bytes, in rows of the even width.
inline gi::extent nv12_bytes(gi::extent size) { return {size.width, size.height * 3 / 2}; }

template <class Layout, class Bytes>
auto frame_in(Bytes bytes, gi::extent size, gi::yuv_space space = gi::yuv_space::bt601_limited) {
  return gi::basic_yuv_view<Layout, Bytes::space>(bytes.data(), size, bytes.pitch(), space);
}

/// The workspace for the stopwatch's stream, or with none the host's. It outlives the stream, so it is never freed.
inline gi::workspace& workspace_for(cudaStream_t stream) {
  static auto& made = *new std::map<cudaStream_t, gi::workspace>;
  return made.try_emplace(stream, stream).first->second;
}

class case_list {
 public:
  explicit case_list(std::vector<workload>& all, bool odd) : all_(all), odd_(odd) {}

  gi::extent sized(gi::extent size) const { return {size.width - int(odd_), size.height}; }

  bool odd() const { return odd_; }
  workload& last() { return all_.back(); }
  shape same_size() const { return {sized(uhd), sized(uhd)}; }

  /// `work` takes the source, the second source if there is one, the destination and the stream.
  template <class From, class To = From, class Second = void, class Work>
  void add(const std::string& name, shape sizes, Work work) {
    workload item;
    item.name = odd_ ? name + "_odd" : name;
    item.floats = !std::is_integral_v<gi::detail::channel_t<From>>;
    item.source = place<From>(sizes.from, 0);
    item.destination = place<To>(sizes.to, 0);
    if (sizes.pitch != 0 && !odd_) item.destination.pitch = sizes.pitch;
    item.bytes_read = std::size_t(double(bytes_of<From>(sizes.from)) * sizes.share_read);
    item.bytes_written = bytes_of<To>(sizes.to);
    if constexpr (!std::is_void_v<Second>) {
      item.second = place<Second>(sizes.from, (item.source.end() + 255) / 256 * 256);
      item.bytes_read += bytes_of<Second>(sizes.from);
    }
    item.on_device = bind<gi::memory_space::device, From, To, Second>(item, work);
    item.on_host = bind<gi::memory_space::host, From, To, Second>(item, work);
    all_.push_back(item);
  }

  template <class P, class Filter>
  void add_resize(const std::string& name, gi::extent from, gi::extent to, Filter filter) {
    add<P>(name, {sized(from), sized(to)},
           [=](auto in, auto out, cudaStream_t stream) { return gi::resize(in, out, filter, stream); });
  }

  /// The last case again, with each source buffer copied to a texture before it is first timed.
  template <class P, class Filter>
  void add_from_texture(Filter filter) {
    if (odd_) return;
    workload item = all_.back();
    item.name += "_texture";
    auto textures = std::make_shared<std::map<const std::uint8_t*, gi::texture<P>>>();
    item.on_device = [=](buffers at) {
      const auto [made, is_new] =
          textures->try_emplace(at.in, view_at<const P, gi::memory_space::device>(at.in, item.source), at.stream);
      gi::resize(made->second, view_at<P, gi::memory_space::device>(at.out, item.destination), filter, at.stream)
          .check();
    };
    all_.push_back(item);
  }

  /// The last case again, with a plan.
  template <class P, class Filter>
  void add_with_plan(Filter filter) {
    if (odd_) return;
    workload item = all_.back();
    item.name += "_plan";
    const auto plan = std::make_shared<gi::resize_plan<Filter>>(item.source.size, item.destination.size, filter);
    item.on_device = bind<gi::memory_space::device, P, P, void>(
        item, [plan](auto in, auto out, cudaStream_t stream) { return gi::resize(in, out, *plan, stream); });
    all_.push_back(item);
  }

 private:
  template <class P>
  placement place(gi::extent size, std::size_t start) const {
    return {size, std::size_t(size.width) * sizeof(P), start + (odd_ ? sizeof(P) : 0)};
  }

  template <gi::memory_space Space, class From, class To, class Second, class Work>
  static call bind(const workload& item, Work work) {
    return [=](buffers at) {
      const auto in = view_at<const From, Space>(at.in, item.source);
      const auto out = view_at<To, Space>(at.out, item.destination);
      if constexpr (std::is_void_v<Second>) {
        work(in, out, at.stream).check();
      } else {
        work(in, view_at<const Second, Space>(at.in, item.second), out, at.stream).check();
      }
    };
  }

  std::vector<workload>& all_;
  bool odd_;
};

void add_pixel_cases(case_list& cases);
void add_resize_cases(case_list& cases);
void add_batch_cases(case_list& cases);
void add_training_cases(case_list& cases);
void add_video_cases(case_list& cases);
void add_plane_cases(case_list& cases);
void add_camera_cases(case_list& cases);
void add_drawing_cases(case_list& cases);
void add_range_cases(case_list& cases);
void add_warp_cases(case_list& cases);
void add_own_kernel_cases(case_list& cases);
void add_wall_cases(case_list& cases);
void add_model_cases(case_list& cases);
void add_neighbourhood_cases(case_list& cases);
void add_wide_filter_cases(case_list& cases);
void add_wide_resize_cases(case_list& cases);
void add_filter_cases(case_list& cases);
void add_measure_cases(case_list& cases);
void add_region_cases(case_list& cases);
void add_grading_cases(case_list& cases);
void add_resize_chains(case_list& cases);
void add_window_chains(case_list& cases);
void add_warp_chains(case_list& cases);
void add_mixed_chains(case_list& cases);

}  // namespace bench
