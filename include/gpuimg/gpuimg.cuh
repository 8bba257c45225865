// All of gpuimg.
#pragma once

#include <gpuimg/memory/image.cuh>
#include <gpuimg/memory/planar_view.cuh>
#include <gpuimg/memory/texture.cuh>
#include <gpuimg/ops/blend.cuh>
#include <gpuimg/ops/brightness_contrast.cuh>
#include <gpuimg/ops/cast.cuh>
#include <gpuimg/ops/convert.cuh>
#include <gpuimg/ops/crop.cuh>
#include <gpuimg/ops/fill.cuh>
#include <gpuimg/ops/flip.cuh>
#include <gpuimg/ops/normalize.cuh>
#include <gpuimg/ops/over.cuh>
#include <gpuimg/ops/premultiply.cuh>
#include <gpuimg/ops/resize.cuh>
#include <gpuimg/ops/resize_plan.cuh>
#include <gpuimg/ops/rotate.cuh>
#include <gpuimg/ops/transform.cuh>
#include <gpuimg/ops/transpose.cuh>
