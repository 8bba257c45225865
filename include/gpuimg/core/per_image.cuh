// Parameters that differ from one image of a batch to the next.
#pragma once

#include <gpuimg/core/config.cuh>

namespace gpuimg {

/// Points at one value for each image of a batch, or at one for a single image. The values lie in the images' memory
/// space, and are read when the work runs: a captured graph stays valid when they change.
template <class Value>
struct per_image {
  const Value* values;
};

template <class Value>
per_image(Value*) -> per_image<std::remove_const_t<Value>>;

}  // namespace gpuimg
