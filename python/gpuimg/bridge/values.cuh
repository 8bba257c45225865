// The parameters of steps whose type or length follows from the image.
#pragma once

#include <gpuimg/algorithms/contrast.cuh>
#include <gpuimg/core/lens.cuh>
#include <gpuimg/ops/blur.cuh>
#include <gpuimg/ops/filter_2d.cuh>
#include <gpuimg/ops/generate.cuh>
#include <gpuimg/ops/rotate.cuh>

#include "meaning.cuh"

namespace gpuimg::python {

template <class Image>
using number_in = channel_t<measured_of<Image>>;

template <class Image>
inline constexpr int channels_in = channel_count<measured_of<Image>>;

/// The pixels of a derivative with a side of 7. `void` leaves them to the library.
template <class Image>
using wide_slope = std::conditional_t<sizeof(number_in<Image>) == 1, pixel_for<int, channels_in<Image>>, void>;

/// How many images there are, or -1 for one that is no batch.
template <class Image>
int batch_length(const Image& image) {
  return count_of(as_source(image));
}

/// Python packs any count of numbers as doubles, which may lie at any address.
inline std::span<const double> numbers(call& in, int index) {
  const std::span<const char> bytes = bytes_in(in[index]);
  auto& copy = in.keep(host_image<double>({int(bytes.size() / sizeof(double)), 1}));
  if (!bytes.empty()) memcpy(copy.data(), bytes.data(), bytes.size());
  return {copy.data(), bytes.size() / sizeof(double)};
}

/// From one number for all channels, or one for each.
template <class Image>
channels<double, channels_in<Image>> channel_numbers(call& in, int index, const char* name, const Image&) {
  const std::span<const char> bytes = bytes_in(in[index]);
  const int count = int(bytes.size() / sizeof(double));
  if (count != 1 && count != channels_in<Image>)
    refuse("ValueError", "%s has %d numbers, but the image has %d channels", name, count, channels_in<Image>);
  channels<double, channels_in<Image>> numbers;
  for (int c = 0; c < channels_in<Image>; ++c) numbers[c] = from_bytes<double>(&bytes[c % count * sizeof(double)]);
  return numbers;
}

/// Refuses what the dtype cannot hold. For integers that includes a share of 1, which is meant for floats.
template <class Number>
status check_value(double value) {
  if constexpr (std::is_integral_v<Number>) {
    if (!is_between(value, double(smallest<Number>), double(largest<Number>)) || (value > 0 && value < 1))
      return failure(status_code::bad_value, "%g is no value of %s, which runs from %g to %g", value,
                     dtype_name::of<Number>().text, double(smallest<Number>), double(largest<Number>));
  }
  return {};
}

template <class Image>
measured_of<Image> pixel_value(call& in, int index, const char* name, const Image& image) {
  const auto given = channel_numbers(in, index, name, image);
  for (const double value : given.values) {
    if (const status own = check_value<number_in<Image>>(value); !own)
      refuse("ValueError", "%s: %s", name, own.message());
  }
  return make_pixel<measured_of<Image>>([&](int c) { return saturate<number_in<Image>>(given[c]); });
}

template <int Rows, int Columns>
struct number_rows {
  double rows[Rows][Columns];
};

struct seed_halves {
  std::uint32_t high;
  std::uint32_t low;

  std::uint64_t joined() const { return std::uint64_t{high} << 32 | low; }
};

struct rotation_numbers {
  double in_degrees;
  double scale;
  position centre;
  bool has_centre;

