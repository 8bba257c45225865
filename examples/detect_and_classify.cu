// NV12 frames to a detector's tensor, and the detector's boxes to a classifier's batch, all in one CUDA graph.
// The frames hold a white square that moves, and a small kernel stands in for the detector.
#include <cuda_fp16.h>

#include <cstdio>
#include <gpuimg/gpuimg.cuh>
#include <stdexcept>

namespace gi = gpuimg;
namespace views = gi::views;

constexpr int cameras = 2;
constexpr int most_boxes = 8;
constexpr gi::extent video_size{1920, 1080};
constexpr gi::extent detector_size{640, 640};
constexpr gi::extent classifier_size{224, 224};

struct detections {
  gi::box boxes[most_boxes];
  int frames[most_boxes];
  int count;
};

/// Finds the bright square in each image that has one, and reports it in the frame's coordinates.
__global__ void detect(gi::batch_view<gi::planar_view<gi::rgb<__half>>> input, gi::placement placed,
                       detections* found) {
  found->count = 0;
  for (int frame = 0; frame < input.count(); ++frame) {
    gi::box seen{1e9F, 1e9F, 0, 0};
    for (int y = 0; y < detector_size.height; y += 4) {
      for (int x = 0; x < detector_size.width; x += 4) {
        if (float(input[frame](x, y).r) < 0.9F) continue;
        seen = {fminf(seen.left, float(x)), fminf(seen.top, float(y)), fmaxf(seen.right, float(x + 1)), float(y + 1)};
      }
    }
    if (seen.right == 0) continue;
    found->frames[found->count] = frame;
    found->boxes[found->count++] = placed.to_source(seen);
  }
}

void must(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

int main() try {
  cudaStream_t stream = cudaStreamPerThread;
  gi::image<std::uint8_t> surfaces({video_size.width, cameras * video_size.height * 3 / 2});
  gi::image<__half> detector_memory({cameras * 3 * detector_size.width * detector_size.height, 1});
  gi::managed_image<float> classifier_memory({most_boxes * 3 * classifier_size.width * classifier_size.height, 1});
  gi::managed_image<detections> output({1, 1});
  detections* found = output.data();

  const gi::yuv_view<gi::nv12> first(surfaces.data(), video_size, surfaces.pitch(), gi::yuv_space::bt709_limited);
  const gi::batch_view frames(first, cameras, surfaces.pitch() * video_size.height * 3 / 2);
  const auto detector_input = gi::nchw<gi::rgb<__half>>(detector_memory.data(), cameras, detector_size);
  const auto classifier_input = gi::nchw<float3>(classifier_memory.data(), most_boxes, classifier_size);

  must(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  gi::convert(frames | views::letterbox(detector_size, 114), detector_input, stream).check();
  detect<<<1, 1, 0, stream>>>(detector_input, gi::letterbox_placement(video_size, detector_size), found);
  const gi::slots boxes{found->boxes, most_boxes, &found->count, found->frames};
  const auto cuts = frames | views::crop_resize(classifier_size, boxes, gi::filter::pillow_bilinear);
  gi::normalize(cuts, classifier_input, {0.485F, 0.456F, 0.406F}, {0.229F, 0.224F, 0.225F}, stream).check();
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  must(cudaStreamEndCapture(stream, &graph));
  must(cudaGraphInstantiate(&replay, graph));

  gi::image<uchar3> white({300, 300});
  gi::fill(white, 255, stream).check();
  for (int tick = 0; tick < 3; ++tick) {
    // In place of a decoder: each tick, one more camera sees the square.
    for (int camera = 0; camera < cameras; ++camera)
      gi::pad(white, frames[camera], {camera < tick ? 600 * tick : -300, 120}, gi::border::constant(40), stream)
          .check();
    must(cudaGraphLaunch(replay, stream));
    must(cudaStreamSynchronize(stream));
    std::printf("tick %d: %d boxes\n", tick, found->count);
    for (int i = 0; i < found->count; ++i) {
      std::printf("  camera %d, left %g, top %g, red in the middle %.3f\n", found->frames[i], found->boxes[i].left,
                  found->boxes[i].top, classifier_input[i](112, 112).x);
    }
  }
  must(cudaGraphExecDestroy(replay));
  must(cudaGraphDestroy(graph));
  return 0;
} catch (const std::exception& problem) {
  std::fprintf(stderr, "gpuimg_detect_and_classify: %s\n", problem.what());
  return 1;
}
