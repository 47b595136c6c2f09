#pragma once

#include <umem/backend/opencl/code_name.hpp>
#include <umem/capabilities.hpp>
#include <umem/detail/errors.hpp>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

namespace umem::detail {

inline result<void> opencl_checked(const char* call, cl_int code) {
    if (code == CL_SUCCESS) {
        return {};
    }
    return driver_error(errc::driver_failure, call, opencl_code_name(code), code);
}

/// Reads one `clGet*Info` value.
template <class T, class Handle>
cl_int opencl_info(auto get, Handle handle, cl_uint name, T& value) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): some values are handles
    return get(handle, name, sizeof(T), static_cast<void*>(&value), nullptr);
}

/// Reads a `clGet*Info` array.
template <class T, class Handle>
cl_int opencl_info(auto get, Handle handle, cl_uint name, std::vector<T>& values) {
    std::size_t bytes = 0;
    if (const cl_int code = get(handle, name, 0, nullptr, &bytes); code != CL_SUCCESS) {
        return code;
    }
    values.resize(bytes / sizeof(T)); // NOLINT(bugprone-sizeof-expression): as above
    return get(handle, name, bytes, static_cast<void*>(values.data()), nullptr);
}

inline result<capabilities> opencl_capabilities(cl_context context, cl_device_id device) {
    const auto device_info = [](cl_device_id of, cl_device_info name, auto& value) {
        return opencl_checked("clGetDeviceInfo", opencl_info(clGetDeviceInfo, of, name, value));
    };
    const auto to_size = [](cl_ulong bytes) {
        return static_cast<std::size_t>(std::min<cl_ulong>(bytes, SIZE_MAX));
    };

    std::vector<cl_device_id> members;
    UMEM_TRY(opencl_checked("clGetContextInfo",
                            opencl_info(clGetContextInfo, context, CL_CONTEXT_DEVICES, members)));
    if (std::find(members.begin(), members.end(), device) == members.end()) {
        return fail(errc::invalid_argument, "the device is not in this context");
    }

    // clSVMAlloc obeys the smallest limit in the context.
    cl_ulong max_allocation = std::numeric_limits<cl_ulong>::max();
    for (cl_device_id member : members) {
        cl_ulong limit = 0;
        UMEM_TRY(device_info(member, CL_DEVICE_MAX_MEM_ALLOC_SIZE, limit));
        max_allocation = std::min(max_allocation, limit);
    }

    std::vector<char> name;
    cl_ulong total = 0;
    UMEM_TRY(device_info(device, CL_DEVICE_NAME, name));
    UMEM_TRY(device_info(device, CL_DEVICE_GLOBAL_MEM_SIZE, total));

    // OpenCL 1.2 does not know this query.
    cl_device_svm_capabilities svm = 0;
    if (result<void> asked = device_info(device, CL_DEVICE_SVM_CAPABILITIES, svm);
        !asked && asked.error().driver_code() != CL_INVALID_VALUE) {
        return asked.error();
    }
    const bool has_svm = (svm & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER) != 0;
    return capabilities{.name = {name.begin(), std::find(name.begin(), name.end(), '\0')},
                        .max_allocation_bytes = to_size(max_allocation),
                        .total_bytes = to_size(total),
                        .coarse_grain = has_svm,
                        .device_memory = has_svm};
}

/// Whether `queue` runs its commands in order. Fails unless it is on `context` and `device`.
inline result<bool> opencl_queue_order(cl_command_queue queue, cl_context context,
                                       cl_device_id device) {
    const auto queue_info = [queue](cl_command_queue_info name, auto& value) {
        return opencl_checked("clGetCommandQueueInfo",
                              opencl_info(clGetCommandQueueInfo, queue, name, value));
    };
    cl_context its_context = nullptr;
    cl_device_id its_device = nullptr;
    cl_command_queue_properties properties = 0;
    UMEM_TRY(queue_info(CL_QUEUE_CONTEXT, its_context));
    UMEM_TRY(queue_info(CL_QUEUE_DEVICE, its_device));
    UMEM_TRY(queue_info(CL_QUEUE_PROPERTIES, properties));
    if (its_context != context || its_device != device) {
        return fail(errc::invalid_argument, "the queue belongs to another ",
                    its_context != context ? "context" : "device");
    }
    return (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
}

} // namespace umem::detail
