// Which engine runs a chain. How its core reads picks the family, and the family's table picks the form.
#pragma once

#include <gpuimg/detail/dispatch/neighbourhood_forms.cuh>
#include <gpuimg/detail/dispatch/resample_forms.cuh>
#include <gpuimg/detail/kernel/map/map.cuh>
#include <gpuimg/detail/kernel/stencil/column.cuh>
#include <gpuimg/detail/kernel/warp/warp.cuh>

namespace gpuimg::detail {

template <class Source, class Destination>
concept fits_column_filter =
    reads_as<core_t<Source>, reading::by_columns> && column_filter_engine<Source, Destination>::fits;

/// The types alone decide among these.
template <class Destination, class Source>
auto choose_warp_or_map_form(const Source& source, int images) {
  using core = core_t<Source>;
  using S = Source;
  using D = Destination;
  // clang-format off
  return detail::first_that_applies<D>(source, images,
      form<warp_engine<S, D>>(          when<warps_tiles<core>>),
      form<column_filter_engine<S, D>>( when<fits_column_filter<S, D>>),
      form<plain_engine<S, D>>(         when<reads_as<core, reading::by_columns>>),
      form<map_engine<S, D>>(           otherwise));
  // clang-format on
}

/// Plans the writing of `images` of `source`.
template <class Destination, class Source>
auto choose_engine(const Source& source, int images) {
  using core = core_t<Source>;
  if constexpr (widest_pixel<Source> > tuning::largest_pixel || (written_by_rows<Destination> && is_loadable<core>)) {
    return compiled_forms<plain_engine<Source, Destination>>::template plan<Destination>(source, images, 0);
  } else if constexpr (reads_as<core, reading::separably>) {
    return choose_resample_form<Destination>(source, images);
  } else if constexpr (reads_as<core, reading::by_stencil>) {
    return choose_stencil_form<Destination>(source, images);
  } else if constexpr (reads_as<core, reading::by_window>) {
    return choose_window_form<Destination>(source, images);
  } else {
    return choose_warp_or_map_form<Destination>(source, images);
  }
}

struct any_chooser {
  template <class Destination, class Source>
  static auto choose(const Source& source, int images) {
    return choose_engine<Destination>(source, images);
  }
};

}  // namespace gpuimg::detail
