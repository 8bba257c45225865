// The form in which a neighbourhood filter holds values while it sums them.
#pragma once

#include <gpuimg/detail/thread/pixel_run.cuh>

namespace gpuimg::detail {

/// Two 8-bit values, each in half a word, so that one instruction serves both.
struct byte_pair {
  word halves;
};

/// The values of `N` pixels of `P` as packets.
template <class Packet, class P, int N>
struct packet_run {
  static constexpr bool paired = std::is_same_v<Packet, byte_pair>;
  static constexpr int colours = channel_count<P>;
  static constexpr int count = paired ? divide_up(N * colours, 2) : N * colours;

  Packet packets[count];

  template <class Make>
  GPUIMG_DETAIL_INLINE static packet_run of(Make make) {
    packet_run run;
    GPUIMG_DETAIL_UNROLL
    for (int i = 0; i < count; ++i) run.packets[i] = make(i);
    return run;
  }

  GPUIMG_DETAIL_INLINE static packet_run from_pixels(const pixel_run<P, N>& pixels) {
    const auto values = unpack_run(pixels);
    return of([&](int i) {
      if constexpr (paired) {
        return Packet{
            permute_bytes(values.words[i / 2], 0, i % 2 == 0 ? byte_order(0, 4, 1, 4) : byte_order(2, 4, 3, 4))};
      } else {
        return to_real<Packet>(values[i / colours][i % colours]);
      }
    });
  }

  GPUIMG_DETAIL_INLINE pixel_run<P, N> to_pixels() const {
    if constexpr (paired) {
      pixel_run<channels_of<P>, N> run;
      GPUIMG_DETAIL_UNROLL
      for (int w = 0; w < run.word_count; ++w)
        run.words[w] =
            permute_bytes(packets[2 * w].halves, packets[min_of(2 * w + 1, count - 1)].halves, byte_order(0, 2, 4, 6));
      return pack_run<P>(run);
    } else {
      return make_run<P, N>([&](int i) {
        return make_pixel<P>([&](int c) {
          if constexpr (std::is_integral_v<Packet>) {
            return channel_t<P>(packets[i * colours + c]);
          } else {
            return saturate<channel_t<P>>(packets[i * colours + c]);
          }
        });
      });
    }
  }

  /// Packet `index` of the run that starts at pixel `first`.
  GPUIMG_DETAIL_INLINE Packet from(int first, int index) const {
    if constexpr (paired) {
      const int at = first * colours / 2 + index;
      return first * colours % 2 == 0
                 ? packets[at]
                 : Packet{permute_bytes(packets[at].halves, packets[at + 1].halves, byte_order(2, 3, 4, 5))};
    } else {
      return packets[first * colours + index];
    }
  }
};

}  // namespace gpuimg::detail
