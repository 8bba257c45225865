# The tests, examples and benchmark. Projects that use gpuimg never read this file.
option(BUILD_TESTING "Build the tests" ON)
option(GPUIMG_BUILD_EXAMPLES "Build the demo and the examples" ${BUILD_TESTING})
option(GPUIMG_BUILD_BENCHMARKS "Build gpuimg_bench" ${BUILD_TESTING})
option(GPUIMG_SANITIZE "Build without host optimization, and the tests under ASan and UBSan" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES AND NOT GPUIMG_SANITIZE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

# This machine's GPU or, if it has none, the one that the engines are tuned on.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  execute_process(COMMAND nvidia-smi --list-gpus RESULT_VARIABLE no_gpu OUTPUT_QUIET ERROR_QUIET)
  if(no_gpu)
    set(CMAKE_CUDA_ARCHITECTURES 90 CACHE STRING "The GPUs to compile for")
  else()
    set(CMAKE_CUDA_ARCHITECTURES native CACHE STRING "The GPUs to compile for")
  endif()
endif()
if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  set(CMAKE_CUDA_COMPILER "${CUDAToolkit_NVCC_EXECUTABLE}")
endif()
enable_language(CUDA)

set(CMAKE_CXX_EXTENSIONS OFF)

add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow>"
                    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>")

include(FetchContent)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
if(GPUIMG_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(GPUIMG_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
