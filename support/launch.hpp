#pragma once

#include "opencl_handles.hpp"

#include <cstddef>
#include <span>
#include <type_traits>

namespace support {

/// A pointer with the call that passes it to a kernel.
struct pointer_argument {
    const void* pointer;
    decltype(&clSetKernelArgSVMPointer) set;
};

inline cl_int set_argument(cl_kernel kernel, cl_uint index, const pointer_argument& argument) {
    return argument.set(kernel, index, argument.pointer);
}

template <class Argument>
concept plain_pointer = std::is_pointer_v<Argument> && !std::is_same_v<Argument, cl_mem>;

/// A pointer is passed as an SVM pointer; a cl_mem or anything else by value.
template <class Argument>
cl_int set_argument(cl_kernel kernel, cl_uint index, const Argument& argument) {
    if constexpr (plain_pointer<Argument>) {
        return clSetKernelArgSVMPointer(kernel, index, argument);
    } else {
        return clSetKernelArg(kernel, index, sizeof(Argument), &argument);
    }
}

/// Sets the arguments and enqueues `work_items` items. Returns the first failure. As in OpenCL,
/// two threads may not launch one kernel object at once.
template <class... Arguments>
cl_int launch(cl_command_queue queue, cl_kernel kernel, std::size_t work_items,
              const Arguments&... arguments) {
    cl_int status = CL_SUCCESS;
    [[maybe_unused]] cl_uint index = 0;
    ((status = status == CL_SUCCESS ? set_argument(kernel, index++, arguments) : status), ...);
    if (status != CL_SUCCESS) {
        return status;
    }
    return clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &work_items, nullptr, 0, nullptr,
                                  nullptr);
}

/// Declares the allocations that `kernel` reaches other than through its arguments.
inline cl_int declare_pointers(cl_kernel kernel, std::span<void* const> pointers,
                               cl_kernel_exec_info kind = CL_KERNEL_EXEC_INFO_SVM_PTRS) {
    if (pointers.empty()) {
        return CL_SUCCESS;
    }
    return clSetKernelExecInfo(kernel, kind, pointers.size_bytes(), pointers.data());
}

} // namespace support
