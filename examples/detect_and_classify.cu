// gpuimg_detect_and_classify [FONT.ttf [OUT.png [PHOTO PHOTO]]]
//
// NV12 frames to a detector's tensor, its boxes to a classifier's batch,
// and the frames redacted and annotated for an encoder, all in one CUDA
// graph. The frames show two pictures that move, and a small kernel stands
// in for the detector.
#include <cuda_fp16.h>

#include <cstdio>
#include <gpuimg/gpuimg.cuh>
#include <gpuimg/interop/truetype.cuh>
#include <optional>
#include <stdexcept>

#include "files.cuh"

namespace gi = gpuimg;
namespace views = gi::views;

constexpr int cameras = 2;
constexpr int most_boxes = 8;
constexpr int background = 114;
constexpr gi::extent video_size{1920, 1080};
constexpr gi::extent detector_size{640, 640};
constexpr gi::extent classifier_size{224, 224};

struct detections {
  gi::box boxes[most_boxes];
  gi::box faces[most_boxes];  ///< Empty where a box has none.
  int classes[most_boxes];
  float scores[most_boxes];
  int frames[most_boxes];
  int count;
};

/// Finds what differs from the background in each half of each image, and
/// reports it in the frame's coordinates. It takes the left one for a
/// person, with the face where a portrait has it.
__global__ void detect(
    gi::batch_view<gi::planar_view<gi::rgb<__half>>> input,
    gi::placement placed, detections* found) {
  constexpr int half = detector_size.width / 2;
  found->count = 0;
  for (int part = 0; part < 2 * input.count(); ++part) {
    gi::box seen{1e9F, 1e9F, 0, 0};
    for (int y = 0; y < detector_size.height; y += 2) {
      for (int x = part % 2 * half; x < (part % 2 + 1) * half; x += 2) {
        if (fabsf(float(input[part / 2](x, y).r) - background / 255.0F) <
            0.05F)
          continue;
        seen = {fminf(seen.left, float(x)), fminf(seen.top, float(y)),
                fmaxf(seen.right, float(x + 1)), float(y + 1)};
      }
    }
    if (seen.right == 0) continue;
    const int slot = found->count++;
    const auto [left, top, right, bottom] = found->boxes[slot] =
        placed.to_source(seen);
    const float2 size{right - left, bottom - top};
    found->faces[slot] =
        part % 2 == 0
            ? gi::box{left + 0.3F * size.x, top + 0.06F * size.y,
                      left + 0.58F * size.x, top + 0.37F * size.y}
            : gi::box{};
    found->classes[slot] = part % 2;
    found->scores[slot] = part % 2 == 0 ? 0.93F : 0.87F;
    found->frames[slot] = part / 2;
  }
}

void must(cudaError_t error) {
  if (error != cudaSuccess)
    throw std::runtime_error(cudaGetErrorString(error));
}

/// The photo at `path` on the device or, with none, a white square.
gi::image<uchar4> picture_from(const char* path) {
  gi::host_image<uchar4> pixels = path != nullptr
                                      ? read_image(path)
                                      : gi::host_image<uchar4>({64, 64});
  if (path == nullptr) gi::fill(pixels, 255).check();
  gi::image<uchar4> picture(pixels.size());
  gi::copy(pixels, picture).check();
  return picture;
}