  GPUIMG_HOST_DEVICE rotation turn() const {
    return has_centre ? rotation(degrees(in_degrees), scale, centre) : rotation(degrees(in_degrees), scale);
  }
};

inline lens lens_of(const homography& camera, const number_rows<1, 14>& coefficients, lens_model model,
                    const homography& rotation, const homography& new_camera) {
  lens made{.camera = camera, .model = model, .rotation = rotation, .new_camera = new_camera};
  memcpy(made.coefficients, coefficients.rows[0], sizeof made.coefficients);
  return made;
}

inline filter_taps taps(call& in, int index) {
  const std::span<const double> weights = numbers(in, index);
  return {weights.data(), int(weights.size())};
}

/// The items of an array that Python has made contiguous, wherever it lies.
template <class T>
std::span<const T> items_as_given(call& in, int index, const char* name) {
  const auto& tensor = cell_of<DLTensor>(in[index]);
  std::size_t bytes = tensor.dtype.bits / 8;
  for (int d = 0; d < tensor.ndim; ++d) bytes *= std::size_t(tensor.shape[d]);
  const std::size_t count = bytes / sizeof(T);
  if (count > max_batch) refuse("ValueError", "%s has %zu items; the limit is %d", name, count, max_batch);
  return {reinterpret_cast<const T*>(first_byte_of(tensor)), count};
}

/// The same where the work can read them. An array on the host may also serve work on a GPU.
template <class T>
std::span<const T> items(call& in, int index, const char* name) {
  const std::span<const T> given = items_as_given<T>(in, index, name);
  if (is_on_host(cell_of<DLTensor>(in[index]))) return {in.readable_once(given.data(), given.size()), given.size()};
  in.tensor(in[index], name);
  return given;
}

/// Refuses the first item, of the first `most`, whose `check(item)` fails. It can only where the host has them.
template <class T, class Check>
void check_items(call& in, int index, const char* name, Check check, int most = max_batch) {
  if (!in.can_check(index)) return;
  const std::span<const T> given = items_as_given<T>(in, index, name);
  for (int i = 0; i < min_of(int(given.size()), most); ++i) {
    if (const status own = check(given[i]); !own) refuse("ValueError", "%s[%d]: %s", name, i, own.message());
  }
}

/// The same where there must be `count`. Python's None gives a null pointer.
template <class T>
const T* exactly(int count, const char* counted, call& in, int index, const char* name) {
  if (in[index].type_index == kTVMFFINone) return nullptr;
  const std::span<const T> all = items<T>(in, index, name);
  if (int(all.size()) == count) return all.data();
  refuse("ValueError", "%s has a length of %zu, but the number of %s is %d", name, all.size(), counted, count);
}

/// A value for each image. `check(value)` is what the step says of a plain one.
template <class T, class Image, class Check>
per_image<T> each(call& in, int index, const char* name, const Image& image, Check check) {
  check_items<T>(in, index, name, check);
  return {exactly<T>(std::abs(batch_length(image)), "images", in, index, name)};
}

/// An array with an item in each row, as an image of one row.
template <class P>
basic_view<const P, space> table(call& in, int index, const char* name) {
  if (in[index].type_index == kTVMFFINone) return {};
  const std::span<const P> all = items<P>(in, index, name);
  return {all.data(), {int(all.size()), 1}};
}

/// From an array of (n, n, n, channels).
template <class P>
basic_view<const P, space> cube_at(call& in, int index) {
  const auto side = int(cell_of<DLTensor>(in[index]).shape[0]);
  return {items<P>(in, index, "cube").data(), {side, side * side}};
}

/// From an array of (images, entries, channels).
template <class P, class Image>
auto table_for_each(call& in, int index, const char* name, const Image& image) {
  const int images = std::abs(batch_length(image));
  const std::int64_t* const shape = cell_of<DLTensor>(in[index]).shape;
  if (shape[0] != images) refuse("ValueError", "%s is for %d images, but there are %d", name, int(shape[0]), images);
  const basic_view<const P, space> first(items<P>(in, index, name).data(), {int(shape[1]), 1});
  if constexpr (is_batch<held_t<Image>>) {
    return batch_view(first, images, sizeof(P) * std::size_t(shape[1]));
  } else {
    return first;
  }
}

/// Has the work write `make(image, 0)` for each image, before the steps that read them.
template <class Make>
auto made_for_each(call& in, int count, Make make) {
  using T = decltype(make(0, 0));
  const basic_view<T, space> all(static_cast<T*>(in.scratch(count * sizeof(T))), {count, 1});
  copy(views::generate(all.size(), make), all, in.stream()).check();
  return per_image<T>{all.data()};
}

template <class T>
struct first_item {
  const T* all;

  GPUIMG_HOST_DEVICE T operator()(int, int) const { return *all; }
};

/// As `each`, from an array with one value for all images.
template <class T, class Image, class Check>
per_image<T> for_all(call& in, int index, const char* name, [[maybe_unused]] const Image& image, Check check) {
  check_items<T>(in, index, name, check);
  const T* const only = items<T>(in, index, name).data();
  if constexpr (is_batch<held_t<Image>>) {
    return made_for_each(in, batch_length(image), first_item<T>{only});
  } else {
    return {only};
  }
}

/// Makes a `T` for each image from `Count` numbers, of which those with a column are the image's own. The others, and
/// all that follows them in a `T`, are `shared`.
template <class T, int Count>
struct numbers_by_columns {
  T shared;
  per_image<double> columns[Count];

