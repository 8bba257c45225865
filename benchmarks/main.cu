// gpuimg_bench [--tsv] [WORD...]: times gpuimg, the floor and NPP, on the cases whose names hold one of the words.
#include <cstdio>
#include <stdexcept>

#include "stopwatch.cuh"

namespace bench {
namespace {

/// Times gpuimg, and throws unless what the timed calls wrote equals the host backend's result.
double time_and_check(stopwatch& watch, const workload& work) {
  constexpr std::uint8_t marker = 0xa5;
  const buffers device = watch.first_buffers(work.floats);
  std::vector<std::uint8_t> input(work.input_bytes());
  std::vector<std::uint8_t> expected(work.destination.end(), marker);
  std::vector<std::uint8_t> got(expected.size());
  must(cudaMemsetAsync(device.out, marker, got.size(), device.stream));
  const double microseconds = watch.time(work.on_device, input.size(), got.size(), work.floats);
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

void run(bool as_tsv, const std::vector<std::string>& words) {
  stopwatch watch;
  if (!as_tsv)
    std::printf("%-28s %9s %9s %9s %9s %9s\n", "case (microseconds)", "gpuimg", "floor", "NPP", "/floor", "NPP/");
  for (const workload& work : workloads()) {
    const auto in_name = [&](const std::string& word) { return work.name.find(word) != std::string::npos; };
    if (!words.empty() && std::ranges::none_of(words, in_name)) continue;
    const double ours = time_and_check(watch, work);
    const double floor = watch.floor(work.bytes_read, work.bytes_written);
    const call peer = npp_call(work);
    report(as_tsv, work.name, ours, floor,
           peer ? watch.time(peer, work.input_bytes(), work.destination.end(), work.floats) : 0);
    if (work.times_host)
      report(as_tsv, work.name + "_host", watch.host_time(work.on_device), 0, peer ? watch.host_time(peer) : 0);
  }
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  std::vector<std::string> words(argv + 1, argv + argc);
  const bool as_tsv = std::erase(words, "--tsv") > 0;
  bench::run(as_tsv, words);
  return 0;
} catch (const std::exception& problem) {
  std::fprintf(stderr, "gpuimg_bench: %s\n", problem.what());
  return 1;
}
