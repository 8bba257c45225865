// How the missing colours of a Bayer mosaic are estimated.
#pragma once

#include <gpuimg/core/config.cuh>

namespace gpuimg {

enum class demosaic {
  bilinear,  ///< The mean of the nearest samples of each colour, as in OpenCV.
  malvar,    ///< Malvar, He and Cutler's 5×5 filter, which is sharper and has fewer false colours.
};

}  // namespace gpuimg
