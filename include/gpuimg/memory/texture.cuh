// A texture that owns a copy of an image.
#pragma once

#include <gpuimg/memory/image.cuh>
#include <gpuimg/memory/texture_view.cuh>

namespace gpuimg {

/// A CUDA array and a texture over it. It is move-only, and accepted wherever a `texture_view` is.
template <class P>
class texture {
 public:
  texture() = default;

  /// Allocates the array, and copies `source` to it on `stream`. That is an image or a view, on the host or the
  /// device. Throws `gpuimg::error` if it is bad or empty, or larger than the device's textures may be.
  template <class Source>
  explicit texture(const Source& source, cudaStream_t stream = nullptr) : texture() {
    static_assert(std::is_same_v<std::remove_cvref_t<decltype(*source.data())>, P>,
                  "gpuimg: a texture is made from an image or a view of its own pixel type");
    const extent size = source.size();
    detail::layout_of(detail::as_view(source)).check("texture source").check();
    if (detail::is_empty(size))
      throw error(detail::failure(status_code::bad_size, "texture source is empty (%dx%d)", size.width, size.height));

    // Arrays that can be gathered from are faster to interpolate, and may be this large on every supported chip.
    const unsigned flags = detail::max_of(size.width, size.height) <= 32768 ? cudaArrayTextureGather : cudaArrayDefault;
    const cudaChannelFormatDesc format = detail::texel_format<P>();
    const auto width = std::size_t(size.width);
    const auto height = std::size_t(size.height);
    char action[64];
    std::snprintf(action, sizeof action, "making a %dx%d texture", size.width, size.height);
    detail::from_cuda(cudaMallocArray(&array_, &format, width, height, flags), action).check();
    detail::from_cuda(cudaMemcpy2DToArrayAsync(array_, 0, 0, source.data(), source.pitch(), width * sizeof(P), height,
                                               cudaMemcpyDefault, stream),
                      action)
        .check();

    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = array_;
    cudaTextureDesc sampling{};
    sampling.addressMode[0] = sampling.addressMode[1] = cudaAddressModeClamp;
    cudaTextureObject_t object = 0;
    detail::from_cuda(cudaCreateTextureObject(&object, &resource, &sampling, nullptr), action).check();
    view_ = texture_view<P>(object);
  }

  texture(texture&& other) noexcept : array_(std::exchange(other.array_, {})), view_(std::exchange(other.view_, {})) {}

  texture& operator=(texture&& other) noexcept {
    texture taken(std::move(other));
    std::swap(array_, taken.array_);
    std::swap(view_, taken.view_);
    return *this;
  }

  // The array goes first, because freeing it waits for the kernels that still read the texture.
  ~texture() {
    if (array_ != nullptr) cudaFreeArray(array_);
    if (view_.object() != 0) cudaDestroyTextureObject(view_.object());
  }

  texture_view<P> view() const { return view_; }
  operator texture_view<P>() const { return view_; }
  extent size() const { return view_.size(); }

 private:
  cudaArray_t array_ = nullptr;
  texture_view<P> view_;
};

template <class P>
inline constexpr bool detail::is_owner<texture<P>> = true;

}  // namespace gpuimg
