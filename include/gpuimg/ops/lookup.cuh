// Look-up tables and palettes.
#pragma once

#include <gpuimg/detail/step/per_pixel.cuh>
#include <gpuimg/ops/copy.cuh>

namespace gpuimg {
namespace detail {

template <class From, class Entry, bool Palette = channel_count<From> == 1>
struct lookup_result {
  using type = Entry;
};

template <class From, class Entry>
struct lookup_result<From, Entry, false> {
  using type = pixel_like<From, channel_t<Entry>, channel_count<From>>;
};

template <readable_image Source, readable_image Table, class To>
struct looked_up {
  static constexpr step_traits traits{.reads = reading::per_pixel, .reads_table = true, .names = {nullptr, "table"}};
  using index_pixel = pixel_t<Source>;
  using entry = pixel_t<Table>;
  static_assert(std::is_integral_v<channel_t<index_pixel>>, "gpuimg: lookup needs whole numbers; put cast before it");

  Source source;
  Table table;
  using inputs = gpuimg::inputs<&looked_up::source, &looked_up::table>;

  GPUIMG_HOST_DEVICE extent size() const { return source.size(); }
  GPUIMG_DETAIL_INLINE unwritable<To> operator()(int x, int y) const { return find(source(x, y)); }
  GPUIMG_DETAIL_WHOLE_PLACES_ONLY;

  template <int N>
  GPUIMG_DETAIL_INLINE pixel_run<To, N> finish(const pixel_run<index_pixel, N>& run, int, int) const {
    return make_run<To, N>([&](int i) { return find(run[i]); });
  }

  GPUIMG_DETAIL_INLINE To find(const index_pixel& value) const {
    const auto entry_for = [&](int c) -> entry {
      const auto index = detail::unpack(value)[c];
      using wide = std::conditional_t<sizeof index <= 4, word, std::uint64_t>;
      // Not `index > 0 ? … : 0`, for which ptxas 13.0 lets sm_90 read an offset before it has been set to zero.
      return table(int(min_of(wide(max_of(index, decltype(index){0})), wide(table.size().width - 1))), 0);
    };
    if constexpr (channel_count<index_pixel> == 1 && std::is_same_v<entry, To>) {
      return entry_for(0);
    } else {
      constexpr int indices = channel_count<index_pixel>;
      static_assert(std::is_same_v<channel_t<entry>, channel_t<To>> &&
                        channel_count<To> == max_of(indices, channel_count<entry>) &&
                        (min_of(indices, channel_count<entry>) == 1 || indices == channel_count<entry>),
                    "gpuimg: lookup gives the table's channel type. The source or the table has one channel, or both "
                    "have as many as the result");
      return make_pixel<To>([&](int c) { return detail::unpack(entry_for(c % indices))[c % channel_count<entry>]; });
    }
  }

  template <class Other, class OtherTable>
  looked_up<Other, OtherTable, To> with_inputs(const Other& other, const OtherTable& other_table) const {
    return {other, other_table};
  }

  status check() const {
    if (table.size().height == 1) return {};
    return failure(status_code::bad_size, "table is %dx%d; it must be one row", table.size().width,
                   table.size().height);
  }
};

}  // namespace detail

namespace views {

/// Whole numbers replaced by the entries of `table`, an image of one row. One channel picks a whole entry, as from a
/// palette; several go through the table each, as in `cv::LUT`. An index outside the table takes its nearest end.
template <class P = void, class Table>
auto lookup(Table&& table) {
  return detail::adaptor{[entries = detail::as_held_source(std::forward<Table>(table))]<class Source>(Source source) {
    using table_type = std::remove_const_t<decltype(entries)>;
    using to = detail::unless_void<P, typename detail::lookup_result<pixel_t<Source>, pixel_t<table_type>>::type>;
    return detail::looked_up<Source, table_type, to>{source, entries};
  }};
}

}  // namespace views

/// Writes the entries of `table` that `source` names. It works in place.
template <class Source, class Destination, class Table, detail::stream_like Stream = cudaStream_t>
status lookup(const Source& source, Destination&& destination, const Table& table, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::lookup<detail::pixel_of<Destination>>(table), destination, stream);
}

}  // namespace gpuimg
