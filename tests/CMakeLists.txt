find_package(Catch2 QUIET)
if(NOT Catch2_FOUND)
  FetchContent_Declare(Catch2 GIT_REPOSITORY https://github.com/catchorg/Catch2.git GIT_TAG v2.13.10 GIT_SHALLOW ON SYSTEM)
  FetchContent_MakeAvailable(Catch2)
endif()

set(GPUIMG_VECTORS "" CACHE PATH "The folder of cases.tsv and pixels.bin, for gpuimg_vectors")
option(GPUIMG_ALL_CHAINS "Try each chain of the chain property in every layout and on both backends, and not a sample" OFF)
option(GPUIMG_FILL_DEVICE "Also run the tests that take much or all of the GPU's memory" OFF)

# What ctest needs. scripts/test builds nothing else.
add_custom_target(gpuimg_test_programs)

# This is the host compiler's level only. The tests are small work, and compile sooner.
set(CMAKE_CUDA_FLAGS_RELEASE -O1)

add_library(gpuimg_test_main STATIC support/main.cpp)
target_include_directories(gpuimg_test_main PUBLIC .)
target_link_libraries(gpuimg_test_main PUBLIC gpuimg::gpuimg Catch2::Catch2)

# gpuimg_tests uses the library in which the host emulates the GPU, and the other programs the one that users get.
set(support_sources support/testing.cpp support/resize_reference.cpp support/warp_reference.cpp)
foreach(support gpuimg_test_support gpuimg_emulated_support)
  add_library(${support} STATIC ${support_sources})
  target_link_libraries(${support} PUBLIC gpuimg_test_main)
endforeach()
target_compile_definitions(gpuimg_emulated_support PUBLIC GPUIMG_DETAIL_EMULATE_GPU "GPUIMG_POLICY=<support/small_chip.cuh>")

set(sanitizers -fsanitize=address -fsanitize=undefined -fsanitize=float-cast-overflow -fno-sanitize-recover=all)
if(GPUIMG_FUZZ)
  add_subdirectory(fuzz)
endif()
if(GPUIMG_SANITIZE)
  target_compile_options(gpuimg_test_main PUBLIC ${sanitizers})
  target_link_options(gpuimg_test_main PUBLIC ${sanitizers})
endif()
# The references take much of the time.
set_source_files_properties(${support_sources} PROPERTIES COMPILE_OPTIONS -O2)

if(Catch2_VERSION VERSION_GREATER_EQUAL 3)
  target_compile_definitions(gpuimg_test_main PUBLIC GPUIMG_CATCH2_V3)
endif()

function(add_gpu_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

function(skip_test name reason)
  add_test(NAME ${name} COMMAND "${CMAKE_COMMAND}" -E echo "skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
endfunction()

# Such a test would make any other fail that ran beside it, and so any program that shares the GPU.
function(add_filling_test name)
  if(GPUIMG_FILL_DEVICE)
    add_gpu_test(${name} ${ARGN})
    set_tests_properties(${name} PROPERTIES RUN_SERIAL ON)
  else()
    skip_test(${name} "it fills the GPU, so it runs only with GPUIMG_FILL_DEVICE=ON")
  endif()
endfunction()

file(GLOB test_sources CONFIGURE_DEPENDS */*_test.cu)
# Each of these takes the compiler gigabytes.
set_source_files_properties(dispatch/chain_batched_test.cu dispatch/chain_interleaved_test.cu dispatch/chain_planar_test.cu
                            dispatch/chain_video_test.cu PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# These take longest to compile, so they start first.
file(GLOB slow_sources dispatch/chain*_test.cu dispatch/forms_test.cu dispatch/random_test.cu dispatch/workspace_test.cu
     memory/frame_test.cu ops/morphology_test.cu ops/neighbourhood_test.cu ops/*wide*_test.cu)
if(GPUIMG_FILES_AT_ONCE EQUAL 1) # Files that are joined stay with those of their folder, whose names do not clash.
  list(REMOVE_ITEM test_sources ${slow_sources})
  list(PREPEND test_sources ${slow_sources})
endif()
if(GPUIMG_GPU_TESTS)
  gpuimg_add_executable(gpuimg_tests CUDA ${test_sources})
  target_compile_options(gpuimg_tests PRIVATE --extended-lambda --default-stream=per-thread
                                              -Xcompiler=-Wno-deprecated-copy) # nvcc's wrappers warn.
  # Processes take turns on a GPU, so more than a few would only wait for each other.
  foreach(share RANGE 5)
    set(filters)
    list(LENGTH test_sources count)
    math(EXPR last "${count} - 1")
    foreach(index RANGE ${share} ${last} 6)
      list(GET test_sources ${index} source)
      cmake_path(GET source STEM name)
      list(APPEND filters "[#${name}]~[fills-device]")
    endforeach()
    list(JOIN filters "," filters)
    add_gpu_test(gpu_${share} gpuimg_tests --gpu --filenames-as-tags "${filters}")
    set_tests_properties(gpu_${share} PROPERTIES COST 200)
  endforeach()
  add_filling_test(full_device gpuimg_tests --gpu "[fills-device]")
else()
  gpuimg_add_executable(gpuimg_tests CXX ${test_sources})
  list(TRANSFORM CUDAToolkit_INCLUDE_DIRS APPEND /cccl OUTPUT_VARIABLE cccl_folders) # Its place since CUDA 13.
  target_include_directories(gpuimg_tests SYSTEM PRIVATE ${cccl_folders})
  skip_test(gpu "GPUIMG_GPU_TESTS is off, as in a quick build without a GPU")
endif()
target_link_libraries(gpuimg_tests PRIVATE gpuimg_emulated_support)
target_compile_definitions(gpuimg_tests PRIVATE $<$<BOOL:${GPUIMG_ALL_CHAINS}>:GPUIMG_ALL_CHAINS>)
foreach(source IN LISTS test_sources)
  cmake_path(GET source STEM name)
  if(NOT name MATCHES "^(texture|intrinsics)_test$") # They have only GPU tests.
    add_test(NAME ${name} COMMAND gpuimg_tests --filenames-as-tags "[#${name}]~[gpu]")
  endif()
endforeach()

set_tests_properties(resize_wide_test resize_cubic_test copy_test PROPERTIES COST 100) # The longest start first.

add_executable(gpuimg_host_tests host_loops_test.cpp bench_comparison_test.cpp device_guard_test.cpp
                                 scratch_growth_test.cpp)
target_link_libraries(gpuimg_host_tests PRIVATE gpuimg_test_support)
add_test(NAME host_loops COMMAND gpuimg_host_tests)
add_dependencies(gpuimg_test_programs gpuimg_tests gpuimg_host_tests)

find_path(STB_INCLUDE_DIR stb_truetype.h PATH_SUFFIXES stb)
find_file(GPUIMG_TEST_FONT DejaVuSans.ttf PATHS /usr/share/fonts PATH_SUFFIXES truetype/dejavu dejavu dejavu-sans-fonts TTF)
if(STB_INCLUDE_DIR AND GPUIMG_TEST_FONT)
  target_sources(gpuimg_host_tests PRIVATE truetype_test.cpp)
  target_include_directories(gpuimg_host_tests SYSTEM PRIVATE "${STB_INCLUDE_DIR}")
  target_compile_definitions(gpuimg_host_tests PRIVATE "GPUIMG_TEST_FONT=\"${GPUIMG_TEST_FONT}\"")
else()
  skip_test(truetype "stb_truetype or the font DejaVu Sans is not installed")
endif()

# One program, built with and without -ffast-math, must print the same.
foreach(kind plain fast)
  add_executable(gpuimg_${kind}_math fast_math.cpp)
  target_link_libraries(gpuimg_${kind}_math PRIVATE gpuimg::gpuimg)
  add_dependencies(gpuimg_test_programs gpuimg_${kind}_math)
endforeach()
target_compile_options(gpuimg_fast_math PRIVATE -O2 -ffast-math)
add_test(NAME fast_math COMMAND sh -c "\"$0\" > plain.txt && \"$1\" | diff plain.txt -" $<TARGET_FILE:gpuimg_plain_math>
                                $<TARGET_FILE:gpuimg_fast_math>)

add_executable(gpuimg_no_pools_tests no_pools_test.cu)
target_link_libraries(gpuimg_no_pools_tests PRIVATE gpuimg_test_support)
target_link_options(gpuimg_no_pools_tests PRIVATE LINKER:--wrap=cudaDeviceGetAttribute,--wrap=cudaMallocAsync)
add_gpu_test(no_pools_gpu gpuimg_no_pools_tests --gpu "[gpu]")
add_dependencies(gpuimg_test_programs gpuimg_no_pools_tests)

find_path(OPENCV_INCLUDE_DIR opencv2/imgproc.hpp PATH_SUFFIXES opencv5 opencv4)
find_library(OPENCV_CORE opencv_core)
find_library(OPENCV_IMGPROC opencv_imgproc)
find_path(DLPACK_INCLUDE_DIR dlpack/dlpack.h)
if(OPENCV_INCLUDE_DIR AND OPENCV_CORE AND OPENCV_IMGPROC AND DLPACK_INCLUDE_DIR)
  add_executable(gpuimg_opencv_tests opencv_test.cpp opencv_analysis_test.cpp libraries_test.cu)
  target_include_directories(gpuimg_opencv_tests SYSTEM PRIVATE "${DLPACK_INCLUDE_DIR}" "${OPENCV_INCLUDE_DIR}")
  target_link_libraries(gpuimg_opencv_tests PRIVATE gpuimg_test_support "${OPENCV_IMGPROC}" "${OPENCV_CORE}")
  add_test(NAME opencv_and_dlpack COMMAND gpuimg_opencv_tests)
  set_tests_properties(opencv_and_dlpack PROPERTIES COST 100)
  add_gpu_test(opencv_and_dlpack_gpu gpuimg_opencv_tests --gpu "[gpu]")
  add_dependencies(gpuimg_test_programs gpuimg_opencv_tests)
else()
  skip_test(opencv_and_dlpack "OpenCV or DLPack is not installed")
endif()

find_package(Python3 QUIET COMPONENTS Interpreter)
execute_process(COMMAND "${Python3_EXECUTABLE}" -c "import numpy" RESULT_VARIABLE no_numpy ERROR_QUIET)
if(GPUIMG_BUILD_C AND BUILD_SHARED_LIBS AND NOT no_numpy)
  set(c_api_test "${Python3_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/c_api_test.py" "$<TARGET_FILE:gpuimg_c>")
  add_test(NAME c_api COMMAND ${c_api_test})
  add_gpu_test(c_api_gpu ${c_api_test} --gpu)
  add_filling_test(c_api_full_device ${c_api_test} --gpu --fill-device)
  add_dependencies(gpuimg_test_programs gpuimg_c)
else()
  skip_test(c_api "it needs gpuimg::c as a shared library, and Python with NumPy")
endif()

file(GLOB vector_sources CONFIGURE_DEPENDS vectors/*.cu)
gpuimg_add_executable(gpuimg_vectors CUDA ${vector_sources})
target_link_libraries(gpuimg_vectors PRIVATE gpuimg::gpuimg)
if(GPUIMG_VECTORS)
  add_test(NAME vectors COMMAND gpuimg_vectors "${GPUIMG_VECTORS}")
  add_gpu_test(vectors_gpu gpuimg_vectors "${GPUIMG_VECTORS}" --device)
  add_dependencies(gpuimg_test_programs gpuimg_vectors)
else()
  skip_test(vectors "GPUIMG_VECTORS does not name their folder")
endif()

set(nvcc "${CMAKE_CUDA_COMPILER}")
if(CMAKE_CUDA_HOST_COMPILER)
  list(APPEND nvcc -ccbin "${CMAKE_CUDA_HOST_COMPILER}")
endif()

add_test(NAME beside_macros COMMAND ${nvcc} -std=c++20 -x cu -arch=sm_75 -ptx "-I${PROJECT_SOURCE_DIR}/include"
                                    "${CMAKE_CURRENT_SOURCE_DIR}/beside_macros.cpp")

function(must_not_compile mistake message)
  set(compiler ${nvcc} -ptx -o "${mistake}.ptx")
  if(mistake STREQUAL WITHOUT_NVCC)
    list(TRANSFORM CUDAToolkit_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE cuda_headers)
    set(compiler "${CMAKE_CXX_COMPILER}" ${cuda_headers} -fsyntax-only -x c++)
  elseif(mistake STREQUAL OLD_GPU) # CUDA 12 defaults to sm_52, which CUDA 13 cannot compile for.
    set(compiler "${CMAKE_CXX_COMPILER}" -D__CUDA_ARCH__=520 -Wfatal-errors -fsyntax-only -x c++)
  endif()
  string(TOLOWER "refuses_${mistake}" name)
  add_test(NAME ${name} COMMAND ${compiler} -std=c++20 -D${mistake} "-I${PROJECT_SOURCE_DIR}/include"
                                "${CMAKE_CURRENT_SOURCE_DIR}/must_not_compile.cu")
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "error[^\n]*${message}")
  if(NOT mistake STREQUAL HOST_STRUCT) # The library's own messages come alone. That one is nvcc's.
    set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "[0-9] errors detected")
  endif()
endfunction()

must_not_compile(MIXED_SPACES "mixes host and device memory")
must_not_compile(CONST_DESTINATION "pixels that are not const")
must_not_compile(MISSING_TRAITS "does not satisfy gpuimg::pixel")
must_not_compile(WRONG_CHANNELS "Use convert to change channels")
must_not_compile(TEMPORARY_OWNER "keep it in a variable")
must_not_compile(HOST_FUNCTION "cannot call a plain lambda")
must_not_compile(HOST_STRUCT "__host__ function")
must_not_compile(BATCH_TO_IMAGE "the destination must be one")
must_not_compile(WITHOUT_NVCC "must be compiled by nvcc")
must_not_compile(OLD_GPU "Give nvcc -arch=sm_75 or later")
must_not_compile(GENERATED_ON_HOST "cannot call a plain lambda")
must_not_compile(TRANSFORM_SIGNATURE "transform's function must take")
must_not_compile(WINDOW_SIGNATURE "window's function must take")
must_not_compile(GENERATE_SIGNATURE "must take .int x, int y.")
must_not_compile(UNDECLARED_BATCH "using inputs = gpuimg::inputs")
must_not_compile(ALPHA_OF_BANDS "need pixels with alpha")
must_not_compile(NUMBER_AS_BORDER "a value needs border::constant")
must_not_compile(FILTER_AS_BORDER "a border is one of gpuimg::border")
must_not_compile(BLUR_BY_PLANES "copy_planes takes crop, resize")
must_not_compile(SURVEY_WITHOUT_WORKSPACE "need a workspace")
must_not_compile(GREY_OF_HSV "HSV and YCbCr have no grey")
must_not_compile(STREAM_FOR_WORKSPACE "needs scratch memory")
must_not_compile(STREAM_TOO_EARLY "must be the last argument")
must_not_compile(WARP_BY_AREA "To shrink smoothly")
must_not_compile(PAD_TO_LIST "a view_list has no one size")
must_not_compile(LETTERBOX_TO_CONST_LIST "pixels that are not const")
must_not_compile(REDUCED_ON_HOST "cannot call a plain lambda")
