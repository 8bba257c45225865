# A user's project, as small as one can be: it names no C++ standard and no flag.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CUDA)

if(GPUIMG_REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(gpuimg GIT_REPOSITORY "${GPUIMG_REPOSITORY}" GIT_TAG "${GPUIMG_COMMIT}")
  FetchContent_MakeAvailable(gpuimg)
elseif(GPUIMG_FOLDER)
  add_subdirectory("${GPUIMG_FOLDER}" gpuimg)
else()
  find_package(gpuimg 0.1 REQUIRED)
endif()

add_executable(consumer main.cu other.cu)
target_link_libraries(consumer PRIVATE gpuimg::gpuimg)
