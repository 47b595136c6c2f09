// The context of the manual's OpenCL fragments.
#pragma once

#include <umem/opencl.hpp>

namespace manual {

using backend = umem::opencl;

extern cl_context context;
extern cl_device_id device_id;
extern cl_device_id other_device_id;
extern cl_command_queue command_queue;
extern cl_kernel kernel;

} // namespace manual

#include "context.hpp"
