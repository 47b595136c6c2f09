#pragma once

#include <umem/backend/opencl/inspect.hpp>

#include <array>

namespace umem::detail {

/// The functions of `cl_intel_unified_shared_memory`, which each platform has its own of.
struct opencl_usm_calls {
    /// Looks them up if `offered` has any USM, and withdraws the offer if one is missing.
    result<void> load(cl_device_id device, capabilities& offered) {
        constexpr std::array kinds{memory_kind::usm_host, memory_kind::usm_device,
                                   memory_kind::usm_shared};
        if (std::none_of(kinds.begin(), kinds.end(),
                         [&](memory_kind kind) { return offered[kind].available; })) {
            return {};
        }
        cl_platform_id platform = nullptr;
        UMEM_TRY(opencl_device_info(device, CL_DEVICE_PLATFORM, platform));
        const auto find = [platform]<class Function>(Function& function, const char* name) {
            function = reinterpret_cast<Function>(
                clGetExtensionFunctionAddressForPlatform(platform, name));
            return function != nullptr;
        };
        const bool complete =
            find(allocate_host, "clHostMemAllocINTEL") &&
            find(allocate_device, "clDeviceMemAllocINTEL") &&
            find(allocate_shared, "clSharedMemAllocINTEL") && find(free, "clMemFreeINTEL") &&
            find(copy, "clEnqueueMemcpyINTEL") && find(fill, "clEnqueueMemFillINTEL") &&
            find(migrate, "clEnqueueMigrateMemINTEL") && find(advise, "clEnqueueMemAdviseINTEL");
        if (!complete) {
            *this = {};
            for (const memory_kind kind : kinds) {
                offered[kind] = {};
            }
        }
        return {};
    }

    decltype(&clHostMemAllocINTEL) allocate_host = nullptr;
    decltype(&clDeviceMemAllocINTEL) allocate_device = nullptr;
    decltype(&clSharedMemAllocINTEL) allocate_shared = nullptr;
    decltype(&clMemFreeINTEL) free = nullptr;
    decltype(&clEnqueueMemcpyINTEL) copy = nullptr;
    decltype(&clEnqueueMemFillINTEL) fill = nullptr;
    decltype(&clEnqueueMigrateMemINTEL) migrate = nullptr;
    decltype(&clEnqueueMemAdviseINTEL) advise = nullptr;
};

} // namespace umem::detail
