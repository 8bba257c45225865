// What follows a detector, into new arrays.
#pragma once

#include <gpuimg/algorithms/detections.cuh>
#include <gpuimg/algorithms/nms.cuh>

#include "values.cuh"

namespace gpuimg::python {

/// `scores` has a row for each image.
template <class Scores>
void write_kept(call& in, const Scores& scores, int boxes_at, int classes_at, double iou) {
  const auto [count, images] = scores.size();
  const basic_scored_boxes<space> given{
      items<box>(in, boxes_at, "boxes").data(), scores.data(), count,
      in[classes_at].type_index == kTVMFFINone ? nullptr : items<int>(in, classes_at, "classes").data(), images};
  int* const indices = in.result<int>({images, count});
  nms(given, {in.result<int>({images}), count, indices}, iou, in.work()).check();
}

struct detection_numbers {
  double score;
  double iou;
  bool by_class;
  int capacity;
  int classes;
  int key_points;
  int coefficients;
  int prototype_stride;
};

struct found_detections {
  detection_options options;
  detection_table table;
};

template <class Output>
found_detections write_detections(call& in, const Output& output, detection_numbers given, int placements_at) {
  const int frames = batch_length(output);
  const int capacity = given.capacity;
  detection_options options{.score = given.score,
                            .iou = given.iou,
                            .by_class = given.by_class,
                            .classes = given.classes,
                            .key_points = given.key_points,
                            .coefficients = given.coefficients,
                            .prototype_stride = given.prototype_stride};
  if (in[placements_at].type_index != kTVMFFINone) {
    const auto placements = items_as_given<placement>(in, placements_at, "placement");
    if (placements.size() == 1) {
      options.where = placements[0];
    } else {
      options.each_where = exactly<placement>(frames, "frames", in, placements_at, "placement");
    }
  }
  detection_table table{in.result<int>({frames}),
                        capacity,
                        reinterpret_cast<box*>(in.result<float>({frames, capacity, 4})),
                        in.result<float>({frames, capacity}),
                        in.result<int>({frames, capacity}),
                        in.result<int>({frames, capacity})};
  if (given.key_points > 0)
    table.key_points = reinterpret_cast<float3*>(in.result<float>({frames, capacity, given.key_points, 3}));
  if (given.coefficients > 0)
    table.coefficients = static_cast<float*>(in.scratch(sizeof(float) * frames * capacity * given.coefficients));
  detections(output, table, options, in.work()).check();
  return {options, table};
}

template <class Prototypes>
void write_instance_masks(call& in, const found_detections& found, const Prototypes& prototypes, extent size) {
  const int frames = batch_length(prototypes);
  float* const masks = in.result<float>({frames, found.table.capacity, size.height, size.width});
  const int count = narrowed(std::int64_t{frames} * found.table.capacity);
  instance_masks(prototypes, found.table, found.options, nhwc<float, space>(masks, count, size), in.stream()).check();
}

}  // namespace gpuimg::python
