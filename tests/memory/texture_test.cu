#include "support/resize_reference.cuh"

#ifdef __CUDACC__

namespace {

enum class backing { array, gather_array, pitched };

/// A texture made the way a user makes one.
template <class P>
class users_texture {
 public:
  users_texture(const picture<P>& source, backing kind, cudaTextureDesc sampling,
                const cudaResourceViewDesc* view = nullptr)
      : pitched_(zeroed<P>(source.size)) {
    const cudaChannelFormatDesc format = gi::detail::texel_format<P>();
    const auto width = std::size_t(source.size.width);
    const auto height = std::size_t(source.size.height);
    gi::copy(gi::host_view<const P>(reinterpret_cast<const P*>(source.bytes.data()), source.size), pitched_).check();
    cudaResourceDesc resource{};
    if (kind == backing::pitched) {
      resource.resType = cudaResourceTypePitch2D;
      resource.res.pitch2D = {pitched_.data(), format, width, height, pitched_.pitch()};
    } else {
      REQUIRE(cudaMallocArray(&array_, &format, width, height,
                              kind == backing::gather_array ? cudaArrayTextureGather : 0) == cudaSuccess);
      REQUIRE(cudaMemcpy2DToArray(array_, 0, 0, pitched_.data(), pitched_.pitch(), source.row_bytes(), height,
                                  cudaMemcpyDefault) == cudaSuccess);
      resource.resType = cudaResourceTypeArray;
      resource.res.array.array = array_;
    }
    REQUIRE(cudaCreateTextureObject(&object, &resource, &sampling, view) == cudaSuccess);
  }
  users_texture(const users_texture&) = delete;
  users_texture& operator=(const users_texture&) = delete;
  ~users_texture() {
    cudaFreeArray(array_);
    cudaDestroyTextureObject(object);
  }

  gi::image_view<P> memory() { return pitched_; }

  cudaTextureObject_t object = 0;

 private:
  gi::image<P> pitched_;
  cudaArray_t array_ = nullptr;
};

cudaTextureDesc sampling(bool as_floats, bool linear = false, bool normalized_coordinates = false) {
  cudaTextureDesc result{};
  result.addressMode[0] = result.addressMode[1] = cudaAddressModeBorder;
  result.readMode = as_floats ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
  result.filterMode = linear ? cudaFilterModeLinear : cudaFilterModePoint;
  result.normalizedCoords = int(normalized_coordinates);
  return result;
}

/// Requires `texture | steps` on the GPU to equal `source | steps` on the host.
template <class P, class Steps>
void require_like_memory(gi::texture_view<P> texture, const picture<P>& source, const Steps& steps) {
  const auto chain = texture | steps;
  run<gi::pixel_t<decltype(chain)>>(
      chain.size(),
      [&](auto in, auto out) {
        if constexpr (decltype(in)::space == gi::memory_space::device) {
          return gi::copy(chain, out);
        } else {
          return gi::copy(in | steps, out);
        }
      },
      source);
}

}  // namespace

TEMPLATE_TEST_CASE("Every readable texture gives the pixels that plain memory does", "[.gpu]", std::uint8_t, uchar4,
                   std::uint16_t, float, __half, int2) {
  using channel = typename gi::pixel_traits<TestType>::channel_type;
  std::vector<cudaTextureDesc> ways{sampling(false), sampling(false, false, true)};
  if (std::is_unsigned_v<channel>) ways.insert(ways.end(), {sampling(true), sampling(true, true)});
  if (!std::is_integral_v<channel>) ways.push_back(sampling(false, true));
  const only_placings only({{0, 0, 0}});
  for (const gi::extent size : {gi::extent{1, 1}, gi::extent{2, 5}, gi::extent{301, 77}}) {
    const auto source = noise<TestType>(size);
    for (const backing kind : {backing::array, backing::gather_array, backing::pitched}) {
      for (const cudaTextureDesc& way : ways) {
        CAPTURE(size.width, kind, way.readMode, way.filterMode, way.normalizedCoords);
        const users_texture<TestType> texture(source, kind, way);
        const gi::texture_view<TestType> view(texture.object);
        REQUIRE(cudaGetLastError() == cudaSuccess);
        require_like_memory(view, source, gi::views::flip(gi::axis::x));
        require_like_memory(view, source, gi::views::resize({140, 31}));
        require_like_memory(view, source, gi::views::resize({333, 150}));
      }
    }
  }
}

