# gpuimg::c. It is shared or static as BUILD_SHARED_LIBS says.
# Each operation has a file, so that they compile side by side. The slowest come first.
add_library(gpuimg_c c_resize.cu c_convert.cu c_rotate.cu c_over.cu c_blend.cu c_crop.cu c_call.cu)
add_library(gpuimg::c ALIAS gpuimg_c)
target_include_directories(gpuimg_c PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_link_libraries(gpuimg_c PRIVATE "$<BUILD_INTERFACE:gpuimg>")
set_target_properties(gpuimg_c PROPERTIES EXPORT_NAME c VERSION ${PROJECT_VERSION} SOVERSION 0 POSITION_INDEPENDENT_CODE ON
                                          CUDA_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
                                          DEFINE_SYMBOL GPUIMG_BUILDING_DLL)
if(NOT BUILD_SHARED_LIBS) # A program in C links with the C compiler, which adds neither.
  target_link_libraries(gpuimg_c INTERFACE CUDA::cudart_static "$<$<PLATFORM_ID:Linux>:stdc++;m>")
endif()

