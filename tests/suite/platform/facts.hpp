// Where the drivers differ in ways that a shared case must expect.
#pragma once

#include "backend.hpp"

namespace suite::facts {

#if defined(UMEM_SUITE_OPENCL)

inline constexpr bool counts_references = true;
inline constexpr bool pins_registered_ranges = false;

/// The extension names no advice. Intel's CPU runtime takes this value, and refuses 0.
inline constexpr backend::advice_type some_advice = 0x4208;

inline constexpr status passing_failure = CL_OUT_OF_HOST_MEMORY;
inline constexpr status bad_kernel = CL_INVALID_KERNEL;
inline constexpr status device_lost = CL_OUT_OF_RESOURCES;
inline constexpr status device_full = CL_MEM_OBJECT_ALLOCATION_FAILURE;

/// The driver call behind each of umem's steps.
inline constexpr const char* allocate_call = "clSVMAlloc";
inline constexpr const char* allocate_staging_call = "clCreateBuffer";
inline constexpr const char* map_call = "clEnqueueSVMMap";
inline constexpr const char* mark_call = "clEnqueueMarkerWithWaitList";
inline constexpr const char* wait_call = "clWaitForEvents";

#elif defined(UMEM_SUITE_LEVEL_ZERO)

inline constexpr bool counts_references = false;
inline constexpr bool pins_registered_ranges = false;

inline constexpr backend::advice_type some_advice = ZE_MEMORY_ADVICE_SET_PREFERRED_LOCATION;

inline constexpr status passing_failure = ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
inline constexpr status bad_kernel = ZE_RESULT_ERROR_INVALID_KERNEL_NAME;
inline constexpr status device_lost = ZE_RESULT_ERROR_DEVICE_LOST;
inline constexpr status device_full = ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;

inline constexpr const char* allocate_call = "zeMemAllocDevice";
inline constexpr const char* allocate_staging_call = "zeMemAllocHost";
inline constexpr const char* map_call = "zeCommandListAppendBarrier";
inline constexpr const char* mark_call = "zeCommandListAppendBarrier";
inline constexpr const char* wait_call = "zeEventHostSynchronize";

#else

inline constexpr bool counts_references = false;
inline constexpr bool pins_registered_ranges = true;

inline constexpr backend::advice_type some_advice = hipMemAdviseSetPreferredLocation;

inline constexpr status passing_failure = hipErrorOutOfMemory;
inline constexpr status bad_kernel = hipErrorInvalidDeviceFunction;
inline constexpr status device_lost = hipErrorLaunchFailure;
inline constexpr status device_full = hipErrorOutOfMemory;

inline constexpr const char* allocate_call = "hipMalloc";
inline constexpr const char* allocate_staging_call = "hipHostMalloc";
inline constexpr const char* map_call = "hipMemPrefetchAsync";
inline constexpr const char* mark_call = "hipEventRecord";
inline constexpr const char* wait_call = "hipEventQuery"; // On AMD, umem polls.

#endif

} // namespace suite::facts
