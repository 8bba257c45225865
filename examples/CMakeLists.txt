# Built with gpuimg, or by itself as a project that fetches gpuimg: cmake -S examples -DGPUIMG_REPOSITORY=<url>
cmake_minimum_required(VERSION 3.25)
project(gpuimg_examples LANGUAGES CXX CUDA)

include(FetchContent)
if(NOT TARGET gpuimg::gpuimg)
  FetchContent_Declare(gpuimg GIT_REPOSITORY "${GPUIMG_REPOSITORY}" GIT_TAG main)
  FetchContent_MakeAvailable(gpuimg)
endif()

find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb)
if(NOT STB_INCLUDE_DIR)
  FetchContent_Declare(stb GIT_REPOSITORY https://github.com/nothings/stb.git GIT_TAG 8b5f1f37b5b75829fc72d38e7b5d4bcbf8a26d55)
  FetchContent_MakeAvailable(stb)
  set(STB_INCLUDE_DIR "${stb_SOURCE_DIR}")
endif()
add_library(gpuimg_files STATIC files.cpp)
target_include_directories(gpuimg_files PUBLIC .)
target_include_directories(gpuimg_files SYSTEM PRIVATE "${STB_INCLUDE_DIR}")
target_link_libraries(gpuimg_files PUBLIC gpuimg::gpuimg)

foreach(example demo detect_and_classify logo outline zone_plate)
  add_executable(gpuimg_${example} ${example}.cu)
  target_link_libraries(gpuimg_${example} PRIVATE gpuimg_files)
endforeach()

add_library(gpuimg_snippets OBJECT snippets.cu)
target_link_libraries(gpuimg_snippets PRIVATE gpuimg::gpuimg)
