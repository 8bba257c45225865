find_package(Catch2 QUIET)
if(NOT Catch2_FOUND)
  FetchContent_Declare(Catch2 GIT_REPOSITORY https://github.com/catchorg/Catch2.git GIT_TAG v2.13.10 GIT_SHALLOW ON SYSTEM)
  FetchContent_MakeAvailable(Catch2)
endif()

# This is the host compiler's level only. The tests are small work, and compile sooner.
if(NOT GPUIMG_SANITIZE)
  set(CMAKE_CUDA_FLAGS_RELEASE -O1)
endif()

add_library(gpuimg_test_support OBJECT support/main.cpp support/testing.cpp support/resize_reference.cpp
                                       support/warp_reference.cpp)
target_include_directories(gpuimg_test_support PUBLIC .)
target_link_libraries(gpuimg_test_support PUBLIC gpuimg::gpuimg Catch2::Catch2)

set(sanitizers -fsanitize=address -fsanitize=undefined -fsanitize=float-cast-overflow -fno-sanitize-recover=all)
if(GPUIMG_FUZZ)
  target_compile_options(gpuimg_c PUBLIC ${sanitizers} -fsanitize=fuzzer-no-link)
  add_executable(gpuimg_fuzz fuzz.cpp)
  target_link_libraries(gpuimg_fuzz PRIVATE gpuimg::c gpuimg::gpuimg)
  target_link_options(gpuimg_fuzz PRIVATE ${sanitizers} -fsanitize=fuzzer)
endif()
if(GPUIMG_SANITIZE)
  target_compile_options(gpuimg_test_support PUBLIC ${sanitizers})
  target_link_options(gpuimg_test_support PUBLIC ${sanitizers})
  # The references take much of the time.
  set_source_files_properties(support/testing.cpp support/resize_reference.cpp support/warp_reference.cpp
                              PROPERTIES COMPILE_OPTIONS -O2)
endif()

if(Catch2_VERSION VERSION_GREATER_EQUAL 3)
  target_compile_definitions(gpuimg_test_support PUBLIC GPUIMG_CATCH2_V3)
endif()

file(GLOB test_sources CONFIGURE_DEPENDS */*_test.cu)
gpuimg_add_executable(gpuimg_tests ${test_sources})
target_link_libraries(gpuimg_tests PRIVATE gpuimg_test_support)
target_compile_definitions(gpuimg_tests PRIVATE GPUIMG_DETAIL_TESTING)
target_compile_options(gpuimg_tests PRIVATE --extended-lambda --default-stream=per-thread
                                            -Xcompiler=-Wno-deprecated-copy) # nvcc's wrappers warn.
foreach(source IN LISTS test_sources)
  cmake_path(GET source STEM name)
  if(NOT name MATCHES "^(texture|intrinsics)_test$") # They have only GPU tests.
    add_test(NAME ${name} COMMAND gpuimg_tests --filenames-as-tags "[#${name}]~[gpu]")
  endif()
endforeach()

add_executable(gpuimg_host_tests host_loops_test.cpp)
target_link_libraries(gpuimg_host_tests PRIVATE gpuimg_test_support)
add_test(NAME host_loops COMMAND gpuimg_host_tests)

add_test(NAME gpu COMMAND gpuimg_tests --gpu)
set_tests_properties(gpu PROPERTIES SKIP_RETURN_CODE 77)

set_tests_properties(resize_wide_test resize_cubic_test copy_test PROPERTIES COST 100) # The longest start first.

function(skip_test name reason)
  add_test(NAME ${name} COMMAND "${CMAKE_COMMAND}" -E echo "skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
endfunction()

find_path(OPENCV_INCLUDE_DIR opencv2/imgproc.hpp PATH_SUFFIXES opencv4)
find_library(OPENCV_CORE opencv_core)
find_library(OPENCV_IMGPROC opencv_imgproc)
find_path(DLPACK_INCLUDE_DIR dlpack/dlpack.h)
if(OPENCV_INCLUDE_DIR AND OPENCV_CORE AND OPENCV_IMGPROC AND DLPACK_INCLUDE_DIR)
  add_executable(gpuimg_opencv_tests opencv_test.cpp libraries_test.cu)
  target_include_directories(gpuimg_opencv_tests SYSTEM PRIVATE "${OPENCV_INCLUDE_DIR}" "${DLPACK_INCLUDE_DIR}")
  target_link_libraries(gpuimg_opencv_tests PRIVATE gpuimg_test_support "${OPENCV_IMGPROC}" "${OPENCV_CORE}")
  add_test(NAME opencv_and_dlpack COMMAND gpuimg_opencv_tests)
  add_test(NAME opencv_and_dlpack_gpu COMMAND gpuimg_opencv_tests --gpu "[gpu]")
  set_tests_properties(opencv_and_dlpack_gpu PROPERTIES SKIP_RETURN_CODE 77)
else()
  skip_test(opencv_and_dlpack "OpenCV or DLPack is not installed")
endif()

find_package(Python3 QUIET COMPONENTS Interpreter)
execute_process(COMMAND "${Python3_EXECUTABLE}" -c "import numpy" RESULT_VARIABLE no_numpy ERROR_QUIET)
if(GPUIMG_BUILD_C AND BUILD_SHARED_LIBS AND NOT no_numpy)
  set(c_api_test "${Python3_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/c_api_test.py" "$<TARGET_FILE:gpuimg_c>")
  add_test(NAME c_api COMMAND ${c_api_test})
  add_test(NAME c_api_gpu COMMAND ${c_api_test} --gpu)
  set_tests_properties(c_api_gpu PROPERTIES SKIP_RETURN_CODE 77)
else()
  skip_test(c_api "it needs gpuimg::c as a shared library, and Python with NumPy")
endif()

file(GLOB vector_sources CONFIGURE_DEPENDS vectors/*.cu)
gpuimg_add_executable(gpuimg_vectors ${vector_sources})
target_link_libraries(gpuimg_vectors PRIVATE gpuimg::gpuimg)

function(must_not_compile mistake message)
  set(compiler "${CMAKE_CUDA_COMPILER}" -ccbin "${CMAKE_CXX_COMPILER}" -ptx -o "${mistake}.ptx")
  if(mistake STREQUAL WITHOUT_NVCC)
    list(TRANSFORM CUDAToolkit_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE cuda_headers)
    set(compiler "${CMAKE_CXX_COMPILER}" ${cuda_headers} -fsyntax-only -x c++)
  endif()
  string(TOLOWER "refuses_${mistake}" name)
  add_test(NAME ${name} COMMAND ${compiler} -std=c++20 -D${mistake} "-I${PROJECT_SOURCE_DIR}/include"
                                "${CMAKE_CURRENT_SOURCE_DIR}/must_not_compile.cu")
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "error[^\n]*${message}")
  if(NOT mistake STREQUAL HOST_FUNCTION) # The library's own messages come alone. That one is nvcc's.
    set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "[0-9] errors detected")
  endif()
endfunction()

must_not_compile(MIXED_SPACES "mixes host and device memory")
must_not_compile(CONST_DESTINATION "pixels that are not const")
must_not_compile(MISSING_TRAITS "does not satisfy gpuimg::pixel")
must_not_compile(WRONG_CHANNELS "Use convert to change channels")
must_not_compile(TEMPORARY_OWNER "keep it in a variable")
must_not_compile(HOST_FUNCTION "__host__ function")
must_not_compile(BATCH_TO_IMAGE "the destination must be one")
must_not_compile(WITHOUT_NVCC "must be compiled by nvcc")
