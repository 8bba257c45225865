# Makes whatever links `target` compile as C++20. The way depends on the CMake that builds that program, so it is not
# exported, and an installed package calls this again.
function(gpuimg_ask_for_cpp20 target)
  # CMake 4 refuses a feature of a language that is enabled only in other folders. There its compiler has no ID.
  target_compile_features(${target} INTERFACE "$<BUILD_INTERFACE:$<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_20>>")
  if(CMAKE_VERSION VERSION_LESS 3.25.2) # The first to know that nvcc has C++20.
    target_compile_options(${target} INTERFACE "$<BUILD_INTERFACE:$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-std=c++20>>")
  else()
    target_compile_features(${target} INTERFACE "$<BUILD_INTERFACE:$<$<BOOL:$<CUDA_COMPILER_ID>>:cuda_std_20>>")
  endif()
endfunction()
