#include "support/frames.cuh"
#include "support/fusion.cuh"

namespace {

namespace views = gi::views;
using code = gi::status_code;
using bytes = picture<std::uint8_t>;
using enum gi::yuv_space;

constexpr gi::yuv_space spaces[] = {bt601_limited, bt601_full, bt709_limited, bt709_full, bt2020_limited, bt2020_full};
constexpr gi::extent sizes[] = {{1, 1}, {2, 2}, {7, 3}, {64, 32}, {301, 37}};

gi::extent halved(gi::extent size) { return {(size.width + 1) / 2, (size.height + 1) / 2}; }

/// A frame whose planes are these views.
template <class Layout, class First, class... Rest>
gi::basic_yuv_view<Layout, First::space> frame_of(gi::extent size, gi::yuv_space space, First first, Rest... rest) {
  return {{{first.data(), first.pitch()}, {rest.data(), rest.pitch()}...}, size, space};
}

template <class Layout, class Steps, class... Plane>
auto decoded(gi::extent size, gi::yuv_space space, const Steps& steps, const Plane&... planes) {
  const auto chain = gi::host_yuv_view<const Layout>(nullptr, size, space) | steps;
  // The views of the planes come first, and the destination last.
  const auto write = [&](auto first, auto second, auto... rest) {
    const auto out = std::get<sizeof...(rest)>(std::tuple(second, rest...));
    [[maybe_unused]] const auto last = std::get<(Layout::planes == 3)>(std::tuple(second, rest...));
    if constexpr (Layout::planes == 1) return gi::copy(frame_of<const Layout>(size, space, first) | steps, out);
    if constexpr (Layout::planes == 2) return gi::copy(frame_of<const Layout>(size, space, first, last) | steps, out);
    if constexpr (Layout::planes == 3)
      return gi::copy(frame_of<const Layout>(size, space, first, second, last) | steps, out);
  };
  return run<gi::pixel_t<decltype(chain)>>(chain.size(), write, planes...);
}

/// Random planes, which each layout holds in its own way.
struct random_frame {
  gi::extent size;
  bytes y = noise<std::uint8_t>(size, 1);
  bytes u = noise<std::uint8_t>(halved(size), 2);
  bytes v = noise<std::uint8_t>(halved(size), 3);

  static bytes interleaved(const bytes& a, const bytes& b) {
    return draw({2 * a.size.width, a.size.height}, [&](int x, int row) { return (x % 2 == 0 ? a : b)(x / 2, row); });
  }
  bytes chroma_of_each_row() const {
    return draw({2 * u.size.width, size.height},
                [&, both = interleaved(u, v)](int x, int row) { return both(x, row / 2); });
  }
  bytes even_luma() const {
    return draw({2 * u.size.width, size.height}, [&](int x, int row) { return y(std::min(x, size.width - 1), row); });
  }
};

/// What `write(source, frame)` leaves in a frame, as one picture: luma, and below it U and V in turn.
template <class Layout, class P, class Write>
bytes encoded(gi::extent size, gi::yuv_space space, const picture<P>& source, Write write) {
  const gi::extent chroma_size = halved(size);
  return run<std::uint8_t>(
      {2 * chroma_size.width, size.height + chroma_size.height},
      [&](auto in, auto out) {
        const auto chroma = [&](int left) { return out.subview({left, size.height, 1, 1}); };
        if constexpr (Layout::planes == 2) {
          return write(in, frame_of<Layout>(size, space, out, chroma(0)));
        } else {
          return write(in, frame_of<Layout>(size, space, out, chroma(0), chroma(chroma_size.width)));
        }
      },
      source);
}

}  // namespace

TEST_CASE("Every layout, at odd sizes and crop offsets, gives the standard's colours") {
  for (const gi::extent size : sizes) {
    const random_frame frame{size};
    for (const gi::yuv_space space : spaces) {
      const int left = int(space) % std::min(size.width, 4);
      const int top = int(space) % std::min(size.height, 3);
      const auto cut = views::crop({left, top, size.width - left, size.height - top});
      CAPTURE(size.width, space);
      const auto got = decoded<gi::nv12>(size, space, cut, frame.y, frame.interleaved(frame.u, frame.v));
      require_near(
          got,
          [&, of = standard(space, 8)](int x, int y, int c) {
            x += left, y += top;
            return 255 * of.rgb(frame.y(x, y), frame.u(x / 2, y / 2), frame.v(x / 2, y / 2))[c];
          },
          space == bt601_limited ? 0.25 : 0);
      require_same(decoded<gi::nv21>(size, space, cut, frame.y, frame.interleaved(frame.v, frame.u)), got);
      require_same(decoded<gi::i420>(size, space, cut, frame.y, frame.u, frame.v), got);
      require_same(decoded<gi::yv12>(size, space, cut, frame.y, frame.v, frame.u), got);
      require_same(
          decoded<gi::yuyv>(size, space, cut, frame.interleaved(frame.even_luma(), frame.chroma_of_each_row())), got);
      require_same(
          decoded<gi::uyvy>(size, space, cut, frame.interleaved(frame.chroma_of_each_row(), frame.even_luma())), got);
    }
  }
}

