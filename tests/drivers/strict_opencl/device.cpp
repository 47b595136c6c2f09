// Shows PoCL's first device as a discrete GPU with coarse-grained SVM only, and hides all others.
#include "../common/twin_pages.hpp"
#include "command.hpp"
#include "hooks.hpp"
#include "query.hpp"

#include <algorithm>
#include <array>

namespace strict {
namespace {

bool selects_gpu(cl_device_type type) {
    return (type & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_DEFAULT)) != 0;
}

// Kernels must run in this process to see the device copy.
bool is_pocl(cl_platform_id platform) {
    std::array<char, 256> name{};
    driver().clGetPlatformInfo(platform, CL_PLATFORM_NAME, name.size(), name.data(), nullptr);
    return std::string_view{name.data()} == "Portable Computing Language";
}

/// Leaves out the extensions whose functions would bypass the layer.
std::vector<cl_name_version> extensions(cl_device_id device) {
    std::size_t size = 0;
    driver().clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS_WITH_VERSION, 0, nullptr, &size);
    std::vector<cl_name_version> all(size / sizeof(cl_name_version));
    driver().clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS_WITH_VERSION, size, all.data(), nullptr);
    std::erase_if(all, [](const cl_name_version& extension) {
        const std::string_view name{extension.name};
        return !name.starts_with("cl_khr_") || name.starts_with("cl_khr_command_buffer") ||
               name.starts_with("cl_khr_unified");
    });
    return all;
}

std::string extension_names(cl_device_id device) {
    std::string names;
    for (const cl_name_version& extension : extensions(device)) {
        names.append(names.empty() ? "" : " ").append(extension.name);
    }
    return names;
}

cl_int get_platform_info(cl_platform_id platform, cl_platform_info name, std::size_t size,
                         void* value, std::size_t* size_out) {
    if (name == CL_PLATFORM_VENDOR && layer().poses_as_nvidia) {
        return query{size, value, size_out}.answer_text("NVIDIA (simulated on PoCL)");
    }
    return driver().clGetPlatformInfo(platform, name, size, value, size_out);
}

cl_int get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint capacity,
                      cl_device_id* devices, cl_uint* count) {
    if (!selects_gpu(type) || !is_pocl(platform)) {
        return CL_DEVICE_NOT_FOUND;
    }
    const cl_int status = driver().clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU,
                                                  std::min(capacity, 1U), devices, count);
    if (status == CL_SUCCESS && count != nullptr) {
        *count = 1;
    }
    return status;
}

cl_int get_device_info(cl_device_id device, cl_device_info name, std::size_t size, void* value,
                       std::size_t* size_out) {
    if (device == nullptr) {
        return CL_INVALID_DEVICE;
    }
    const query asked{size, value, size_out};
    const device_settings& settings = state().settings;
    switch (name) {
    case CL_DEVICE_NAME:
        return asked.answer_text("strict coarse-grained GPU (simulated on PoCL)");
    case CL_DEVICE_VERSION:
        return asked.answer_text("OpenCL " + std::to_string(layer().version / 10) + '.' +
                                 std::to_string(layer().version % 10) + " strict");
    case CL_DEVICE_PROFILE:
        return asked.answer_text(layer().embedded ? "EMBEDDED_PROFILE" : "FULL_PROFILE");
    case CL_DEVICE_TYPE:
        return asked.answer<cl_device_type>(CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
        return asked.answer<cl_bool>(CL_FALSE);
    case CL_DEVICE_SVM_CAPABILITIES:
        return asked.answer<cl_device_svm_capabilities>(
            layer().svm_hidden ? 0 : CL_DEVICE_SVM_COARSE_GRAIN_BUFFER);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
        return asked.answer<cl_ulong>(settings.max_alloc_size);
    case CL_DEVICE_GLOBAL_MEM_SIZE:
        return asked.answer<cl_ulong>(twin_pages::arena_size);
    case CL_DEVICE_EXTENSIONS:
        return asked.answer_text(extension_names(device));
    case CL_DEVICE_EXTENSIONS_WITH_VERSION: {
        const auto shown = extensions(device);
        return asked.answer_bytes(shown.data(), shown.size() * sizeof(cl_name_version));
    }
    default:
        return driver().clGetDeviceInfo(device, name, size, value, size_out);
    }
}

using context_callback = void(CL_CALLBACK*)(const char*, const void*, std::size_t, void*);

cl_context create_context(const cl_context_properties* properties, cl_uint count,
                          const cl_device_id* devices, context_callback notify, void* data,
                          cl_int* error) {
    forbid_in_callback("clCreateContext");
    return driver().clCreateContext(properties, count, devices, notify, data, error);
}

cl_context create_context_from_type(const cl_context_properties* properties, cl_device_type type,
                                    context_callback notify, void* data, cl_int* error) {
    forbid_in_callback("clCreateContextFromType");
    if (!selects_gpu(type)) {
        set_error(error, CL_DEVICE_NOT_FOUND);
        return nullptr;
    }
    return driver().clCreateContextFromType(properties, CL_DEVICE_TYPE_CPU, notify, data, error);
}

} // namespace

void hook_device(cl_icd_dispatch& table) {
    STRICT_HOOK(clGetPlatformInfo, get_platform_info, fallible);
    STRICT_HOOK(clGetDeviceIDs, get_device_ids, fallible);
    STRICT_HOOK(clGetDeviceInfo, get_device_info, fallible);
    STRICT_HOOK(clRetainDevice, pass_through, infallible);
    STRICT_HOOK(clReleaseDevice, pass_through, infallible);
    STRICT_HOOK(clCreateContext, create_context, fallible);
    STRICT_HOOK(clCreateContextFromType, create_context_from_type, fallible);
    STRICT_HOOK(clGetContextInfo, pass_through, fallible);
    STRICT_HOOK(clRetainContext, pass_through, infallible);
    STRICT_HOOK(clReleaseContext, pass_through, infallible);
    STRICT_HOOK(clGetExtensionFunctionAddressForPlatform, pass_through, infallible);
}

} // namespace strict
