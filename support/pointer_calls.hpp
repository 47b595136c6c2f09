#pragma once

#include "opencl_session.hpp"

#include <CL/cl_ext.h>

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <vector>

namespace support {

/// Hands pointers to kernels. Intel's USM has its own calls for that, so this asks the driver what
/// each pointer is. On a device without USM it adds no driver call.
class pointer_calls {
public:
    explicit pointer_calls(const opencl_session& session) : context_(session.context()) {
        const std::string extensions =
            info_text(clGetDeviceInfo, session.device(), cl_device_info{CL_DEVICE_EXTENSIONS});
        if (extensions.find("cl_intel_unified_shared_memory") != std::string::npos) {
            look_up(session, "clGetMemAllocInfoINTEL", allocation_info_);
            look_up(session, "clSetKernelArgMemPointerINTEL", set_usm_argument_);
        }
    }

    /// What to pass to `launch` for `value`.
    template <class Argument>
    [[nodiscard]] auto argument(const Argument& value) const {
        if constexpr (plain_pointer<Argument>) {
            return pointer_argument{value,
                                    is_usm(value) ? set_usm_argument_ : clSetKernelArgSVMPointer};
        } else {
            return value;
        }
    }

    /// `declare_pointers` for any mix of SVM and USM.
    cl_int declare(cl_kernel kernel, std::span<void* const> pointers) const {
        std::vector<void*> sorted(pointers.begin(), pointers.end());
        const auto first_svm = std::partition(sorted.begin(), sorted.end(),
                                              [this](void* pointer) { return is_usm(pointer); });
        const cl_int status = declare_pointers(kernel, {first_svm, sorted.end()});
        return status != CL_SUCCESS ? status : declare_usm(kernel, {sorted.begin(), first_svm});
    }

    [[nodiscard]] cl_unified_shared_memory_type_intel usm_type(const void* pointer) const {
        cl_unified_shared_memory_type_intel type = CL_MEM_TYPE_UNKNOWN_INTEL;
        if (allocation_info_ != nullptr) {
            allocation_info_(context_, pointer, CL_MEM_ALLOC_TYPE_INTEL, sizeof type, &type,
                             nullptr);
        }
        return type;
    }

private:
    template <class Function>
    static void look_up(const opencl_session& session, const char* name, Function& function) {
        function = reinterpret_cast<Function>(
            clGetExtensionFunctionAddressForPlatform(session.platform(), name));
    }

    /// The list should be enough, but Intel's CPU runtime refuses the launch without the flags.
    static cl_int declare_usm(cl_kernel kernel, std::span<void* const> pointers) {
        constexpr std::array<cl_kernel_exec_info, 3> flags{
            CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL,
            CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL,
            CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL};
        constexpr cl_bool yes = CL_TRUE;
        cl_int status = declare_pointers(kernel, pointers, CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL);
        for (const cl_kernel_exec_info flag : flags) {
            if (status == CL_SUCCESS && !pointers.empty()) {
                status = clSetKernelExecInfo(kernel, flag, sizeof yes, &yes);
            }
        }
        return status;
    }

    [[nodiscard]] bool is_usm(const void* pointer) const {
        const cl_unified_shared_memory_type_intel type = usm_type(pointer);
        return type == CL_MEM_TYPE_HOST_INTEL || type == CL_MEM_TYPE_DEVICE_INTEL ||
               type == CL_MEM_TYPE_SHARED_INTEL;
    }

    cl_context context_;
    decltype(&clGetMemAllocInfoINTEL) allocation_info_ = nullptr;
    decltype(&clSetKernelArgMemPointerINTEL) set_usm_argument_ = nullptr;
};

} // namespace support