TEST_CASE("P010 gives 16-bit colours from the top ten bits") {
  const gi::extent size{77, 9};
  const auto luma = noise<std::uint16_t>(size, 1);
  const auto chroma = noise<ushort2>(halved(size), 2);
  for (const gi::yuv_space space : spaces) {
    require_near(
        decoded<gi::p010>(size, space, views::crop({1, 0, 76, 9}), luma, chroma),
        [&, of = standard(space, 10)](int x, int y, int c) {
          const ushort2 pair = chroma((x + 1) / 2, y / 2);
          return 65535 * of.rgb(luma(x + 1, y) >> 6, pair.x >> 6, pair.y >> 6)[c];
        },
        0.1);
  }
}

TEST_CASE("Grey stays grey, and 75% colour bars are within 1, in each standard and range") {
  const auto as_is = views::crop({0, 0, 16, 1});
  const auto flat = draw({16, 1}, [](int, int) { return std::uint8_t(128); });
  require_near(decoded<gi::nv12>({16, 1}, bt709_full, as_is, flat, flat), [](int, int, int) { return 128; });
  const auto lit = [](int x, int c) { return 0.75 * (x / 2 >> c & 1); };
  for (const gi::yuv_space space : spaces) {
    const auto sample = [&](int x, int which) {
      return std::uint8_t(std::rint(standard(space, 8).yuv(lit(x, 0), lit(x, 1), lit(x, 2))[which]));
    };
    const auto bars = decoded<gi::nv12>({16, 1}, space, as_is, draw({16, 1}, [&](int x, int) { return sample(x, 0); }),
                                        draw({16, 1}, [&](int x, int) { return sample(x, 1 + x % 2); }));
    require_near(bars, [&](int x, int, int c) { return std::rint(255 * lit(x, c)); }, 0.5);
  }
}

TEST_CASE("A black frame is black to its last row and column, with luma padded to 1088 rows") {
  for (const gi::extent size : {gi::extent{34, 1080}, gi::extent{33, 1079}}) {
    // What is not of the frame is zero, which decodes to green.
    const auto memory = draw({40, 1088 + 544}, [&](int x, int y) {
      return std::uint8_t(y < 1088 ? (x < size.width && y < size.height ? 16 : 0) : x < 34 && y < 1088 + 540 ? 128 : 0);
    });
    const auto require_black = [&](gi::extent result, auto steps) {
      require_same(run<uchar3>(
                       result,
                       [&](auto in, auto out) {
                         return gi::copy(
                             frame_of<const gi::nv12>(size, bt709_limited, in, in.subview({0, 1088, 1, 1})) | steps,
                             out);
                       },
                       memory),
                   draw(result, [](int, int) { return uchar3{}; }));
    };
    const gi::rect corner{3, size.height - 77, size.width - 3, 77};
    require_black({corner.width, 77}, views::crop(corner));
    require_black({50, 120}, views::crop(corner) | views::resize({50, 120}));
  }
}

TEST_CASE("A fused NV12 letterbox equals convert, resize, pad and normalize one by one") {
  const random_frame frame{{161, 91}};
  const auto chroma = frame.interleaved(frame.u, frame.v);
  const auto rgb = decoded<gi::nv12>(frame.size, bt709_limited, views::crop({0, 0, 161, 91}), frame.y, chroma);
  const auto normalize = views::normalize({0.485F, 0.456F, 0.406F}, {0.229F, 0.224F, 0.225F});
  for (const auto& [side, height, top] : {std::array{64, 36, 14}, std::array{300, 170, 65}}) {
    require_same(
        decoded<gi::nv12>(frame.size, bt709_limited,
                          views::letterbox({side, side}, 114) | views::convert<float3>() | normalize, frame.y, chroma),
        rgb >> views::resize({side, height}) >> views::pad({side, side}, {0, top}, gi::border::constant(114)) >>
            views::convert<float3>() >> normalize);
  }
  const auto require_alike = [&](auto step) {
    require_same(decoded<gi::nv12>(frame.size, bt709_limited, step, frame.y, chroma), rgb >> step);
  };
  require_alike(views::resize({40, 30}, gi::filter::pillow_bilinear));
  require_alike(views::rotate(gi::degrees(30)));
}

