// Every case, as it is and off alignment.
#include <random>

#include "case_list.cuh"

std::vector<gpuimg::rect> bench::mixed_boxes() {
  std::mt19937 random(1);
  const auto side = [&] { return int(32 * std::pow(20, double(random()) * 0x1p-32)); };
  std::vector<gi::rect> boxes(256);
  for (gi::rect& box : boxes) {
    box = {0, 0, side(), side()};
    box.x = int(random() % unsigned(fhd.width - box.width));
    box.y = int(random() % unsigned(fhd.height - box.height));
  }
  return boxes;
}

std::vector<bench::workload> bench::workloads() {
  std::vector<workload> all;
  for (const bool odd : {false, true}) {
    case_list cases(all, odd);
    add_pixel_cases(cases);
    add_resize_cases(cases);
    add_warp_cases(cases);
    add_own_kernel_cases(cases);
    add_neighbourhood_cases(cases);
    add_video_cases(cases);
    add_camera_cases(cases);
    add_batch_cases(cases);
    add_range_cases(cases);
    add_filter_cases(cases);
    add_measure_cases(cases);
    add_region_cases(cases);
    if (odd) continue;
    add_plane_cases(cases);
    add_grading_cases(cases);
    add_wall_cases(cases);
    add_model_cases(cases);
    add_drawing_cases(cases);
    add_training_cases(cases);
    add_wide_filter_cases(cases);
    add_wide_resize_cases(cases);
    add_resize_chains(cases);
    add_window_chains(cases);
    add_warp_chains(cases);
    add_mixed_chains(cases);
  }
  return all;
}
