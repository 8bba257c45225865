// From a YOLO network's raw output to boxes, key points and masks in the frame's own coordinates.
#pragma once

#include <gpuimg/algorithms/suppression.cuh>
#include <gpuimg/ops/fit.cuh>
#include <gpuimg/ops/sample.cuh>
#include <gpuimg/ops/slots.cuh>

namespace gpuimg {

struct detection_options {
  double score = 0.25;  ///< An anchor counts if its best class scores above this.
  double iou = 0.7;
  bool by_class = true;  ///< If not, boxes of different classes suppress each other too.
  /// Where the frames lay in the network's input. Results are moved back to the frame, and clipped to it. By default
  /// they stay in the input's coordinates.
  placement where{};
  const placement* each_where = nullptr;  ///< In its place, one for each frame, in the output's memory space.
  int classes = 0;                        ///< By default, all rows that nothing else takes.
  int key_points = 0;                     ///< The output ends in three rows for each: x, y and a score.
  int coefficients = 0;                   ///< Or it ends in so many rows that weigh the masks' prototypes.
  int prototype_stride = 4;               ///< How many pixels of the network's input one of a prototype covers.
};

/// Where `detections` writes. Each frame has a count, and `capacity` entries by falling score. Entries past the count
/// are zero. All arrays after `boxes` may be left out.
struct detection_table {
  int* count;  ///< How many were found, even if that is more than the capacity.
  int capacity;
  box* boxes;
  float* scores = nullptr;
  int* classes = nullptr;
  int* anchors = nullptr;         ///< The column of the output that each came from.
  int* frames = nullptr;          ///< The frame that each entry belongs to, past the count too.
  float3* key_points = nullptr;   ///< `detection_options::key_points` for each entry
  float* coefficients = nullptr;  ///< `detection_options::coefficients` for each entry

  /// The boxes of so many frames, for drawing and for `crop_resize`. More than one frame needs `frames`.
  slot_list<box> as_slots(int images = 1) const {
    return {boxes, images * capacity, images == 1 ? count : nullptr, images == 1 ? nullptr : frames};
  }
};

namespace detail {

GPUIMG_DETAIL_INLINE placement placement_of(const detection_options& options, int image) {
  return options.each_where != nullptr ? options.each_where[image] : options.where;
}

GPUIMG_DETAIL_INLINE bool is_placed(const placement& where) {
  return !is_empty(where.source) && !is_empty(size_of(where.area));
}

inline int rows_beside_classes(const detection_options& options) {
  return 4 + 3 * options.key_points + options.coefficients;
}

/// Both the `Input` and the `Output` of a suppression. `Outputs` is a batch whose columns are anchors.
template <class Outputs>
struct yolo_head {
  Outputs outputs;
  detection_options options;
  detection_table table;
  int* counts = table.count;
  int capacity = table.capacity;
  int classes = options.classes > 0 ? options.classes : outputs[0].size().height - rows_beside_classes(options);

  GPUIMG_HOST_DEVICE int count() const { return outputs[0].size().width; }
  GPUIMG_HOST_DEVICE int rows() const { return classes; }
  GPUIMG_DETAIL_INLINE float score(int image, int anchor, int row) const { return value(image, anchor, 4 + row); }
  GPUIMG_DETAIL_INLINE int group_of(int, int, int row) const { return options.by_class ? row : 0; }

  GPUIMG_DETAIL_INLINE box box_at(int image, int anchor) const {
    const float2 centre{value(image, anchor, 0), value(image, anchor, 1)};
    const float2 half{multiply(value(image, anchor, 2), 0.5F), multiply(value(image, anchor, 3), 0.5F)};
    return {add(centre.x, -half.x), add(centre.y, -half.y), add(centre.x, half.x), add(centre.y, half.y)};
  }

  GPUIMG_DETAIL_INLINE void keep(int image, int entry, const ranked_box& kept) const {
    const placement where = placement_of(options, image);
    const auto in_frame = [&](box edges) { return is_placed(where) ? where.to_source_clipped(edges) : edges; };
    const auto extra = [&](int row) { return value(image, kept.index, 4 + classes + row); };
    write(
        image, entry, {in_frame(kept.edges), 0, 0, kept.index, kept.row}, score(image, kept.index, kept.row),
        [&](int k) {
          const box point = in_frame({extra(3 * k), extra(3 * k + 1), 0, 0});
          return float3{point.left, point.top, extra(3 * k + 2)};
        },
        [&](int k) { return extra(3 * options.key_points + k); });
  }

  GPUIMG_DETAIL_INLINE void clear(int image, int entry) const {
    write(image, entry, {}, 0, [](int) { return float3{}; }, [](int) { return 0.0F; });
  }

  GPUIMG_DETAIL_INLINE float value(int image, int anchor, int row) const {
    return float(to_real<real_t<pixel_t<image_in<Outputs>>>>(outputs[image](anchor, row)));
  }

