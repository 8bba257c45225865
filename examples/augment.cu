// ImageNet's training transform for photographs of any sizes, as a shared
// library that augment.py calls.
#include <cuda_fp16.h>

#include <gpuimg/gpuimg.cuh>
#include <vector>

namespace gi = gpuimg;
namespace views = gi::views;

/// Tightly packed RGB, in device memory.
struct photo {
  const uchar3* pixels;
  gi::extent size;
};

/// What lasts from one batch to the next, so that only the first
/// allocates.
class augmenter {
 public:
  augmenter(int capacity, cudaStream_t stream)
      : photos_(list::with_capacity(capacity, stream)), work_(stream) {}

  /// The draws are in device memory, one of each for each photograph.
  /// `tensor` is NCHW.
  void run(const photo* given, int count, const gi::box* boxes,
           const bool* flips, const gi::jitter* jitters, __half* tensor) {
    views_.clear();
    for (int i = 0; i < count; ++i)
      views_.emplace_back(given[i].pixels, given[i].size);
    photos_.assign(views_.data(), count, work_.stream()).check();

    const gi::extent size{224, 224};
    auto cut = photos_ | views::crop_resize(
                             size, {.items = boxes, .capacity = count},
                             gi::filter::pillow_bilinear);
    auto varied = cut | views::flip(gi::axis::x, gi::per_image{flips}) |
                  views::colour_jitter(gi::per_image{jitters});
    auto input =
        varied | views::convert<float3>() |
        views::normalize({.485F, .456F, .406F}, {.229F, .224F, .225F});
    const auto batch = gi::nchw<gi::rgb<__half>>(tensor, count, size);
    gi::convert(input, batch, work_).check();
    if (*launches_.text() == 0)
      launches_ = gi::describe(input | views::convert<gi::rgb<__half>>(),
                               batch, work_);
  }

  const char* launches() const { return launches_.text(); }

 private:
  using list = gi::view_list<gi::image_view<const uchar3>>;

  std::vector<gi::image_view<const uchar3>> views_;
  list photos_;
  gi::workspace work_;
  gi::description launches_;
};

extern "C" {

/// Null if there is not enough memory.
augmenter* augmenter_create(int capacity, cudaStream_t stream) try {
  return new augmenter(capacity, stream);
} catch (const std::exception&) {
  return nullptr;
}

/// Returns what was launched, or null after printing why nothing was.
const char* augmenter_run(augmenter* self, const photo* photos, int count,
                          const gi::box* boxes, const bool* flips,
                          const gi::jitter* jitters, __half* tensor) try {
  self->run(photos, count, boxes, flips, jitters, tensor);
  return self->launches();
} catch (const std::exception& problem) {
  std::fprintf(stderr, "augment: %s\n", problem.what());
  return nullptr;
}

void augmenter_destroy(augmenter* self) { delete self; }
}
