#include "shared.cuh"

int mean_elsewhere() { return mean(); }
