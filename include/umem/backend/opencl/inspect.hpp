#pragma once

#include <umem/backend/common_capabilities.hpp>
#include <umem/backend/opencl/code_name.hpp>

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace umem::detail {

inline result<void> opencl_checked(const char* call, cl_int code) {
    return checked(call, code, opencl_code_name);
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

inline result<void> opencl_device_info(cl_device_id device, cl_device_info name, auto& value) {
    return opencl_checked("clGetDeviceInfo", opencl_info(clGetDeviceInfo, device, name, value));
}

/// Leaves `value` as it is if the device's OpenCL version does not know the query.
inline result<void> opencl_optional_info(cl_device_id device, cl_device_info name, auto& value) {
    result<void> asked = opencl_device_info(device, name, value);
    return !asked && asked.error().driver_code() == CL_INVALID_VALUE ? result<void>{} : asked;
}

inline result<std::string> opencl_text(const char* call, auto get, auto handle, cl_uint name) {
    std::vector<char> text;
    UMEM_TRY(opencl_checked(call, opencl_info(get, handle, name, text)));
    return std::string(text.begin(), std::find(text.begin(), text.end(), '\0'));
}

inline result<std::string> opencl_device_text(cl_device_id device, cl_device_info name) {
    return opencl_text("clGetDeviceInfo", clGetDeviceInfo, device, name);
}

inline result<std::string> opencl_platform_text(cl_device_id device, cl_platform_info name) {
    cl_platform_id platform = nullptr;
    UMEM_TRY(opencl_device_info(device, CL_DEVICE_PLATFORM, platform));
    return opencl_text("clGetPlatformInfo", clGetPlatformInfo, platform, name);
}

inline result<bool> opencl_has_extension(cl_device_id device, const char* name) {
    const result<std::string> extensions = opencl_device_text(device, CL_DEVICE_EXTENSIONS);
    UMEM_TRY(extensions);
    return join(" ", std::string_view(extensions.value()), " ").find(join(" ", name, " ")) !=
           std::string::npos;
}

inline result<void> add_opencl_svm(cl_device_id device, capabilities& offered) {
    cl_device_svm_capabilities svm = 0;
    UMEM_TRY(opencl_optional_info(device, CL_DEVICE_SVM_CAPABILITIES, svm));
    const auto live = [svm](cl_device_svm_capabilities bit) {
        const bool has = (svm & bit) != 0;
        return kind_support{has, has, has && (svm & CL_DEVICE_SVM_ATOMICS) != 0};
    };
    const bool coarse = (svm & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER) != 0;
    offered[memory_kind::coarse_grain].available = coarse;
    offered[memory_kind::device].available = coarse;
    offered[memory_kind::fine_grain] = live(CL_DEVICE_SVM_FINE_GRAIN_BUFFER);
    offered[memory_kind::system] = live(CL_DEVICE_SVM_FINE_GRAIN_SYSTEM);
    return {};
}

/// A device allocation belongs to one device, so several devices get none.
inline result<void> add_opencl_usm(cl_device_id device, bool alone, capabilities& offered) {
    const result<bool> has_usm = opencl_has_extension(device, "cl_intel_unified_shared_memory");
    UMEM_TRY(has_usm);
    if (!has_usm.value()) {
        return {};
    }
    const auto add = [&](memory_kind kind, cl_device_info name) -> result<void> {
        cl_device_unified_shared_memory_capabilities_intel bits = 0;
        UMEM_TRY(opencl_device_info(device, name, bits));
        const bool host_side = !is_device_only(kind);
        if (!offered[kind].available) {
            offered[kind] = {
                (bits & CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL) != 0,
                host_side && (bits & CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL) != 0,
                host_side && (bits & CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL) != 0};
        }
        return {};
    };
    UMEM_TRY(add(memory_kind::usm_host, CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL));
    UMEM_TRY(add(memory_kind::system, CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL));
    if (!alone) {
        return add(memory_kind::usm_shared, CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL);
    }
    UMEM_TRY(add(memory_kind::usm_device, CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL));
    return add(memory_kind::usm_shared, CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL);
}

inline result<capabilities> opencl_capabilities(cl_device_id device, bool alone) {
    const result<std::string> name = opencl_device_text(device, CL_DEVICE_NAME);
    UMEM_TRY(name);
    cl_ulong total = 0;
    cl_bool unified = CL_FALSE;
    UMEM_TRY(opencl_device_info(device, CL_DEVICE_GLOBAL_MEM_SIZE, total));
    UMEM_TRY(opencl_optional_info(device, CL_DEVICE_HOST_UNIFIED_MEMORY, unified));
    capabilities offered{.name = name.value(),
                         .max_allocation_bytes = SIZE_MAX,
                         .total_bytes = clamped_size(total),
                         .integrated = unified != CL_FALSE};
    UMEM_TRY(add_opencl_svm(device, offered));
    UMEM_TRY(add_opencl_usm(device, alone, offered));
    return offered;
}

/// Whether `queue` runs its commands in order. Fails unless it is on `context` and one of
/// `devices`.
inline result<bool> opencl_queue_order(cl_command_queue queue, cl_context context,
                                       std::span<const cl_device_id> devices) {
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
    if (its_context != context ||
        std::find(devices.begin(), devices.end(), its_device) == devices.end()) {
        return fail(errc::invalid_argument, "the queue belongs to another ",
                    its_context != context ? "context" : "device");
    }
    return (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
}

} // namespace umem::detail
