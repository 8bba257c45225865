// The cases, as calls of NPP.
#include <npp.h>

#include <gpuimg/memory/image.cuh>
#include <map>
#include <stdexcept>

#include "workload.cuh"

namespace bench {
namespace {

/// One call's arguments, in NPP's types.
struct arguments {
  const Npp8u* in;
  int in_pitch;
  NppiSize in_size;
  const Npp8u* second;
  int second_pitch;
  Npp8u* out;
  int out_pitch;
  NppiSize out_size;
  NppStreamContext context;
};

using npp_function = std::function<NppStatus(const arguments&)>;

NppiRect whole(NppiSize size) { return {0, 0, size.width, size.height}; }

template <class Channel, class... Rest>
npp_function resize(NppStatus (*function)(const Channel*, Rest...), NppiInterpolationMode mode) {
  return [=](const arguments& a) {
    return function(reinterpret_cast<const Channel*>(a.in), a.in_pitch, a.in_size, whole(a.in_size),
                    reinterpret_cast<Channel*>(a.out), a.out_pitch, a.out_size, whole(a.out_size), mode, a.context);
  };
}

npp_function rotate(decltype(nppiRotate_8u_C3R_Ctx)* function, double degrees) {
  return [=](const arguments& a) {
    const double cosine = std::cos(degrees * M_PI / 180);
    const double sine = std::sin(degrees * M_PI / 180);
    const double x = (a.in_size.width - 1) / 2.0;
    const double y = (a.in_size.height - 1) / 2.0;
    return function(a.in, a.in_size, a.in_pitch, whole(a.in_size), a.out, a.out_pitch, whole(a.out_size), degrees,
                    x - cosine * x - sine * y, y + sine * x - cosine * y, NPPI_INTER_LINEAR, a.context);
  };
}

/// One call a box.
npp_function resize_boxes(NppiInterpolationMode mode) {
  return [mode, boxes = mixed_boxes()](const arguments& a) {
    const NppiSize size{a.out_size.width, a.out_size.height / int(boxes.size())};
    Npp8u* out = a.out;
    NppStatus worst = NPP_SUCCESS;
    for (const gi::rect box : boxes) {
      worst = std::min(worst, nppiResize_8u_C3R_Ctx(a.in, a.in_pitch, a.in_size, {box.x, box.y, box.width, box.height},
                                                    out, a.out_pitch, size, whole(size), mode, a.context));
      out += std::ptrdiff_t{a.out_pitch} * size.height;
    }
    return worst;
  };
}

npp_function gauss(NppiMaskSize size) {
  return [=](const arguments& a) {
    return nppiFilterGaussBorder_8u_C3R_Ctx(a.in, a.in_pitch, a.in_size, {0, 0}, a.out, a.out_pitch, a.out_size, size,
                                            NPP_BORDER_REPLICATE, a.context);
  };
}

/// Device memory that is more than any case needs. It is never freed.
Npp8u* scratch() {
  static const auto& memory = *new gi::image<Npp8u>({1 << 20, 512});
  return const_cast<Npp8u*>(memory.data());
}

/// Trilinear, in a cube of 33 a side whose colours do not matter to the time.
NppStatus grade(const arguments& a) {
  constexpr int side = 33;
  Npp8u steps[side];
  for (int i = 0; i < side; ++i) steps[i] = Npp8u(i * 255 / (side - 1));
  Npp8u* levels[] = {steps, steps, steps};
  int sides[] = {side, side, side};
  return nppiLUT_Trilinear_8u_C4R_Ctx(a.in, a.in_pitch, a.out, a.out_pitch, a.in_size,
                                      reinterpret_cast<Npp32u*>(scratch()), levels, sides, a.context);
}

template <class Channel, class... Rest>
npp_function median(NppStatus (*function)(const Channel*, Rest...), int side) {
  return [=](const arguments& a) {
    return function(reinterpret_cast<const Channel*>(a.in), a.in_pitch, a.in_size, {0, 0},
                    reinterpret_cast<Channel*>(a.out), a.out_pitch, a.out_size, {side, side}, {side / 2, side / 2},
                    scratch(), NPP_BORDER_REPLICATE, a.context);
  };
}

NppStatus label(const arguments& a) {
  return nppiLabelMarkersUF_8u32u_C1R_Ctx(const_cast<Npp8u*>(a.in), a.in_pitch, reinterpret_cast<Npp32u*>(a.out),
                                          a.out_pitch, a.in_size, nppiNormInf, scratch(), a.context);
}

NppStatus match(const arguments& a) {
  const int side = a.in_size.width - a.out_size.width + 1;
  return nppiCrossCorrValid_NormLevel_8u32f_C1R_Ctx(a.in, a.in_pitch, a.in_size, a.in, a.in_pitch, {side, side},
                                                    reinterpret_cast<Npp32f*>(a.out), a.out_pitch, scratch(),
                                                    a.context);
}

std::map<std::string, npp_function> analysis_functions() {
  return {
      {"median3_gray8", median(nppiFilterMedianBorder_8u_C1R_Ctx, 3)},
      {"median3_rgb8", median(nppiFilterMedianBorder_8u_C3R_Ctx, 3)},
      {"median5_gray8", median(nppiFilterMedianBorder_8u_C1R_Ctx, 5)},
      {"median5_gray16", median(nppiFilterMedianBorder_16u_C1R_Ctx, 5)},
      {"sobel_gray8",
       [](const arguments& a) {
         auto* const across = reinterpret_cast<Npp16s*>(a.out);
         return nppiGradientVectorSobelBorder_8u16s_C1R_Ctx(
             a.in, a.in_pitch, a.in_size, {0, 0}, across, a.out_pitch, across + a.out_size.width, a.out_pitch, nullptr,
             0, nullptr, 0, a.out_size, NPP_MASK_SIZE_3_X_3, nppiNormL1, NPP_BORDER_REPLICATE, a.context);
       }},
      {"filter5x5_rgb8",
       [](const arguments& a) {
         static const auto& taps = *new gi::image<float>({25, 1});
         [[maybe_unused]] static const cudaError_t once =
             cudaMemcpy(const_cast<float*>(taps.data()), taps_5x5, sizeof taps_5x5, cudaMemcpyHostToDevice);
         // Without this flag the call sometimes fails while a graph is being captured.
         NppStreamContext context = a.context;
         context.nStreamFlags = cudaStreamNonBlocking;
         // The form with a border fails here, so this leaves out two pixels all round.
         return nppiFilter32f_8u_C3R_Ctx(a.in + 2 * (a.in_pitch + sizeof(uchar3)), a.in_pitch, a.out, a.out_pitch,
                                         {a.out_size.width - 4, a.out_size.height - 4}, taps.data(), {5, 5}, {2, 2},
                                         context);
       }},
      {"bilateral5_rgb8",
       [](const arguments& a) {
         return nppiFilterBilateralGaussBorder_8u_C3R_Ctx(a.in, a.in_pitch, a.in_size, {0, 0}, a.out, a.out_pitch,
                                                          a.out_size, 2, 1, 2500, 9, NPP_BORDER_REPLICATE, a.context);
       }},
      {"adaptive31_gray8",
       [](const arguments& a) {
         return nppiFilterThresholdAdaptiveBoxBorder_8u_C1R_Ctx(a.in, a.in_pitch, a.in_size, {0, 0}, a.out, a.out_pitch,
                                                                a.out_size, {31, 31}, 5, 255, 0, NPP_BORDER_REPLICATE,
                                                                a.context);
       }},
      {"histogram_gray8",
       [](const arguments& a) {
         return nppiHistogramEven_8u_C1R_Ctx(a.in, a.in_pitch, a.in_size, reinterpret_cast<Npp32s*>(a.out), 257, 0, 256,
                                             scratch(), a.context);
       }},
      {"mean_stddev_gray8",
       [](const arguments& a) {
         auto* const results = reinterpret_cast<Npp64f*>(a.out);
         return nppiMean_StdDev_8u_C1R_Ctx(a.in, a.in_pitch, a.in_size, scratch(), results, results + 1, a.context);
       }},
      {"min_max_loc_f32",
       [](const arguments& a) {
         auto* const values = reinterpret_cast<Npp32f*>(a.out);
         auto* const places = reinterpret_cast<NppiPoint*>(values + 2);
         return nppiMinMaxIndx_32f_C1R_Ctx(reinterpret_cast<const Npp32f*>(a.in), a.in_pitch, a.in_size, values,
                                           values + 1, places, places + 1, scratch(), a.context);
       }},
      {"integral_gray8",
       [](const arguments& a) {
         return nppiIntegral_8u32s_C1R_Ctx(a.in, a.in_pitch, reinterpret_cast<Npp32s*>(a.out), a.out_pitch, a.in_size,
                                           0, a.context);
       }},
      {"template16_gray8", match},
      {"template64_gray8", match},
      {"label_blobs", label},
      {"label_noise", label},
      {"canny_blobs",
       [](const arguments& a) {
         return nppiFilterCannyBorder_8u_C1R_Ctx(a.in, a.in_pitch, a.in_size, {0, 0}, a.out, a.out_pitch, a.out_size,
                                                 NPP_FILTER_SOBEL, NPP_MASK_SIZE_3_X_3, 100, 200, nppiNormL1,
                                                 NPP_BORDER_REPLICATE, scratch(), a.context);
       }},
      {"distance_blobs",
       [](const arguments& a) {
         return nppiDistanceTransformPBA_8u32f_C1R_Ctx(const_cast<Npp8u*>(a.in), a.in_pitch, 0, 0, nullptr, 0, nullptr,
                                                       0, nullptr, 0, reinterpret_cast<Npp32f*>(a.out), a.out_pitch,
                                                       a.in_size, scratch(), a.context);
       }},
  };
}

std::map<std::string, npp_function> functions() {
  std::map<std::string, npp_function> all{
      {"crop_rgb8",
       [](const arguments& a) {
         return nppiCopy_8u_C3R_Ctx(a.in + std::ptrdiff_t{19} * a.in_pitch + 37 * sizeof(uchar3), a.in_pitch, a.out,
                                    a.out_pitch, a.out_size, a.context);
       }},
      {"flip_rgb8",
       [](const arguments& a) {
         return nppiMirror_8u_C3R_Ctx(a.in, a.in_pitch, a.out, a.out_pitch, a.in_size, NPP_VERTICAL_AXIS, a.context);
       }},
      {"transpose_rgb8",
       [](const arguments& a) {
         return nppiTranspose_8u_C3R_Ctx(a.in, a.in_pitch, a.out, a.out_pitch, a.in_size, a.context);
       }},
      {"gray_rgb8",
       [](const arguments& a) {
         return nppiRGBToGray_8u_C3C1R_Ctx(a.in, a.in_pitch, a.out, a.out_pitch, a.in_size, a.context);
       }},
      {"over_rgba8",
       [](const arguments& a) {
         return nppiAlphaComp_8u_AC4R_Ctx(a.second, a.second_pitch, a.in, a.in_pitch, a.out, a.out_pitch, a.in_size,
                                          NPPI_OP_ALPHA_OVER, a.context);
       }},
      {"nearest_gray8_up", resize(nppiResize_8u_C1R_Ctx, NPPI_INTER_NN)},
      {"linear_gray8_down", resize(nppiResize_8u_C1R_Ctx, NPPI_INTER_LINEAR)},
      {"linear_gray8_up", resize(nppiResize_8u_C1R_Ctx, NPPI_INTER_LINEAR)},
      {"linear_rgb8_down", resize(nppiResize_8u_C3R_Ctx, NPPI_INTER_LINEAR)},
      {"linear_rgb8_up", resize(nppiResize_8u_C3R_Ctx, NPPI_INTER_LINEAR)},
      {"linear_rgba8_down", resize(nppiResize_8u_C4R_Ctx, NPPI_INTER_LINEAR)},
      {"cubic_f32_down", resize(nppiResize_32f_C1R_Ctx, NPPI_INTER_CUBIC)},
      {"cubic_f32_up", resize(nppiResize_32f_C1R_Ctx, NPPI_INTER_CUBIC)},
      {"cubic_rgb8_up", resize(nppiResize_8u_C3R_Ctx, NPPI_INTER_CUBIC)},
      {"area_rgb8_half", resize(nppiResize_8u_C3R_Ctx, NPPI_INTER_SUPER)},
      {"lanczos_aa_rgb8", resize(nppiResize_8u_C3R_Ctx, NPPI_INTER_LANCZOS)},
      {"hsv_rgb8",
       [](const arguments& a) {
         return nppiRGBToHSV_8u_C3R_Ctx(a.in, a.in_pitch, a.out, a.out_pitch, a.in_size, a.context);
       }},
      {"lab_rgb8",
       [](const arguments& a) {
         return nppiBGRToLab_8u_C3R_Ctx(a.in, a.in_pitch, a.out, a.out_pitch, a.in_size, a.context);
       }},
      {"cube_bytes_rgba8", grade},
      {"cube_bytes_rgba8_noise", grade},
      {"perspective_rgb8",
       [](const arguments& a) {
         return nppiWarpPerspective_8u_C3R_Ctx(a.in, a.in_size, a.in_pitch, whole(a.in_size), a.out, a.out_pitch,
                                               whole(a.out_size), keystone.rows, NPPI_INTER_LINEAR, a.context);
       }},
      {"erode3_gray8",
       [](const arguments& a) {
         return nppiErode3x3Border_8u_C1R_Ctx(a.in, a.in_pitch, a.in_size, {0, 0}, a.out, a.out_pitch, a.out_size,
                                              NPP_BORDER_REPLICATE, a.context);
       }},
      {"nv12_rgb8",
       [](const arguments& a) {
         const Npp8u* const planes[] = {a.in, a.in + std::ptrdiff_t{a.in_pitch} * a.out_size.height};
         return nppiNV12ToRGB_8u_P2C3R_Ctx(planes, a.in_pitch, a.out, a.out_pitch,
                                           {a.out_size.width / 2 * 2, a.out_size.height}, a.context);
       }},
      {"rgb8_nv12",
       [](const arguments& a) {
         constexpr Npp32f bt601[3][4] = {
             {0.257F, 0.504F, 0.098F, 16}, {-0.148F, -0.291F, 0.439F, 128}, {0.439F, -0.368F, -0.071F, 128}};
         Npp8u* planes[] = {a.out, a.out + std::ptrdiff_t{a.out_pitch} * a.in_size.height};
         int pitches[] = {a.out_pitch, a.out_pitch};
         return nppiRGBToNV12_8u_ColorTwist32f_C3P2R_Ctx(a.in, a.in_pitch, planes, pitches,
                                                         {a.in_size.width / 2 * 2, a.in_size.height}, bt601, a.context);
       }},
      {"bayer8_rgb8",
       [](const arguments& a) {
         return nppiCFAToRGB_8u_C1C3R_Ctx(a.in, a.in_pitch, a.in_size, whole(a.in_size), a.out, a.out_pitch,
                                          NPPI_BAYER_RGGB, NPPI_INTER_UNDEFINED, a.context);
       }},
      {"boxes_linear_rgb8", resize_boxes(NPPI_INTER_LINEAR)},
      {"boxes_pillow_rgb8", resize_boxes(NPPI_INTER_LINEAR)},
      {"linear_rgb8_small", resize(nppiResize_8u_C3R_Ctx, NPPI_INTER_LINEAR)},
      {"gauss5_rgb8", gauss(NPP_MASK_SIZE_5_X_5)},
      {"gauss15_rgb8", gauss(NPP_MASK_SIZE_15_X_15)},
  };
  for (const std::string ratio : {"1.1", "2.7", "7"}) {
    all["linear_rgb8_down_by" + ratio] = all["linear_rgb8_up_by" + ratio] = all["linear_rgb8_down"];
    all["area_rgb8_by" + ratio] = all["area_rgb8_half"];
  }
  for (const std::string name : {"erode3_gray8", "gauss5_rgb8", "gauss15_rgb8"}) all[name + "_small"] = all[name];
  all["gauss5_rgb8_medium"] = all["gauss5_rgb8"];
  all["linear_rgb8_down_8k"] = all["linear_rgb8_down_16k"] = all["linear_rgb8_down"];
  for (const int degrees : {30, 0, 1, 45, 90}) {
    const std::string suffix = degrees == 30 ? "" : "_by" + std::to_string(degrees);
    all["rotate_rgb8" + suffix] = rotate(nppiRotate_8u_C3R_Ctx, degrees);
    all["rotate_rgba8" + suffix] = rotate(nppiRotate_8u_C4R_Ctx, degrees);
  }
  all.merge(analysis_functions());
  return all;
}

NppStreamContext context_of_device() {
  NppStreamContext context{};
  cudaDeviceProp device{};
  cudaGetDevice(&context.nCudaDeviceId);
  cudaGetDeviceProperties(&device, context.nCudaDeviceId);
  context.nMultiProcessorCount = device.multiProcessorCount;
  context.nMaxThreadsPerMultiProcessor = device.maxThreadsPerMultiProcessor;
  context.nMaxThreadsPerBlock = device.maxThreadsPerBlock;
  context.nSharedMemPerBlock = device.sharedMemPerBlock;
  context.nCudaDevAttrComputeCapabilityMajor = device.major;
  context.nCudaDevAttrComputeCapabilityMinor = device.minor;
  return context;
}

}  // namespace

call npp_call(const workload& work) {
  static const auto known = functions();
  static const NppStreamContext device = context_of_device();
  const auto found = known.find(work.name.substr(0, work.name.rfind("_odd")));
  // Off alignment, NPP's Canny fails. Its integral, distances, demosaicing and NV12 encoding are not tried there
  // either.
  const bool needs_alignment = work.name.starts_with("canny") || work.name.starts_with("distance") ||
                               work.name.starts_with("integral") || work.name.starts_with("bayer") ||
                               work.name.starts_with("rgb8_nv12");
  if (found == known.end() || (needs_alignment && work.name.ends_with("_odd"))) return {};
  return [work, function = found->second](buffers at) {
    arguments a{at.in + work.source.offset,
                int(work.source.pitch),
                {work.source.size.width, work.source.size.height},
                at.in + work.second.offset,
                int(work.second.pitch),
                at.out + work.destination.offset,
                int(work.destination.pitch),
                {work.destination.size.width, work.destination.size.height},
                device};
    a.context.hStream = at.stream;
    if (const NppStatus result = function(a); result < 0)
      throw std::runtime_error(work.name + ": NPP returned " + std::to_string(result));
  };
}

}  // namespace bench
