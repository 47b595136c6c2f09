// All of OpenCL that umem uses. A lower CL_TARGET_OPENCL_VERSION hides some of it, which the loader
// has all the same. That is declared here, in umem's namespace, so the program sees none of it.
#pragma once

#include <umem/backend/opencl/headers.hpp>

namespace umem {

#ifndef CL_VERSION_1_1
inline constexpr cl_int CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST = -14;
inline constexpr cl_device_info CL_DEVICE_HOST_UNIFIED_MEMORY = 0x1035;

extern "C" cl_event CL_API_CALL clCreateUserEvent(cl_context, cl_int*);
extern "C" cl_int CL_API_CALL clSetUserEventStatus(cl_event, cl_int);
extern "C" cl_int CL_API_CALL clEnqueueCopyBufferRect(cl_command_queue, cl_mem, cl_mem,
                                                      const size_t*, const size_t*, const size_t*,
                                                      size_t, size_t, size_t, size_t, cl_uint,
                                                      const cl_event*, cl_event*);
extern "C" cl_int CL_API_CALL clEnqueueReadBufferRect(cl_command_queue, cl_mem, cl_bool,
                                                      const size_t*, const size_t*, const size_t*,
                                                      size_t, size_t, size_t, size_t, void*,
                                                      cl_uint, const cl_event*, cl_event*);
extern "C" cl_int CL_API_CALL clEnqueueWriteBufferRect(cl_command_queue, cl_mem, cl_bool,
                                                       const size_t*, const size_t*, const size_t*,
                                                       size_t, size_t, size_t, size_t, const void*,
                                                       cl_uint, const cl_event*, cl_event*);
#endif

#ifndef CL_VERSION_1_2
using cl_mem_migration_flags = cl_bitfield;
inline constexpr cl_mem_migration_flags CL_MIGRATE_MEM_OBJECT_HOST = 1;

extern "C" cl_int CL_API_CALL clEnqueueBarrierWithWaitList(cl_command_queue, cl_uint,
                                                           const cl_event*, cl_event*);
extern "C" cl_int CL_API_CALL clEnqueueFillBuffer(cl_command_queue, cl_mem, const void*, size_t,
                                                  size_t, size_t, cl_uint, const cl_event*,
                                                  cl_event*);
extern "C" cl_int CL_API_CALL clEnqueueMarkerWithWaitList(cl_command_queue, cl_uint,
                                                          const cl_event*, cl_event*);
extern "C" cl_int CL_API_CALL clEnqueueMigrateMemINTEL(cl_command_queue, const void*, size_t,
                                                       cl_mem_migration_flags, cl_uint,
                                                       const cl_event*, cl_event*);
extern "C" void* CL_API_CALL clGetExtensionFunctionAddressForPlatform(cl_platform_id, const char*);
#endif

#ifndef CL_VERSION_2_0
using cl_device_svm_capabilities = cl_bitfield;
using cl_svm_mem_flags = cl_bitfield;
inline constexpr cl_device_info CL_DEVICE_SVM_CAPABILITIES = 0x1053;
inline constexpr cl_device_svm_capabilities CL_DEVICE_SVM_COARSE_GRAIN_BUFFER = 1U << 0U;
inline constexpr cl_device_svm_capabilities CL_DEVICE_SVM_FINE_GRAIN_BUFFER = 1U << 1U;
inline constexpr cl_device_svm_capabilities CL_DEVICE_SVM_FINE_GRAIN_SYSTEM = 1U << 2U;
inline constexpr cl_device_svm_capabilities CL_DEVICE_SVM_ATOMICS = 1U << 3U;
inline constexpr cl_svm_mem_flags CL_MEM_SVM_FINE_GRAIN_BUFFER = 1U << 10U;
inline constexpr cl_svm_mem_flags CL_MEM_SVM_ATOMICS = 1U << 11U;

extern "C" cl_command_queue CL_API_CALL clCreateCommandQueueWithProperties(cl_context, cl_device_id,
                                                                           const cl_ulong*,
                                                                           cl_int*);
extern "C" void* CL_API_CALL clSVMAlloc(cl_context, cl_svm_mem_flags, size_t, cl_uint);
extern "C" void CL_API_CALL clSVMFree(cl_context, void*);
extern "C" cl_int CL_API_CALL clEnqueueSVMMap(cl_command_queue, cl_bool, cl_map_flags, void*,
                                              size_t, cl_uint, const cl_event*, cl_event*);
extern "C" cl_int CL_API_CALL clEnqueueSVMUnmap(cl_command_queue, void*, cl_uint, const cl_event*,
                                                cl_event*);
extern "C" cl_int CL_API_CALL clEnqueueSVMMemcpy(cl_command_queue, cl_bool, void*, const void*,
                                                 size_t, cl_uint, const cl_event*, cl_event*);
extern "C" cl_int CL_API_CALL clEnqueueSVMMemFill(cl_command_queue, void*, const void*, size_t,
                                                  size_t, cl_uint, const cl_event*, cl_event*);
#endif

#ifndef CL_VERSION_2_1
extern "C" cl_int CL_API_CALL clEnqueueSVMMigrateMem(cl_command_queue, cl_uint, const void**,
                                                     const size_t*, cl_mem_migration_flags, cl_uint,
                                                     const cl_event*, cl_event*);
#endif

} // namespace umem
