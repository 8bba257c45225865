include(CMakeFindDependencyMacro)
find_dependency(CUDAToolkit 12.2)
include("${CMAKE_CURRENT_LIST_DIR}/gpuimg-targets.cmake")
