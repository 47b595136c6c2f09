// OpenCL's headers, in a way that suits CL/opencl.hpp before or after them.
#pragma once

// CL/opencl.hpp asks for the deprecated calls that it makes, which is too late once CL/cl.h has
// been read. A program that has named no version so far may yet name any.
#if defined(CL_HPP_MINIMUM_OPENCL_VERSION)
#define UMEM_OLDEST_OPENCL CL_HPP_MINIMUM_OPENCL_VERSION
#elif defined(CL_HPP_TARGET_OPENCL_VERSION) || defined(CL_TARGET_OPENCL_VERSION)
#define UMEM_OLDEST_OPENCL 200
#else
#define UMEM_OLDEST_OPENCL 100
#endif

#if UMEM_OLDEST_OPENCL <= 100 && !defined(CL_USE_DEPRECATED_OPENCL_1_0_APIS)
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#endif
#if UMEM_OLDEST_OPENCL <= 110 && !defined(CL_USE_DEPRECATED_OPENCL_1_1_APIS)
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#endif
#if UMEM_OLDEST_OPENCL <= 120 && !defined(CL_USE_DEPRECATED_OPENCL_1_2_APIS)
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#endif
#if UMEM_OLDEST_OPENCL <= 200 && !defined(CL_USE_DEPRECATED_OPENCL_2_0_APIS)
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#endif
#if UMEM_OLDEST_OPENCL <= 210 && !defined(CL_USE_DEPRECATED_OPENCL_2_1_APIS)
#define CL_USE_DEPRECATED_OPENCL_2_1_APIS
#endif
#if UMEM_OLDEST_OPENCL <= 220 && !defined(CL_USE_DEPRECATED_OPENCL_2_2_APIS)
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#endif
#undef UMEM_OLDEST_OPENCL

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif

#include <CL/cl.h>
#include <CL/cl_ext.h>
