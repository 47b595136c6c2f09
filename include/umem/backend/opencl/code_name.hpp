#pragma once

#include <umem/backend/opencl/api.hpp>

#include <string_view>

namespace umem::detail {

/// The codes that memory calls, queues, events and launches return.
constexpr std::string_view opencl_code_name(int code) {
#define UMEM_NAME(name)                                                                            \
    case name:                                                                                     \
        return #name
    switch (code) {
        UMEM_NAME(CL_DEVICE_NOT_AVAILABLE);
        UMEM_NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE);
        UMEM_NAME(CL_OUT_OF_RESOURCES);
        UMEM_NAME(CL_OUT_OF_HOST_MEMORY);
        UMEM_NAME(CL_MEM_COPY_OVERLAP);
        UMEM_NAME(CL_MAP_FAILURE);
        UMEM_NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        UMEM_NAME(CL_INVALID_VALUE);
        UMEM_NAME(CL_INVALID_DEVICE);
        UMEM_NAME(CL_INVALID_CONTEXT);
        UMEM_NAME(CL_INVALID_COMMAND_QUEUE);
        UMEM_NAME(CL_INVALID_MEM_OBJECT);
        UMEM_NAME(CL_INVALID_PROGRAM_EXECUTABLE);
        UMEM_NAME(CL_INVALID_KERNEL);
        UMEM_NAME(CL_INVALID_ARG_INDEX);
        UMEM_NAME(CL_INVALID_ARG_VALUE);
        UMEM_NAME(CL_INVALID_ARG_SIZE);
        UMEM_NAME(CL_INVALID_KERNEL_ARGS);
        UMEM_NAME(CL_INVALID_WORK_DIMENSION);
        UMEM_NAME(CL_INVALID_WORK_GROUP_SIZE);
        UMEM_NAME(CL_INVALID_WORK_ITEM_SIZE);
        UMEM_NAME(CL_INVALID_GLOBAL_OFFSET);
        UMEM_NAME(CL_INVALID_EVENT_WAIT_LIST);
        UMEM_NAME(CL_INVALID_EVENT);
        UMEM_NAME(CL_INVALID_OPERATION);
        UMEM_NAME(CL_INVALID_GLOBAL_WORK_SIZE);
    default:
        return "code";
    }
#undef UMEM_NAME
}

} // namespace umem::detail