  template <class KeyPoint, class Coefficient>
  GPUIMG_DETAIL_INLINE void write(int image, int entry, const ranked_box& found, float its_score, KeyPoint key_point,
                                  Coefficient coefficient) const {
    const std::int64_t at = std::int64_t{image} * capacity + entry;
    table.boxes[at] = found.edges;
    if (table.scores != nullptr) table.scores[at] = its_score;
    if (table.classes != nullptr) table.classes[at] = found.row;
    if (table.anchors != nullptr) table.anchors[at] = found.index;
    if (table.frames != nullptr) table.frames[at] = image;
    for (int k = 0; table.key_points != nullptr && k < options.key_points; ++k)
      table.key_points[at * options.key_points + k] = key_point(k);
    for (int k = 0; table.coefficients != nullptr && k < options.coefficients; ++k)
      table.coefficients[at * options.coefficients + k] = coefficient(k);
  }
};

inline status check_options(const detection_options& options) {
  if (options.key_points < 0 || options.coefficients < 0 || max_of(options.key_points, options.coefficients) > 4096) {
    return failure(status_code::bad_value, "key_points is %d and coefficients is %d; each must be from 0 to 4096",
                   options.key_points, options.coefficients);
  }
  if (options.classes < 0 || options.classes > max_side)
    return failure(status_code::bad_value, "classes is %d; it must be from 0 to 2^24", options.classes);
  if (const placement& where = options.where; !is_placed(where) && (where.source != extent{} || where.area != rect{})) {
    return failure(status_code::bad_size, "placement takes %dx%d pixels to %dx%d; neither may be empty",
                   where.source.width, where.source.height, where.area.width, where.area.height);
  }
  return check_finite("detections score", options.score);
}

/// Nothing in an output marks where its classes end, and key points or coefficients would win as scores. So the heights
/// of Ultralytics' own pose and segmentation models are not taken for classes unless the caller says so.
inline status check_rows(int rows, const detection_options& options) {
  const int others = rows_beside_classes(options);
  const bool has_extras = others > 4;
  if (options.classes == 0 && !has_extras) {
    constexpr const char* advice = "output has %d rows, as a %s model's has; give its %s, or its number of classes";
    if (rows == 4 + 1 + 3 * 17) return failure(status_code::bad_size, advice, rows, "pose", "key_points");
    if (rows == 4 + 80 + 32)
      return failure(status_code::bad_size, advice, rows, "segmentation", "prototypes (in C++, coefficients)");
  }
  const int needed = others + max_of(options.classes, 1);
  if (rows == needed || (rows > needed && (options.classes == 0 || !has_extras))) return {};
  return failure(status_code::bad_size, "output has %d rows, but a box, the classes and the rows after them need %d",
                 rows, needed);
}

/// Stands for the mask of each entry of a table in turn.
template <class Prototypes>
struct instance_mask {
  static constexpr step_traits traits{.updates = updating::counts, .is_costly = true};

  Prototypes prototypes;
  detection_options options;
  detection_table table;
  extent area;
  int slot = 0;

  GPUIMG_HOST_DEVICE void update(selection which) { slot = which.index; }
  GPUIMG_HOST_DEVICE extent size() const { return area; }
  static status check() { return {}; }

