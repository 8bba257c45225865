FetchContent_Declare(Catch2 GIT_REPOSITORY https://github.com/catchorg/Catch2.git GIT_TAG v2.13.10 GIT_SHALLOW ON
                     SYSTEM FIND_PACKAGE_ARGS)
FetchContent_MakeAvailable(Catch2)

file(GLOB test_sources CONFIGURE_DEPENDS */*_test.cu)
add_executable(gpuimg_tests support/main.cpp support/testing.cpp ${test_sources})
target_include_directories(gpuimg_tests PRIVATE .)
target_link_libraries(gpuimg_tests PRIVATE gpuimg::gpuimg Catch2::Catch2)
add_test(NAME host COMMAND gpuimg_tests)

if(GPUIMG_SANITIZE)
  set_source_files_properties(${test_sources} PROPERTIES LANGUAGE CXX)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  target_compile_options(gpuimg_tests PRIVATE ${sanitizers} -O0 -g1)
  target_link_options(gpuimg_tests PRIVATE ${sanitizers})
  return()
endif()

add_test(NAME gpu COMMAND gpuimg_tests --gpu)
set_tests_properties(gpu PROPERTIES SKIP_RETURN_CODE 77)

file(GLOB vector_sources CONFIGURE_DEPENDS vectors/*.cu)
add_executable(gpuimg_vectors ${vector_sources})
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
  # One error, and no more.
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "error[^\n]*${message}"
                                          FAIL_REGULAR_EXPRESSION "[0-9] errors detected")
endfunction()

must_not_compile(MIXED_SPACES "mixes host and device memory")
must_not_compile(CONST_DESTINATION "pixels that are not const")
must_not_compile(MISSING_TRAITS "does not satisfy gpuimg::pixel")
must_not_compile(WRONG_CHANNELS "Use convert to change channels")
must_not_compile(TEMPORARY_OWNER "keep it in a variable")
must_not_compile(HOST_FUNCTION "__host__ function")
must_not_compile(WITHOUT_NVCC "must be compiled by nvcc")
