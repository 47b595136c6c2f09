// What the suite does with a driver other than through umem. Each platform has the names of
// opencl.hpp, which documents them.
#pragma once

#if defined(UMEM_SUITE_OPENCL)
#include "opencl.hpp"
#elif defined(UMEM_SUITE_LEVEL_ZERO)
#include "level_zero.hpp"
#else
#include "hip.hpp"
#endif
