// What every operation of the C interface does round its work: choosing a backend, staging and reporting.
#pragma once

#include <gpuimg/c.h>

#include <functional>
#include <gpuimg/interop/runtime_view.cuh>
#include <span>

namespace gpuimg::detail {

enum class use { read, written, both };

struct c_argument {
  const char* name;
  const gpuimg_image* image;
  use how;
};

template <class View>
using c_work = std::function<status(const View* views, cudaStream_t)>;

gpuimg_result run_c_call(std::span<const c_argument> arguments, const gpuimg_options* options,
                         const c_work<runtime::host_view>& on_host, const c_work<runtime::view>& on_device) noexcept;

/// `work(views, stream)` gets the arguments in their order, all in one memory space.
template <class Work>
gpuimg_result c_call(std::initializer_list<c_argument> arguments, const gpuimg_options* options,
                     const Work& work) noexcept {
  // A function that holds a reference allocates nothing, so it cannot throw.
  return run_c_call(arguments, options, std::cref(work), std::cref(work));
}

}  // namespace gpuimg::detail
