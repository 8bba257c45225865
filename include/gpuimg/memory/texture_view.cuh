// A CUDA texture as the source of any operation.
#pragma once

#include <gpuimg/memory/stored.cuh>

namespace gpuimg {
namespace detail {

/// The format of a texture whose texels are `P`.
template <class P>
cudaChannelFormatDesc texel_format() {
  using channel = channel_t<P>;
  const auto bits = [](int c) { return c < channel_count<P> ? int(8 * sizeof(channel)) : 0; };
  const auto kind = !std::is_integral_v<channel> ? cudaChannelFormatKindFloat
                    : std::is_signed_v<channel>  ? cudaChannelFormatKindSigned
                                                 : cudaChannelFormatKindUnsigned;
  return {bits(0), bits(1), bits(2), bits(3), kind};
}

}  // namespace detail

/// The texels of a 2D texture over a CUDA array or pitched memory. Filters interpolate them in the library's own
/// arithmetic, so every result equals that from plain memory.
///
/// `P` is the texel type. It may also have `float` channels if the texture returns floats: a normalized-float read
/// mode, or half texels. A texture that cannot be read right gives a view without a size, which any call refuses.
template <class P>
class texture_view {
  using value_type = std::remove_const_t<P>;
  using channel = detail::channel_t<value_type>;
  static constexpr int count = detail::channel_count<value_type>;
  static_assert((count == 1 || count == 2 || count == 4) && sizeof(channel) <= 4 && !detail::packs_itself<value_type> &&
                    !std::is_same_v<channel, __nv_bfloat16>,
                "gpuimg: a texel has 1, 2 or 4 channels, each an integer of up to 32 bits, a __half or a float");

 public:
  static constexpr memory_space space = memory_space::device;

  texture_view() = default;

  /// Asks CUDA what `object` is. It does not synchronize.
  explicit texture_view(cudaTextureObject_t object) : object_(object) {
    fault_ = describe();
    if (fault_ != nullptr || !has_format_) size_ = {};
  }

  GPUIMG_HOST_DEVICE extent size() const { return size_; }
  GPUIMG_HOST_DEVICE cudaTextureObject_t object() const { return object_; }

  /// The texel at (x, y), unchecked. Only device code can read one.
  GPUIMG_DETAIL_INLINE detail::unwritable<value_type> operator()(int x, int y) const {
    const auto texel =
        fetch<false>(detail::multiply(float(x) + 0.5F, scale_x_), detail::multiply(float(y) + 0.5F, scale_y_));
    return detail::make_pixel<value_type>([&](int c) { return texel[c]; });
  }
  GPUIMG_DETAIL_WHOLE_PLACES_ONLY;

 private:
  friend struct detail::stored<texture_view>;

  /// Four channels of one texel or, with `Gather`, the first channel of four.
  template <bool Gather>
  GPUIMG_DETAIL_INLINE channels<channel, 4> fetch([[maybe_unused]] float x, [[maybe_unused]] float y) const {
    const auto as = [&]<class Texel>(Texel texel) {
#ifdef __CUDA_ARCH__
      texel = Gather ? tex2Dgather<Texel>(object_, x, y) : tex2D<Texel>(object_, x, y);
#endif
      return detail::unpack(texel);
    };
    const auto each = [](auto value) {
      return detail::make_pixel<channels<channel, 4>>([&](int c) { return channel(value(c)); });
    };
    if constexpr (!std::is_integral_v<channel>) {
      return each([values = as(float4{})](int c) { return values[c]; });
    } else {
      if constexpr (std::is_unsigned_v<channel> && sizeof(channel) <= 2) {
        if (normalized_)
          return each([values = as(float4{})](int c) {
            return detail::round_to_int(values[c] * float(detail::largest<channel>));
          });
      }
      return each(
          [values = as(std::conditional_t<std::is_signed_v<channel>, int4, uint4>{})](int c) { return values[c]; });
    }
  }

  /// Why the texture cannot be read, or null. A wrong format only clears `has_format_`: its message needs numbers.
  const char* describe() {
    cudaResourceDesc resource{};
    cudaTextureDesc sampling{};
    if (object_ == 0 || cudaGetTextureObjectResourceDesc(&resource, object_) != cudaSuccess ||
        cudaGetTextureObjectTextureDesc(&sampling, object_) != cudaSuccess) {
      return "is not a texture object";
    }
    if (resource.resType == cudaResourceTypePitch2D) {
      format_ = resource.res.pitch2D.desc;
      size_ = {int(resource.res.pitch2D.width), int(resource.res.pitch2D.height)};
    } else {
      cudaExtent shape{};
      unsigned flags = 0;
      if (resource.resType != cudaResourceTypeArray ||
          cudaArrayGetInfo(&format_, &shape, &flags, resource.res.array.array) != cudaSuccess || shape.height == 0 ||
          shape.depth != 0) {
        return "is not over a plain 2D array or pitched memory";
      }
      size_ = {int(shape.width), int(shape.height)};
      if (has_resource_view()) return "has a resource view that changes its format; create it without one";
      can_gather_ = (flags & cudaArrayTextureGather) != 0 && sampling.normalizedCoords == 0 && shape.width > 1;
    }
    if (sampling.sRGB != 0) return "decodes sRGB as it is read; create it with sRGB = 0";
    if (sampling.normalizedCoords != 0) {
      if (sampling.filterMode != cudaFilterModePoint)
        return "filters at normalized coordinates, which blurs texels; use cudaFilterModePoint or normalizedCoords = 0";
      scale_x_ = 1.0F / float(size_.width);
      scale_y_ = 1.0F / float(size_.height);
    }

    return match_format(resource, sampling.readMode);
  }