TEST_CASE("A frame is written with the standard's luma, and the mean chroma of each 2x2 pixels") {
  const auto copy = [](auto in, auto frame) { return gi::copy(in, frame); };
  for (const gi::extent size : sizes) {
    const auto source = noise<uchar3>(size);
    const numbers colour = source;
    const gi::extent chroma_size = halved(size);
    for (const gi::yuv_space space : spaces) {
      CAPTURE(size.width, space);
      const bytes paired = encoded<gi::nv12>(size, space, source, copy);
      require_near(
          paired,
          [&, of = standard(space, 8)](int x, int y, int) {
            if (y < size.height)
              return x < size.width ? of.yuv(colour(x, y, 0) / 255, colour(x, y, 1) / 255, colour(x, y, 2) / 255)[0]
                                    : 0x5a;
            std::array<double, 3> mean{};
            for (int i = 0; i < 12; ++i)
              mean[i / 4] += colour.clamped(x / 2 * 2 + i % 2, (y - size.height) * 2 + i / 2 % 2, i / 4) / 1020;
            return of.yuv(mean[0], mean[1], mean[2])[1 + x % 2];
          },
          space == bt601_limited ? 0.25 : 0);
      const auto rearranged = [&](auto column) {
        return draw(paired.size, [&](int x, int y) { return paired(y < size.height ? x : column(x), y); });
      };
      require_same(encoded<gi::i420>(size, space, source, copy),
                   rearranged([&](int x) { return x % chroma_size.width * 2 + x / chroma_size.width; }));
      require_same(encoded<gi::nv21>(size, space, source, copy), rearranged([](int x) { return x ^ 1; }));
    }
  }
}

TEST_CASE("Every engine writes a frame") {
  const auto source = noise<uchar3>({270, 75});
  const auto require_fused = [&](auto step) {
    const auto made = source >> step;
    require_same(
        encoded<gi::nv12>(made.size, bt709_full, source,
                          [&](auto in, auto frame) { return gi::copy(in | step, frame); }),
        encoded<gi::nv12>(made.size, bt709_full, made, [](auto in, auto frame) { return gi::copy(in, frame); }));
  };
  for (const gi::extent size : {gi::extent{301, 97}, gi::extent{131, 35}, gi::extent{7, 5}}) {
    require_fused(views::resize(size));
    require_fused(views::resize(size, gi::filter::pillow_bilinear));
  }
  require_fused(views::transpose());
  for (const int side : {3, 7}) require_fused(views::erode({side, side}));
  require_fused(views::convert<double3>() | views::pick_channels<0, 1, 2, 0, 1>() | views::pick_channels<0, 1, 2>() |
                views::convert<uchar3>());
}

TEST_CASE("Planes that follow each other are found, and a bad frame is refused by plane") {
  std::uint8_t memory[256] = {};
  const auto offset = [&](const auto& plane) { return reinterpret_cast<std::uint8_t*>(plane.data()) - memory; };
  const gi::host_yuv_view<gi::i420> tight(memory, {5, 3}, bt601_full);
  const gi::host_yuv_view<gi::nv12> pitched(memory, {5, 3}, 16, bt601_full);
  REQUIRE((offset(tight.plane<1>()) == 15 && offset(tight.plane<2>()) == 21 && tight.plane<2>().pitch() == 3));
  REQUIRE((offset(pitched.plane<1>()) == 48 && pitched.plane<1>().size() == gi::extent{3, 2}));

  gi::host_image<uchar3> rgb({5, 3});
  using frame = gi::host_yuv_view<gi::nv12>;
  require_refusal(gi::copy(frame(memory, {5, 3}, 5, bt601_full), rgb), code::bad_pitch, {"source plane 1", "6 bytes"});
  require_refusal(gi::copy(frame({{memory, 8}, {nullptr, 8}}, {5, 3}, bt601_full), rgb), code::null_pointer,
                  {"plane 1"});
  require_refusal(gi::copy(frame(memory, {-1, 3}, bt601_full), rgb), code::bad_size, {"-1x3"});
  require_refusal(gi::copy(frame(memory, {5, 3}, gi::yuv_space(6)), rgb), code::bad_value, {"colour space is 6"});
  require_refusal(gi::copy(rgb, frame({{memory, 8}, {memory + 16, 8}}, {5, 3}, bt601_full)), code::overlap,
                  {"planes 0 and 1"});
  require_refusal(gi::flip(gi::host_yuv_view<const gi::nv12>(pitched), pitched, gi::axis::x), code::overlap,
                  {"source"});
}

TEST_CASE("A decoder's frame of odd height has its chroma at the next even row") {
  // Three rows of luma, one of padding, and two of grey chroma.
  const auto bytes = draw({4, 6}, [](int, int y) { return std::uint8_t(y < 3 ? 50 : y == 3 ? 255 : 128); });
  const auto decode = [](auto in, auto out) {
    const gi::basic_yuv_view<const gi::nv12, decltype(in)::space> frame(
        {{in.data(), in.pitch()}, {in.data() + in.pitch() * ((3 + 1) & ~1), in.pitch()}}, {4, 3},
        gi::yuv_space::bt709_full);
    return gi::copy(frame, out);
  };
  require_near(run<uchar3>({4, 3}, decode, bytes), [](int, int, int) { return 50; });
}