TEST_CASE("A filtering texture still gives infinities as they are", "[.gpu]") {
  const auto source = picture<float>::of({1, INFINITY, 2, -0.0F, 1e-37F, 3, -INFINITY, 4});
  const users_texture<float> texture(source, backing::array, sampling(false, true));
  require_like_memory(gi::texture_view<float>(texture.object), source, gi::views::flip(gi::axis::x));
}

TEST_CASE("A texture made from an image serves every engine", "[.gpu]") {
  const auto source = noise<std::uint8_t>({301, 77});
  gi::texture<std::uint8_t> made(gi::host_view<const std::uint8_t>(source.bytes.data(), source.size));
  const gi::texture<std::uint8_t> texture = std::move(made);
  require_like_memory(texture.view(), source, gi::views::rotate(gi::degrees(20)));
  require_like_memory(texture.view(), source, gi::views::resize({500, 99}, gi::filter::nearest));
  require_like_memory(texture.view(), source, gi::views::resize({50, 20}, gi::filter::pillow_bicubic));
  require_like_memory(texture.view(), source,
                      gi::views::crop({5, 5, 99, 60}) | gi::views::resize({150, 50}, gi::filter::cubic));
  REQUIRE_THROWS_AS(gi::texture<float>(gi::image_view<float>()), gi::error);
}

TEST_CASE("A normalized-float texture may be viewed as floats", "[.gpu]") {
  const auto levels = draw({256, 1}, [](int x, int) { return std::uint8_t(x); });
  const users_texture<std::uint8_t> texture(levels, backing::pitched, sampling(true));
  require_like_memory(gi::texture_view<float>(texture.object), levels >> gi::views::convert<float>(),
                      gi::views::flip(gi::axis::x));
}

TEST_CASE("A texture that cannot be read right is refused", "[.gpu]") {
  gi::image<float> floats({4, 4});
  const auto refused = [&]<class P, class Texel>(P, Texel, cudaTextureDesc way, const char* words,
                                                 const cudaResourceViewDesc* view = nullptr) {
    const users_texture<Texel> texture(noise<Texel>({4, 4}), backing::array, way, view);
    require_refusal(gi::convert(gi::texture_view<P>(texture.object), floats), gi::status_code::bad_texture,
                    {"source texture", words});
  };
  cudaTextureDesc srgb = sampling(true);
  srgb.sRGB = 1;
  cudaResourceViewDesc as_signed{};
  as_signed.format = cudaResViewFormatSignedChar1;
  as_signed.width = as_signed.height = 4;
  refused(std::uint8_t{}, std::uint8_t{}, srgb, "sRGB");
  refused(std::uint8_t{}, std::uint8_t{}, sampling(true, true, true), "blurs");
  refused(std::uint8_t{}, std::uint8_t{}, sampling(false), "resource view", &as_signed);
  refused(std::uint8_t{}, uchar4{}, sampling(false),
          "has 4 unsigned channels of 8 bits, but the view's pixel type has 1");
  refused(float{}, std::uint8_t{}, sampling(false), "1 float of 32 bits");
  refused(char1{}, char1{}, sampling(true), "signed");
  require_refusal(gi::convert(gi::texture_view<float>(0), floats), gi::status_code::bad_texture,
                  {"not a texture object"});

  users_texture<float> over_memory(noise<float>({4, 4}), backing::pitched, sampling(false));
  require_refusal(gi::flip(gi::texture_view<float>(over_memory.object), over_memory.memory(), gi::axis::x),
                  gi::status_code::overlap, {"source"});
}

#endif
