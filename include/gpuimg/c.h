/* The C interface, which the CMake target gpuimg::c provides. It needs C99, and nothing of CUDA. */
#ifndef GPUIMG_C_H
#define GPUIMG_C_H

#include <stddef.h>

#if defined(_WIN32) && defined(GPUIMG_BUILDING_DLL)
#define GPUIMG_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define GPUIMG_API __attribute__((visibility("default")))
#else
#define GPUIMG_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Floats run from 0 to 1. The YUV formats, from NV12 on, are sources of gpuimg_convert; their planes follow each other.
 */
enum gpuimg_format {
  GPUIMG_GRAY8,
  GPUIMG_GRAY32F,
  GPUIMG_RGB8,
  GPUIMG_BGR8,
  GPUIMG_RGBA8,
  GPUIMG_BGRA8,
  GPUIMG_RGB32F,
  GPUIMG_BGR32F,
  GPUIMG_RGBA32F,
  GPUIMG_BGRA32F,
  GPUIMG_NV12,
  GPUIMG_NV21,
  GPUIMG_I420,
  GPUIMG_YV12,
  GPUIMG_YUYV,
  GPUIMG_UYVY,
  GPUIMG_P010,
  GPUIMG_I422,
  GPUIMG_I444,
  GPUIMG_NV16,
  GPUIMG_I010
};

enum gpuimg_yuv_space {
  GPUIMG_BT601_LIMITED,
  GPUIMG_BT601_FULL,
  GPUIMG_BT709_LIMITED,
  GPUIMG_BT709_FULL,
  GPUIMG_BT2020_LIMITED,
  GPUIMG_BT2020_FULL
};

enum gpuimg_filter {
  GPUIMG_NEAREST,
  GPUIMG_LINEAR,
  GPUIMG_CUBIC,
  GPUIMG_AREA,
  GPUIMG_LANCZOS4,
  GPUIMG_OPENCV_NEAREST,
  GPUIMG_PILLOW_BOX,
  GPUIMG_PILLOW_BILINEAR,
  GPUIMG_PILLOW_BICUBIC,
  GPUIMG_PILLOW_LANCZOS,
  GPUIMG_PILLOW_NEAREST = 11,  /* 10 stays a value that is refused. */
  GPUIMG_IGNORING_ALPHA = 256, /* Add it to one of Pillow's filters for pixels that are already premultiplied. */
  GPUIMG_ACROSS_FIRST = 512    /* Add it to one of Pillow's filters for the pixels of Pillow 12. */
};

enum gpuimg_memory { GPUIMG_HOST_MEMORY, GPUIMG_DEVICE_MEMORY };

/* GPUIMG_ANY takes the GPU if there is one. Both give the same pixels. */
enum gpuimg_backend { GPUIMG_ANY, GPUIMG_CPU, GPUIMG_GPU };

enum gpuimg_code {
  GPUIMG_SUCCESS,
  GPUIMG_NULL_POINTER,
  GPUIMG_BAD_SIZE,
  GPUIMG_BAD_PITCH,
  GPUIMG_MISALIGNED,
  GPUIMG_OUT_OF_BOUNDS,
  GPUIMG_SIZE_MISMATCH,
  GPUIMG_BAD_VALUE,
  GPUIMG_BAD_TEXTURE,
  GPUIMG_OVERLAP,
  GPUIMG_OUT_OF_MEMORY,
  GPUIMG_CUDA_FAILURE,
  GPUIMG_BAD_FORMAT
};

/* Pixels that the caller owns. With the last three left at 0, they are tight rows in ordinary memory. */
typedef struct gpuimg_image {
  void* data;
  int width;
  int height;
  int format;    /* A gpuimg_format. */
  size_t pitch;  /* From one row to the next, in bytes. */
  int memory;    /* A gpuimg_memory. */
  int yuv_space; /* A gpuimg_yuv_space. */
} gpuimg_image;

/* A null pointer to this means GPUIMG_ANY and the default stream. */
typedef struct gpuimg_options {
  int backend;  /* A gpuimg_backend. */
  void* stream; /* A cudaStream_t. */
} gpuimg_options;

typedef struct gpuimg_result {
  int code;    /* A gpuimg_code. After a refusal nothing has been written. */
  int backend; /* GPUIMG_CPU or GPUIMG_GPU, where the work ran; GPUIMG_ANY after a failure. */
  char message[216];
} gpuimg_result;

/* 1 if there is a GPU that this build has kernels for, and else 0. */
GPUIMG_API int gpuimg_has_gpu(void);

/* A format's name in lower case, or "unknown". */
GPUIMG_API const char* gpuimg_format_name(int format);

/* Reads a format's name in any letter case. */
GPUIMG_API gpuimg_result gpuimg_parse_format(const char* name, int* format);

/* If all its images are in device memory, an operation only joins the stream. Otherwise it uploads, runs, downloads and
 * frees what it needs, and is done on return. All but over and convert take images of one format. */

/* Copies the rectangle of the destination's size whose top left is (x, y). */
GPUIMG_API gpuimg_result gpuimg_crop(const gpuimg_image* source, const gpuimg_image* destination, int x, int y,
                                     const gpuimg_options* options);

GPUIMG_API gpuimg_result gpuimg_resize(const gpuimg_image* source, const gpuimg_image* destination, int filter,
                                       const gpuimg_options* options);

/* Counter-clockwise about the middle, with a border of zero. The filter is nearest, linear or cubic. */
GPUIMG_API gpuimg_result gpuimg_rotate(const gpuimg_image* source, const gpuimg_image* destination, double degrees,
                                       int filter, const gpuimg_options* options);

/* a * (1 - t) + b * t. The destination may be a or b. */
GPUIMG_API gpuimg_result gpuimg_blend(const gpuimg_image* a, const gpuimg_image* b, const gpuimg_image* destination,
                                      double t, const gpuimg_options* options);

/* Draws a sprite that has straight alpha, with its top left at (x, y). */
GPUIMG_API gpuimg_result gpuimg_over(const gpuimg_image* sprite, const gpuimg_image* canvas, int x, int y,
                                     const gpuimg_options* options);

GPUIMG_API gpuimg_result gpuimg_convert(const gpuimg_image* source, const gpuimg_image* destination,
                                        const gpuimg_options* options);

#ifdef __cplusplus
}
#endif

#endif
