// The context of the manual's HIP fragments.
#pragma once

#include <umem/hip.hpp>

namespace manual {

using backend = umem::hip;

extern hipStream_t stream;
extern hipGraph_t graph;
extern hipGraphExec_t exec;
extern const void* kernel;
extern dim3 blocks;
extern dim3 threads;

} // namespace manual

#include "context.hpp"
