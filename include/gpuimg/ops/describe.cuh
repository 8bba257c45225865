// Asking how `copy` would run a chain.
#pragma once

#include <gpuimg/ops/copy.cuh>

namespace gpuimg {
namespace detail {
struct rehearsed;
}

/// One line of text, which it holds itself. Its wording may change from one release to the next.
class description {
 public:
  const char* text() const noexcept { return text_; }

 private:
  friend struct detail::rehearsed;

  char text_[400] = {};
};

namespace detail {

struct rehearsed {
  status result;
  rehearsal runner;
  std::size_t scratch_bytes = 0;

  description describe() const {
    description line;
    if (result) {
      const char* const launches = runner.launches == 0 ? "launches" : runner.launches == 1 ? "launch: " : "launches: ";
      std::snprintf(line.text_, sizeof line.text_, "%d %s%s; %zu scratch bytes", runner.launches, launches,
                    runner.engines, scratch_bytes);
    } else {
      std::snprintf(line.text_, sizeof line.text_, "refused: %s", result.message());
    }
    return line;
  }
};

template <bool Splits, class Source, class Destination>
rehearsed rehearse(const Source& image, Destination& destination, cudaStream_t stream) {
  rehearsed outcome;
  const auto write = [&]<class Destinations>(const auto& source, const Destinations& destinations) {
    if constexpr (Splits) {
      splitter<image_in<Destinations>::space, rehearsal> trial{};
      trial.write(source, destinations);
      outcome = {{}, trial.runner, trial.stack.bytes_needed()};
      return trial.result;
    } else {
      return write_in_one_launch(source, destinations, outcome.runner);
    }
  };
  const auto cross = [&](const auto&, const auto&) { return outcome.runner.count("transfer"), status(); };
  const status result = check_and_write<Splits>(as_source(image), as_destinations(destination), stream, write, cross);
  outcome.result = result;
  return outcome;
}

}  // namespace detail

/// The launches, engines and scratch bytes of `copy` with the same arguments, or why it would refuse them. It does no
/// work.
template <class Source, class Destination, detail::stream_like Stream = cudaStream_t>
description describe(const Source& source, Destination&& destination, Stream&& stream = nullptr) {
  return detail::rehearse<detail::is_workspace<Stream>>(source, destination, detail::stream_of(stream)).describe();
}

/// How many bytes a workspace needs for `copy(source, destination, workspace)`. It is 0 if that would be refused.
template <class Source, class Destination>
std::size_t scratch_bytes(const Source& source, Destination&& destination) {
  const auto outcome = detail::rehearse<true>(source, destination, nullptr);
  return outcome.result ? outcome.scratch_bytes : 0;
}

/// How many bytes a workspace needs for all that `calls(workspace)` does with it, measures and whole-image calls too.
/// The calls that are given that workspace check their arguments, and do no work.
template <class Calls>
std::size_t scratch_bytes(Calls calls) {
  std::size_t most = 0;
  workspace counting = detail::workspace_access::counting_into(most);
  static_cast<void>(calls(counting));
  return most;
}

}  // namespace gpuimg
