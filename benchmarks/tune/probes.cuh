// The calls by which gpuimg_tune judges a policy. Each group lies on both sides of the numbers that it is for.
#pragma once

#include <gpuimg/gpuimg.cuh>

#include "../workload.cuh"
#include "trial_policy.cuh"

namespace bench {

struct probe {
  std::size_t in_bytes;
  std::size_t out_bytes;
  call work;
};

using probes = std::vector<probe>;

/// `write(source, destination)` for tight images of these sizes.
template <class P, class Write>
probe probe_of(gi::extent from, gi::extent to, Write write) {
  const auto work = [=](buffers at) {
    write(gi::image_view<const P>(reinterpret_cast<const P*>(at.in), from),
          gi::image_view<P>(reinterpret_cast<P*>(at.out), to))
        .check();
  };
  return {sizeof(P) * from.width * from.height, sizeof(P) * to.width * to.height, work};
}

/// `write` for a source of each of the `heights`, at 16:9, that is shrunk by each of the `ratios`.
template <class P, class Write>
probes probes_of(std::initializer_list<int> heights, std::initializer_list<double> ratios, Write write) {
  probes all;
  for (const int height : heights) {
    const gi::extent from{height * 16 / 9, height};
    for (const double ratio : ratios)
      all.push_back(probe_of<P>(from, {int(from.width / ratio), int(from.height / ratio)}, write));
  }
  return all;
}

struct probe_groups {
  gi::workspace& work;

  template <class P, class Filter>
  probes resizes(std::initializer_list<int> heights, std::initializer_list<double> ratios, Filter filter) const {
    return probes_of<P>(heights, ratios, [filter, stream = work.stream()](auto in, auto out) {
      return gi::resize(in, out, filter, stream);
    });
  }

  template <class P>
  probes blurs(std::initializer_list<int> heights, std::initializer_list<int> sides) const {
    probes all;
    for (const int side : sides) {
      const auto blur = [side, &scratch = work](auto in, auto out) {
        return gi::copy(in | gi::views::gaussian_blur({side, side}, side), out, scratch);
      };
      for (const probe& one : probes_of<P>(heights, {1}, blur)) all.push_back(one);
    }
    return all;
  }

  probes erosions(gi::shape shape) const {
    probes all;
    for (const int side : {9, 11, 13, 15, 21, 31}) {
      all.push_back(probe_of<std::uint8_t>({3840, 2160}, {3840, 2160}, [=, stream = work.stream()](auto in, auto out) {
        return gi::erode(in, out, {side, side}, shape, stream);
      }));
    }
    return all;
  }

  probes blurs_in_a_row() const {
    return probes_of<std::uint8_t>({720, 1080, 1440, 2160}, {1}, [&scratch = work](auto in, auto out) {
      return gi::copy(in | gi::views::gaussian_blur({3, 3}) | gi::views::gaussian_blur({5, 5}), out, scratch);
    });
  }

  probes sums_of_resizes() const {
    return probes_of<std::uint8_t>({1080, 1620, 2160, 3240}, {1.3}, [&scratch = work](auto in, auto out) {
      return gi::sum(in | gi::views::resize(out.size()), reinterpret_cast<std::int64_t*>(out.data()), scratch);
    });
  }

  probes fused_chains() const {
    return probes_of<uchar3>({480, 1080, 2160}, {0.8, 1.5, 2}, [stream = work.stream()](auto in, auto out) {
      return gi::copy(in | gi::views::gaussian_blur({5, 5}) | gi::views::resize(out.size()), out, stream);
    });
  }
};

}  // namespace bench