  GPUIMG_DETAIL_INLINE float operator()(int x, int y) const {
    const int image = slot / table.capacity;
    if (slot % table.capacity >= table.count[image]) return 0;
    const box edges = table.boxes[slot];
    const placement where = placement_of(options, image);
    // From the mask's pixel to the frame, on to the network's input, and into the prototypes.
    const auto place = [&](int pixel, int pixels, float first, float end, int frame, int start, int length) {
      float at = multiply_add(divide(float(pixel) + 0.5F, float(pixels)), add(end, -first), first);
      if (is_placed(where)) at = multiply_add(at, divide(float(length), float(frame)), float(start));
      return add(divide(at, float(options.prototype_stride)), -0.5F);
    };
    const float2 at{
        place(x, area.width, edges.left, edges.right, where.source.width, where.area.x, where.area.width),
        place(y, area.height, edges.top, edges.bottom, where.source.height, where.area.y, where.area.height)};
    const auto all = prototypes[image];
    const extent one{all.size().width, all.size().height / options.coefficients};
    float sum = 0;
    for (int k = 0; k < options.coefficients; ++k) {
      const decltype(all) prototype(&all(0, k * one.height), one, all.pitch());
      sum = multiply_add(table.coefficients[std::int64_t{slot} * options.coefficients + k],
                         gpuimg::sample<float>(prototype, at, linear_filter{}, replicate_border{}), sum);
    }
    return sum;
  }
};

}  // namespace detail

/// Finds the boxes in the output of YOLOv8 or a later YOLO, as Ultralytics does. `output` is a one-channel view, or a
/// batch, with a column for each anchor. Its rows are the centre's x and y, the width, the height, and a score for each
/// class. Ties go to the first anchor and the first class. It does not wait. Refuses 56 or 116 rows, as the usual pose
/// and segmentation models have, unless the options say what they hold.
template <class Output>
status detections(const Output& output, const detection_table& table, const detection_options& options,
                  detail::needed_workspace work) {
  const auto outputs = detail::as_destinations(output);
  using view = detail::image_in<decltype(outputs)>;
  static_assert(detail::is_view<view, basic_view> && detail::channel_number<pixel_t<view>> &&
                    !detail::batch_traits<std::remove_const_t<decltype(outputs)>>::varies,
                "gpuimg: detections takes an image_view or a batch_view of one channel");
  if (status result = detail::check_options(options); !result) return result;
  const detail::yolo_head<std::remove_const_t<decltype(outputs)>> head{outputs, options, table};
  if (status result = detail::check_suppression("detections", head.count(), options.iou, table.capacity); !result)
    return result;
  if (status result = detail::check_rows(outputs[0].size().height, options); !result) return result;
  const auto entries = [&](const void* array, int each = 1) {
    return array == nullptr ? 0 : std::size_t(table.capacity) * unsigned(each);
  };
  return detail::run_measure(
      *work, output,
      {{"placements", options.each_where, options.each_where != nullptr},
       {"detection table count", table.count},
       {"detection table boxes", table.boxes, std::size_t(table.capacity)},
       {"detection table scores", table.scores, entries(table.scores)},
       {"detection table classes", table.classes, entries(table.classes)},
       {"detection table anchors", table.anchors, entries(table.anchors)},
       {"detection table frames", table.frames, entries(table.frames)},
       {"detection table key_points", table.key_points, entries(table.key_points, options.key_points)},
       {"detection table coefficients", table.coefficients, entries(table.coefficients, options.coefficients)}},
      [&](auto& all, const auto&) {
        detail::suppress(all, head, detail::key_of_score(float(options.score)), options.iou, head);
      });
}

/// The same with Ultralytics' thresholds.
template <class Output>
status detections(const Output& output, const detection_table& table, detail::needed_workspace work) {
  return gpuimg::detections(output, table, {}, *work);
}

/// Writes the mask of each entry of `found`, stretched over its box, as `draw_masks` takes it with a level of 0.
/// `prototypes` is a one-channel view, or a batch, in which a frame's prototypes lie one below the other. `masks` is a
/// batch of floats of any size, with an image for each entry of each frame.
template <class Prototypes, class Masks, detail::stream_like Stream = cudaStream_t>
status instance_masks(const Prototypes& prototypes, const detection_table& found, const detection_options& options,
                      Masks&& masks, Stream&& stream = nullptr) {
  const auto frames = detail::as_destinations(prototypes);
  const auto written = detail::as_destinations(masks);
  constexpr memory_space space = detail::image_in<decltype(frames)>::space;
  static_assert(space == detail::image_in<decltype(written)>::space, "gpuimg: this call mixes host and device memory");
  if (status result = detail::check_options(options); !result) return result;
  if (status result = detail::check_counts(detail::as_source(prototypes), "prototypes", frames.count(), ""); !result)
    return result;
  if (written.count() != std::int64_t{frames.count()} * found.capacity) {
    return detail::failure(status_code::size_mismatch, "masks has %d images, but there are %d frames of %d entries",
                           written.count(), frames.count(), found.capacity);
  }
  if (written.count() == 0) return {};
  if (status result = detail::check_chain(detail::as_source(prototypes), "prototypes", true); !result) return result;
  if (options.coefficients < 1 || frames[0].size().height % options.coefficients != 0 || options.prototype_stride < 1) {
    return detail::failure(status_code::bad_size, "prototypes has %d rows for %d coefficients, at a stride of %d",
                           frames[0].size().height, options.coefficients, options.prototype_stride);
  }
  const auto capacity = std::size_t(found.capacity);
  for (const detail::result_array& array : detail::result_arrays{
           {"placements", options.each_where, options.each_where != nullptr},
           {"detection table count", found.count},
           {"detection table boxes", found.boxes, capacity},
           {"detection table coefficients", found.coefficients, capacity * unsigned(options.coefficients)}}) {
    if (status result = array.check(space, detail::stream_of(stream)); !result) return result;
    if (status result = detail::check_array(array.of(frames.count()), written); !result) return result;
  }
  if (status result =
          detail::check_reads(detail::as_source(prototypes), {"prototypes", detail::everywhere, false}, written);
      !result)
    return result;
  const detail::instance_mask<std::remove_const_t<decltype(frames)>> mask{frames, options, found, masks.size()};
  return gpuimg::copy(mask, masks, stream);
}

}  // namespace gpuimg
