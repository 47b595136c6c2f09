// Where the drivers differ in ways that a shared case must expect.
#pragma once

#include "backend.hpp"

namespace suite::facts {

enum class driver : std::uint8_t { opencl, level_zero, hip };

#if defined(UMEM_SUITE_OPENCL)

inline constexpr driver under_test = driver::opencl;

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

inline constexpr driver under_test = driver::level_zero;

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

inline constexpr driver under_test = driver::hip;

inline constexpr backend::advice_type some_advice = hipMemAdviseSetPreferredLocation;

inline constexpr status passing_failure = hipErrorOutOfMemory;
inline constexpr status bad_kernel = hipErrorInvalidDeviceFunction;
inline constexpr status device_lost = hipErrorLaunchFailure;
inline constexpr status device_full = hipErrorOutOfMemory;

inline constexpr const char* allocate_call = "hipMalloc";
inline constexpr const char* allocate_staging_call = "hipHostMalloc";
inline constexpr const char* map_call = "hipEventRecord";
inline constexpr const char* mark_call = "hipEventRecord";
inline constexpr const char* wait_call = "hipEventQuery"; // On AMD, umem polls.

#endif

inline constexpr bool counts_references = under_test == driver::opencl;

/// Elsewhere memory changes hands by prefetches and events, and the driver counts no bytes.
inline constexpr bool has_map_calls = under_test == driver::opencl;

/// Level Zero may relax its limit, and HIP reports none but the size of the device.
inline constexpr bool reports_allocation_limit = under_test == driver::opencl;

/// Elsewhere work that fails loses the device.
inline constexpr bool survives_failed_work = under_test == driver::opencl;

/// umem pools its events. It queries them in passing, and can do without an answer.
inline constexpr bool pools_events = under_test != driver::opencl;

/// Before API 1.9, Level Zero does not tell.
inline constexpr bool tells_device_of_queue = under_test != driver::level_zero;

/// Level Zero's loader and AMD's runtime free their own state at exit, and a call then crashes.
inline constexpr bool takes_calls_at_exit = under_test == driver::opencl;

/// AMD's prefetch blocks, so there a wait maps only once its work has ended.
inline constexpr bool maps_behind_work = under_test != driver::hip;

inline constexpr bool pins_registered_ranges = under_test == driver::hip;

/// So umem frees only in a trim, a shutdown or the device's finish.
inline constexpr bool frees_wait_for_device = under_test == driver::hip;

/// A copy blocks until its queue has drained, unless it is between device and pinned memory.
inline constexpr bool host_copies_block = under_test == driver::hip;

/// umem asks whether a queue is capturing before its own commands.
inline constexpr bool has_captures = under_test == driver::hip;

} // namespace suite::facts