int main(int argc, char** argv) try {
  const auto argument = [&](int index) {
    return index < argc ? argv[index] : nullptr;
  };
  cudaStream_t stream = cudaStreamPerThread;
  gi::image<std::uint8_t> surfaces(
      {video_size.width, cameras * video_size.height * 3 / 2});
  gi::image<__half> detector_memory(
      {cameras * 3 * detector_size.width * detector_size.height, 1});
  gi::managed_image<float> classifier_memory(
      {most_boxes * 3 * classifier_size.width * classifier_size.height,
       1});
  gi::managed_image<detections> output({1, 1});
  detections* found = output.data();

  const gi::yuv_view<gi::nv12> first(surfaces.data(), video_size,
                                     surfaces.pitch(),
                                     gi::yuv_space::bt709_limited);
  const gi::batch_view frames(
      first, cameras, surfaces.pitch() * video_size.height * 3 / 2);
  const auto detector_input = gi::nchw<gi::rgb<__half>>(
      detector_memory.data(), cameras, detector_size);
  const auto classifier_input = gi::nchw<float3>(
      classifier_memory.data(), most_boxes, classifier_size);
  const gi::slots<gi::box> boxes{.items = found->boxes,
                                 .capacity = most_boxes,
                                 .count = &found->count,
                                 .frames = found->frames};
  const gi::slots faces{found->faces, most_boxes, &found->count,
                        found->frames};

  gi::managed_image<uchar3> palette({2, 1});
  palette(0, 0) = {255, 200, 0};
  palette(1, 0) = {0, 90, 255};
  gi::detection_style style{.pen = {.thickness = 6},
                            .classes = found->classes,
                            .palette = palette};
  const gi::image<char> labels = gi::make_labels({"person", "Kätzchen"});
  std::optional<gi::font> font;
  if (argument(1) != nullptr) {
    const std::string file = read_file(argument(1));
    font = gi::font_from_truetype(file.data(), file.size(), 48);
    style.scores = found->scores;
    style.font = &*font;
    style.labels = labels;
  }

  // A workspace cannot grow while it is captured.
  gi::workspace work(stream);
  const auto hide_faces = [&](gi::workspace& scratch) {
    return gi::redact(frames, faces, gi::redaction::blur, scratch);
  };
  work.reserve(gi::scratch_bytes(hide_faces)).check();

  must(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  gi::convert(frames | views::letterbox(detector_size, 114),
              detector_input, stream)
      .check();
  detect<<<1, 1, 0, stream>>>(
      detector_input, gi::letterbox_placement(video_size, detector_size),
      found);
  const auto cuts =
      frames | views::crop_resize(classifier_size, boxes,
                                  gi::filter::pillow_bilinear);
  gi::normalize(cuts, classifier_input, {0.485F, 0.456F, 0.406F},
                {0.229F, 0.224F, 0.225F}, stream)
      .check();
  hide_faces(work).check();
  gi::draw_boxes(frames, boxes, style, stream).check();
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  must(cudaStreamEndCapture(stream, &graph));
  must(cudaGraphInstantiate(&replay, graph));

  const gi::image<uchar4> pictures[] = {picture_from(argument(3)),
                                        picture_from(argument(4))};
  for (int tick = 0; tick < 3; ++tick) {
    // In place of a decoder: each tick, one more camera sees the pictures.
    gi::fill(frames, background, stream).check();
    for (int part = 0; part < 2 * tick; ++part) {
      const gi::rect area = part % 2 == 0
                                ? gi::rect{30 * tick, 130, 870, 870}
                                : gi::rect{1011, 150 * tick, 840, 560};
      gi::resize(pictures[part % 2] | views::convert<uchar3>(),
                 frames[part / 2].subview(area), gi::filter::linear,
                 stream)
          .check();
    }
    must(cudaGraphLaunch(replay, stream));
    must(cudaStreamSynchronize(stream));
    std::printf("tick %d: %d boxes\n", tick, found->count);
    for (int i = 0; i < found->count; ++i) {
      std::printf("  camera %d, left %g, top %g, red in the middle %.3f\n",
                  found->frames[i], found->boxes[i].left,
                  found->boxes[i].top, classifier_input[i](112, 112).x);
    }
  }
  must(cudaGraphExecDestroy(replay));
  must(cudaGraphDestroy(graph));

  if (argument(2) == nullptr) return 0;
  gi::managed_image<uchar3> shown(video_size);
  gi::copy(frames[0], shown, stream).check();
  must(cudaStreamSynchronize(stream));
  write_png(argument(2), {shown.data(), shown.size(), shown.pitch()});
  return 0;
} catch (const std::exception& problem) {
  std::fprintf(stderr, "gpuimg_detect_and_classify: %s\n", problem.what());
  return 1;
}
