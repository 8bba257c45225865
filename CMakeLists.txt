cmake_minimum_required(VERSION 3.25)
project(gpuimg VERSION 0.1.0 DESCRIPTION "Header-only CUDA image operations" LANGUAGES NONE)

# A project that enables only CUDA must not find C++ half enabled by us.
if(PROJECT_IS_TOP_LEVEL)
  enable_language(CXX)
endif()

find_package(CUDAToolkit 12.2 REQUIRED)
include(GNUInstallDirs)

add_library(gpuimg INTERFACE)
add_library(gpuimg::gpuimg ALIAS gpuimg)
target_include_directories(gpuimg INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
                                            "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
include(cmake/gpuimg-standard.cmake)
gpuimg_ask_for_cpp20(gpuimg)
# The runtime that CMake links for CUDA sources, so that a program has only one.
set(wants_shared "$<STREQUAL:$<UPPER_CASE:$<TARGET_PROPERTY:CUDA_RUNTIME_LIBRARY>>,SHARED>")
target_link_libraries(gpuimg INTERFACE "$<IF:${wants_shared},CUDA::cudart,CUDA::cudart_static>")

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/development.cmake)
elseif(GPUIMG_BUILD_C) # The project must have enabled CUDA.
  add_subdirectory(src)
endif()

option(GPUIMG_INSTALL "Add gpuimg to what is installed" ${PROJECT_IS_TOP_LEVEL})
if(GPUIMG_INSTALL)
  include(cmake/install.cmake)
endif()