  GPUIMG_HOST_DEVICE T operator()(int image, int) const {
    T own = shared;
    for (int k = 0; k < Count; ++k) {
      if (columns[k].values != nullptr) reinterpret_cast<double*>(&own)[k] = columns[k].values[image];
    }
    return own;
  }
};

struct rotation_by_columns : numbers_by_columns<rotation_numbers, 2> {
  GPUIMG_HOST_DEVICE rotation operator()(int image, int) const {
    return numbers_by_columns::operator()(image, 0).turn();
  }
};

template <class Image>
per_image<rotation> each_rotation(call& in, const Image& image, rotation_numbers shared, per_image<double> angles,
                                  per_image<double> scales) {
  return made_for_each(in, std::abs(batch_length(image)), rotation_by_columns{{shared, {angles, scales}}});
}

template <int Rows, int Columns>
per_image<double[Rows][Columns]> as_matrices(per_image<number_rows<Rows, Columns>> all) {
  return {reinterpret_cast<const double(*)[Rows][Columns]>(all.values)};
}

/// For the deviation of each image. That of a flat one is 0, and counts as 1.
template <class P>
P unless_zero(const P& deviation) {
  return make_pixel<P>([own = detail::unpack(deviation)](int c) { return own[c] == 0 ? 1 : own[c]; });
}

template <class P>
struct pixel_from_doubles {
  const channels<double, channel_count<P>>* all;

  GPUIMG_HOST_DEVICE P operator()(int image, int) const {
    return make_pixel<P>([&](int c) { return saturate<channel_t<P>>(all[image][c]); });
  }
};

template <class Image>
auto each_pixel_value(call& in, int index, const char* name, const Image& image) {
  const int count = std::abs(batch_length(image));
  const auto& tensor = cell_of<DLTensor>(in[index]);
  if (const auto given = tensor.ndim == 0 ? 1 : tensor.shape[tensor.ndim - 1]; given != channels_in<Image>)
    refuse("ValueError", "%s has rows of %d numbers, but the image has %d channels", name, int(given),
           channels_in<Image>);
  check_items<double>(in, index, name, check_value<number_in<Image>>);
  const double* const all = exactly<double>(count * channels_in<Image>, "all images' channels", in, index, name);
  using make = pixel_from_doubles<measured_of<Image>>;
  return made_for_each(in, count, make{reinterpret_cast<decltype(make::all)>(all)});
}

struct jitter_from_arrays {
  const channels<float, 4>* factors;
  const channels<int, 4>* orders;
  int factor_step;
  int order_step;

  GPUIMG_HOST_DEVICE jitter operator()(int image, int) const {
    const channels<float, 4> own = factors[image * factor_step];
    jitter made{own[0], own[1], own[2], own[3]};
    for (int k = 0; k < 4; ++k)
      made.order[k] = adjustment(min_of(word(orders[image * order_step][k]), word(adjustment::none)));
    return made;
  }
};

/// Joins an array of factors and one of orders. Either may have one row for all images.
template <class Image>
per_image<jitter> each_jitter(call& in, int factors_at, int orders_at, const Image& image) {
  const int count = std::abs(batch_length(image));
  using rule = jittering<measured_of<Image>>;
  check_items<channels<float, 4>>(in, factors_at, "factors",
                                  [](channels<float, 4> own) { return rule::check({own[0], own[1], own[2], own[3]}); });
  check_items<channels<int, 4>>(in, orders_at, "order", [](channels<int, 4> own) {
    jitter ordered;
    for (int k = 0; k < 4; ++k) ordered.order[k] = adjustment(min_of(word(own[k]), 255U));
    return rule::check(ordered);
  });
  const auto factors = items<channels<float, 4>>(in, factors_at, "factors");
  const auto orders = items<channels<int, 4>>(in, orders_at, "order");
  for (const std::size_t rows : {factors.size(), orders.size()}) {
    if (rows != 1 && int(rows) != count)
      refuse("ValueError", "factors or order has %zu rows, but the number of images is %d", rows, count);
  }
  return made_for_each(
      in, count, jitter_from_arrays{factors.data(), orders.data(), int(factors.size() > 1), int(orders.size() > 1)});
}

}  // namespace gpuimg::python
