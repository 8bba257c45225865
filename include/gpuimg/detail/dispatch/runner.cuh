// What becomes of a launch: it is run, or planned and described, or left out while scratch memory is counted.
#pragma once

#include <gpuimg/detail/dispatch/launch.cuh>
#include <gpuimg/detail/host/run_on_host.cuh>
#include <gpuimg/detail/kernel/fused/fused.cuh>
#include <gpuimg/detail/step/stages.cuh>

namespace gpuimg::detail {

/// Runs jobs in the order of a stream, or at once on the host.
struct performance {
  static constexpr bool plans = true;
  static constexpr bool runs = true;

  cudaStream_t stream;
  image_gate gate{};

  template <class Engine, class Source, class Destinations>
  status operator()(const job<Engine, Source>& first, const Destinations& destinations, tile_grid grid) const {
    if constexpr (!instance_of<Destinations, single>) grid.gate = gate;
    if constexpr (image_in<Destinations>::space == memory_space::host) {
      run_on_host(first, destinations, grid);
      return {};
    } else {
#ifdef GPUIMG_DETAIL_LAUNCHES
      return launch(first, destinations, grid, stream);
#else
      static_assert(sizeof(Engine) == 0,
                    "gpuimg: work on device memory launches a kernel, so this file must be compiled by nvcc");
      return {};
#endif
    }
  }
};

/// Plans nothing, since how much scratch a chain needs does not depend on its engines.
struct sizing {
  static constexpr bool plans = false;
  static constexpr bool runs = false;

  static void count(const char*) {}
};

/// Runs nothing. It finds what would be refused, and names the engines.
struct rehearsal {
  static constexpr bool plans = true;
  static constexpr bool runs = false;

  int launches = 0;
  char engines[320] = {};

  template <class Engine, class Source, class Destinations>
  status operator()(const job<Engine, Source>& first, const Destinations&, const tile_grid&) {
    count("");
    if constexpr (reads_shared_stage<Source>) {
      append("fused (");
      name_stages(first.source, first.plan.engine);
      append(")");
    } else {
      name<Engine>(first.source);
    }
    return {};
  }

  void count(const char* launch) {
    append(launches++ == 0 ? "" : ", ");
    append(launch);
  }

 private:
  void append(const char* text) { std::strncat(engines, text, sizeof engines - 1 - std::strlen(engines)); }

  template <class Engine, class Source>
  void name(const Source&) {
    append(Engine::traits.name);
    if (sampler_count<Source> > 1 && !may_go_whole<Source>) append(" with inner steps redone for each pixel read");
  }

  template <class Source, class Choice>
  void name_stages(const Source& source, const Choice& choice) {
    name_inputs(source);
    choice.visit([&]<class Engine>(Engine, const auto&) { name<Engine>(source); });
  }

  template <class Image>
  void name_inputs(const Image& image) {
    if constexpr (in_shared_memory<Image>) {
      name_stages(image.source, image.engine);
      append(" + ");
    } else {
      each_input(image, [&](const auto& input, int) { name_inputs(input); });
    }
  }
};

}  // namespace gpuimg::detail
