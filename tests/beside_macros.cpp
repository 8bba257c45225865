// The headers compile after others that define plain words as macros, and leave those macros as they were. Given no
// BESIDE, which names such a header, this file defines the words of Xlib, Qt and <windows.h> itself.
#ifdef BESIDE
#include BESIDE
#else
#define Always 2
#define None 0L
#define Status int
#define Success 0
#define slots
#define signals public
#define emit
#define min(a, b) (((a) < (b)) ? (a) : (b))
#define max(a, b) (((a) > (b)) ? (a) : (b))
#define near
#define far
#define small char
#endif

#include <gpuimg/gpuimg.cuh>
#include <gpuimg/interop/pitched_ptr.cuh>
#include <gpuimg/interop/points.cuh>
#include <gpuimg/interop/runtime.cuh>
#ifdef __CUDACC__
#include <gpuimg/interop/mdspan.cuh>
#include <gpuimg/interop/thrust.cuh>
#endif

#if !defined(BESIDE) && !(defined(min) && defined(max) && defined(slots))
#error "a macro was lost"
#endif

gpuimg::status cut_boxes(gpuimg::host_view<uchar3> frame, gpuimg::batch_view<gpuimg::host_view<uchar3>> crops,
                         gpuimg::slot_list<gpuimg::box> boxes) {
  return gpuimg::crop_resize(frame | gpuimg::views::gaussian_blur({3, 3}), crops, boxes,
                             gpuimg::filter::pillow_bilinear);
}
