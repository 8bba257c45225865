#include <gpuimg/memory/view.cuh>

static_assert(__cplusplus >= 202002L, "linking gpuimg asks for C++20");
