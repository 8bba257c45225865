// gpuimg_tune > own_policy.cuh
// Times other values for each number of this GPU's policy, and prints the best as a header for GPUIMG_POLICY.
#include <cmath>
#include <cstdio>

#include "../stopwatch.cuh"
#include "probes.cuh"

namespace bench {
namespace {

using gi::detail::trial_policy;

struct knob {
  const char* name;
  double& value;
  probes judges;
};

std::vector<knob> all_knobs(const probe_groups& of) {
  namespace filter = gi::filter;
  using grey = std::uint8_t;
  const probes wide = of.resizes<uchar3>({720, 1080, 2160}, {2.5, 4, 9}, filter::pillow_lanczos);
  const probes fused = of.fused_chains();
#define KNOB(member, ...) {#member, trial_policy.member, __VA_ARGS__}
  return {KNOB(tall_thread_waves, of.resizes<uchar3>({360, 480, 720, 1080}, {0.9, 1.4}, filter::linear)),
          KNOB(reusing_step, of.resizes<uchar3>({2160}, {0.7, 0.9, 1.1, 1.3, 1.6, 2}, filter::linear)),
          KNOB(reusing_byte_step, of.resizes<uchar3>({2160}, {0.8, 1.1, 1.3, 1.5, 1.9}, filter::pillow_bilinear)),
          KNOB(direct_step, of.resizes<grey>({2160}, {3.3, 3.8, 4.5, 5.5, 7.5}, filter::area)),
          KNOB(wide_resample_waves, of.resizes<grey>({2160, 4320}, {60, 200}, filter::pillow_lanczos)),
          KNOB(byte_resample_waves, of.resizes<uchar3>({720, 1080, 2160}, {0.8, 1.2}, filter::pillow_lanczos)),
          KNOB(paired_byte_resample_waves, of.resizes<grey>({720, 1080, 2160}, {0.8, 1.6}, filter::pillow_lanczos)),
          KNOB(tile_waves, of.blurs<float>({300, 480, 720, 1080}, {3, 9})),
          KNOB(streaming_stencil_waves, of.blurs<grey>({720, 1080, 1440, 2160}, {3, 5})),
          KNOB(direct_shape_side, of.erosions(gi::shape::ellipse)),
          KNOB(direct_extreme_side, of.erosions(gi::shape::rectangle)),
          KNOB(matrix_waves, of.blurs<grey>({360, 480, 720, 1080}, {17, 31})),
          KNOB(matrix_taps, of.blurs<grey>({2160}, {11, 13, 15, 17, 21})),
          KNOB(axis_by_axis_taps, of.blurs<float>({2160}, {23, 31, 41, 55, 63})),
          KNOB(fused_stencil_waves, of.blurs_in_a_row()),
          KNOB(fused_measure_waves, of.sums_of_resizes()),
          KNOB(wide.per_tile, wide),
          KNOB(wide.per_band, wide),
          KNOB(wide.per_row_round, wide),
          KNOB(wide.throughput, wide),
          KNOB(wide.latency, wide),
          KNOB(fused.per_tile, fused),
          KNOB(fused.per_weights, fused),
          KNOB(fused.latency, fused),
          KNOB(fused.drain, fused)};
#undef KNOB
}

double geometric_mean_time(stopwatch& watch, const probes& all) {
  double sum = 0;
  for (const probe& one : all) sum += std::log(watch.time(one.work, one.in_bytes, one.out_bytes));
  return std::exp(sum / double(all.size()));
}

/// One step of a coordinate descent. A cost model is fitted in this way too: by the time of the tiles that it picks.
void turn(stopwatch& watch, const knob& one, double start) {
  constexpr double noise = 1.01;
  const double before = geometric_mean_time(watch, one.judges);
  double best = one.value;
  double least = before;
  for (const double factor : {1.0, 0.7, 1.4, 0.5, 2.0}) {
    one.value = start * factor;
    if (const double time = geometric_mean_time(watch, one.judges); time * noise < least)
      best = one.value, least = time;
  }
  one.value = best;
  std::fprintf(stderr, "%-28s %8g  %.2f -> %.2f us\n", one.name, best, before, least);
}

void tune() {
  cudaDeviceProp gpu{};
  must(cudaGetDeviceProperties(&gpu, 0));
  stopwatch watch;
  workload finite_floats;
  finite_floats.floats = true;
  watch.load(finite_floats);
  gi::workspace work(watch.first_buffers().stream);

  const std::vector<knob> knobs = all_knobs({work});
  // The candidates lie round the H100's numbers, so a form that this generation leaves out is tried too.
  trial_policy = gi::detail::sm90_policy;
  std::vector<double> starts;
  for (const knob& one : knobs) starts.push_back(one.value);
  trial_policy = gi::detail::current_gpu().tuned;
  for (std::size_t i = 0; i < knobs.size(); ++i) turn(watch, knobs[i], starts[i]);

  std::printf("// gpuimg's policy for %s, from gpuimg_tune.\n#pragma once\n\nnamespace gpuimg::detail {\n\n", gpu.name);
  std::puts("inline chip with_own_policy(chip found) {");
  for (const knob& one : knobs) std::printf("  found.tuned.%s = %g;\n", one.name, one.value);
  std::puts("  return found;\n}\n\n}  // namespace gpuimg::detail");
}

}  // namespace
}  // namespace bench

int main() try { bench::tune(); } catch (const std::exception& problem) {
  std::fprintf(stderr, "gpuimg_tune: %s\n", problem.what());
  return 1;
}
