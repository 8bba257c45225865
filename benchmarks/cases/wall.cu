// Sixteen cameras, letterboxed into the tiles of one frame.
#include "../case_list.cuh"

namespace bench {
namespace {

constexpr int cameras = 16;
constexpr gi::extent tile{uhd.width / 4, uhd.height / 4};
constexpr gi::extent camera{1600, 1200};

/// It is made once for each `buffer`, and outlives the stream.
template <class Frame>
const auto& tiles_of(const Frame& wall, const void* buffer, cudaStream_t stream) {
  using part = decltype(wall.subview({}));
  static auto& made = *new std::map<const void*, gi::view_list<part>>;
  const auto [found, is_new] = made.try_emplace(buffer);
  if (!is_new) return found->second;
  std::vector<part> parts;
  parts.reserve(cameras);
  for (int i = 0; i < cameras; ++i)
    parts.push_back(wall.subview({i % 4 * tile.width, i / 4 * tile.height, tile.width, tile.height}));
  return found->second = gi::view_list(parts.data(), cameras, stream);
}

template <class Bytes>
auto cameras_in(Bytes bytes) {
  return gi::batch_view(frame_in<const gi::nv12>(bytes, camera), cameras, bytes.pitch() * nv12_bytes(camera).height);
}

}  // namespace

void add_wall_cases(case_list& cases) {
  const gi::extent all{camera.width, nv12_bytes(camera).height * cameras};
  cases.add<std::uint8_t, uchar3>("wall_rgb8", {all, uhd}, [](auto in, auto out, auto stream) {
    return gi::letterbox(cameras_in(in), tiles_of(out, out.data(), stream), stream);
  });
  cases.add<std::uint8_t>("wall_nv12", {all, nv12_bytes(uhd)}, [](auto in, auto out, auto stream) {
    return gi::letterbox(cameras_in(in), tiles_of(frame_in<gi::nv12>(out, uhd), out.data(), stream), stream);
  });
}

}  // namespace bench