  const char* match_format(const cudaResourceDesc& resource, cudaTextureReadMode mode) {
    const cudaChannelFormatDesc wanted = detail::texel_format<value_type>();
    const bool is_signed = format_.f == cudaChannelFormatKindSigned;
    normalized_ = format_.x <= 16 && (is_signed || format_.f == cudaChannelFormatKindUnsigned) &&
                  mode == cudaReadModeNormalizedFloat;
    const bool is_exact = format_.x == wanted.x && format_.f == wanted.f;
    const bool as_floats = std::is_same_v<channel, float> && (normalized_ || format_.f == cudaChannelFormatKindFloat);
    has_format_ = channels_in(format_) == count && (is_exact || as_floats);
    if (!has_format_ || !is_exact) return nullptr;
    if (normalized_ && is_signed)
      return "reads signed texels as normalized floats, which merges the two lowest values; use "
             "cudaReadModeElementType";
    if (resource.resType == cudaResourceTypePitch2D)
      memory_ = {static_cast<const value_type*>(resource.res.pitch2D.devPtr), size_, resource.res.pitch2D.pitchInBytes};
    return nullptr;
  }

  // Asked about a texture without one, the runtime succeeds and returns noise. A real one has the array's size, or
  // four times it for block-compressed texels.
  bool has_resource_view() const {
    cudaResourceViewDesc view{};
    if (cudaGetTextureObjectResourceViewDesc(&view, object_) != cudaSuccess) return false;
    const auto has_scale = [&](std::size_t scale) {
      return view.width == scale * std::size_t(size_.width) && view.height == scale * std::size_t(size_.height);
    };
    return view.depth == 0 && (has_scale(1) || has_scale(4));
  }

  static int channels_in(cudaChannelFormatDesc format) {
    return int(format.x > 0) + int(format.y > 0) + int(format.z > 0) + int(format.w > 0);
  }

  cudaTextureObject_t object_ = 0;
  extent size_{};
  float scale_x_ = 1;
  float scale_y_ = 1;
  bool normalized_ = false;
  bool can_gather_ = false;
  bool has_format_ = true;
  const char* fault_ = nullptr;
  cudaChannelFormatDesc format_{};
  image_view<const value_type> memory_;  // Empty unless the texels lie in pitched memory, which is faster to read.
};

namespace detail {

template <class P>
inline constexpr bool gathers_pairs<texture_view<P>> = channel_count<std::remove_const_t<P>> == 1;

template <class P>
struct stored<texture_view<P>> {
  static constexpr bool always_loads = false;

  template <class Visit>
  static status each_plane(const texture_view<P>& texture, Visit visit) {
    return visit(layout_of(texture.memory_), true);
  }

  template <int N, int Grain>
  GPUIMG_DETAIL_INLINE static bool can_load(const texture_view<P>& texture, rect area) {
    return detail::can_load<N, Grain>(texture.memory_, area);
  }

  template <int N, int Grain>
  GPUIMG_DETAIL_INLINE static auto load(const texture_view<P>& texture, int x, int y) {
    return load_run<N, Grain>(texture.memory_, x, y);
  }

  GPUIMG_HOST_DEVICE static bool can_gather(const texture_view<P>& texture) { return texture.can_gather_; }

  /// The pair at (x, y) and the pair below it, of a one-channel texture, in one fetch. Outside the texture, what
  /// the pairs hold depends on its address mode.
  GPUIMG_DETAIL_INLINE static auto gather_pairs(const texture_view<P>& texture, int x, int y) {
    using value_type = std::remove_const_t<P>;
    const auto four = texture.template fetch<true>(float(x + 1), float(y + 1));  // Anticlockwise from the lower left.
    const auto pair = [&](int left, int right) {
      return make_run<value_type, 2>([&](int i) { return pack<value_type>({four[i == 0 ? left : right]}); });
    };
    return channels<pixel_run<value_type, 2>, 2>{pair(3, 2), pair(0, 1)};
  }

  static status check(const texture_view<P>& texture, const char* name) {
    if (texture.fault_ != nullptr) {
      return failure(status_code::bad_texture, "%s texture %llu %s", name,
                     static_cast<unsigned long long>(texture.object_), texture.fault_);
    }
    if (texture.has_format_) return {};
    const auto kind = [](cudaChannelFormatDesc format) {
      return format.f == cudaChannelFormatKindFloat      ? "float"
             : format.f == cudaChannelFormatKindSigned   ? "signed"
             : format.f == cudaChannelFormatKindUnsigned ? "unsigned"
                                                         : "special";
    };
    const cudaChannelFormatDesc has = texture.format_;
    const cudaChannelFormatDesc wanted = texel_format<std::remove_const_t<P>>();
    return failure(status_code::bad_texture,
                   "%s texture has %d %s channels of %d bits, but the view's pixel type has %d %s of %d bits", name,
                   texture.channels_in(has), kind(has), has.x, texture.channels_in(wanted), kind(wanted), wanted.x);
  }
};

}  // namespace detail

}  // namespace gpuimg
