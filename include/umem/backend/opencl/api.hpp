#pragma once

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif

#include <CL/cl.h>
#include <CL/cl_ext.h>

#ifndef CL_VERSION_2_1
#error "umem needs CL_TARGET_OPENCL_VERSION to be 210 or higher"
#endif
