// Stands in for npp.cpp where NPP is not installed.
#include "workload.cuh"

bench::call bench::npp_call(const workload&) { return {}; }
