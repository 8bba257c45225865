// gpuimg_bench [--tsv] [--against FILE] [WORD...]: times gpuimg, the floor and NPP, on the cases whose names hold one
// of the words. With --against it lists on stderr what is over 3% slower than in that --tsv run, and then fails.
#include <cstdio>
#include <fstream>
#include <optional>
#include <random>
#include <stdexcept>

#include "comparison.cuh"
#include "stopwatch.cuh"

namespace bench {
namespace {

/// Times gpuimg, and throws unless what the timed calls wrote equals the host backend's result.
double time_and_check(stopwatch& watch, const workload& work) {
  constexpr std::uint8_t marker = 0xa5;
  watch.load(work);
  const buffers device = watch.first_buffers();
  std::vector<std::uint8_t> input(work.input_bytes());
  std::vector<std::uint8_t> expected(work.destination.end(), marker);
  std::vector<std::uint8_t> got(expected.size());
  must(cudaMemsetAsync(device.out, marker, got.size(), device.stream));
  const double microseconds = watch.time(work.on_device, input.size(), got.size());
  if (work.is_in_place) {
    // Any noise will do as the canvas. One more call is then made on it.
    std::minstd_rand random(1);
    std::ranges::generate(expected, [&] { return std::uint8_t(random()); });
    must(cudaMemcpy(device.out, expected.data(), expected.size(), cudaMemcpyHostToDevice));
    work.on_device(device);
  }
  must(cudaMemcpy(input.data(), device.in, input.size(), cudaMemcpyDeviceToHost));
  must(cudaMemcpy(got.data(), device.out, got.size(), cudaMemcpyDeviceToHost));
  work.on_host({input.data(), expected.data(), nullptr});
  if (got != expected) throw std::runtime_error(work.name + ": the GPU's pixels differ from the host's");
  return microseconds;
}

/// A time of 0 was not measured.
void report(bool as_tsv, const std::string& name, double ours, double floor, double npp) {
  if (as_tsv) {
    for (const auto& [who, time] : {std::pair{"gpuimg", ours}, {"floor", floor}, {"npp", npp}}) {
      if (time > 0) std::printf("%s\t%s\t%.2f\n", who, name.c_str(), time);
    }
    return;
  }
  std::printf("%-28s", name.c_str());
  for (const double value : {ours, floor, npp, floor > 0 ? ours / floor : 0, npp / ours})
    value > 0 ? std::printf(" %9.2f", value) : std::printf(" %9s", "-");
  std::puts("");
}

times run(bool as_tsv, const std::vector<std::string>& words) {
  stopwatch watch;
  times measured;
  if (!as_tsv)
    std::printf("%-28s %9s %9s %9s %9s %9s\n", "case (microseconds)", "gpuimg", "floor", "NPP", "/floor", "NPP/");
  for (const workload& work : workloads()) {
    const auto in_name = [&](const std::string& word) { return work.name.find(word) != std::string::npos; };
    if (!words.empty() && std::ranges::none_of(words, in_name)) continue;
    const double ours = measured[work.name] = time_and_check(watch, work);
    const double floor = watch.floor(work.bytes_read, work.bytes_written);
    const call peer = npp_call(work);
    const double npp = peer ? watch.time(peer, work.input_bytes(), work.destination.end(), work.captures_npp) : 0;
    report(as_tsv, work.name, ours, floor, npp);
    if (work.times_host) {
      const double on_host = measured[work.name + "_host"] = watch.host_time([&](buffers at) {
        if (work.before_host_call) work.before_host_call(at);
        work.on_device(at);
      });
      report(as_tsv, work.name + "_host", on_host, 0, peer ? watch.host_time(peer) : 0);
    }
  }
  return measured;
}

/// Takes `--against FILE` out of `words`, and reads the file.
std::optional<times> earlier_times(std::vector<std::string>& words) {
  const auto flag = std::ranges::find(words, "--against");
  if (flag == words.end()) return {};
  if (flag + 1 == words.end()) throw std::runtime_error("--against needs the file of an earlier --tsv run");
  std::ifstream file(flag[1]);
  times earlier = read_times(file, flag[1]);
  words.erase(flag, flag + 2);
  return earlier;
}

/// Returns whether some cases were compared and none is slower.
bool report_changes(const comparison& result) {
  for (const auto& [name, before, now] : result.slower)
    std::fprintf(stderr, "slower: %-28s %9.2f to %9.2f (%+.1f%%)\n", name.c_str(), before, now,
                 100 * (now / before - 1));
  std::fprintf(stderr, "%zu of the %d cases in both runs got over %g%% slower\n", result.slower.size(), result.compared,
               100 * tolerated_slowdown);
  return result.compared > 0 && result.slower.empty();
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  std::vector<std::string> words(argv + 1, argv + argc);
  const bool as_tsv = std::erase(words, "--tsv") > 0;
  const auto earlier = bench::earlier_times(words);
  const bench::times measured = bench::run(as_tsv, words);
  return !earlier || bench::report_changes(bench::compare(*earlier, measured)) ? 0 : 1;
} catch (const std::exception& problem) {
  std::fprintf(stderr, "gpuimg_bench: %s\n", problem.what());
  return 1;
}
