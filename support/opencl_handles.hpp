// Owning OpenCL handles and error checks. CL/opencl.hpp has these too, but it would add
// seconds to every test's compile.
#pragma once

#include "owned.hpp"

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif
#include <CL/cl.h>

#include <stdexcept>
#include <string>

namespace support {

/// Throws std::runtime_error, naming `call`, unless `status` is CL_SUCCESS.
inline void check(cl_int status, const char* call) {
    if (status != CL_SUCCESS) {
        throw std::runtime_error(std::string(call) + " failed with OpenCL error " +
                                 std::to_string(status));
    }
}

using owned_context = owned<cl_context, clReleaseContext>;
using owned_queue = owned<cl_command_queue, clReleaseCommandQueue>;
using owned_program = owned<cl_program, clReleaseProgram>;
using owned_kernel = owned<cl_kernel, clReleaseKernel>;
using owned_buffer = owned<cl_mem, clReleaseMemObject>;
using owned_event = owned<cl_event, clReleaseEvent>;

/// Reads a text property through one of the clGet*Info calls. `keys` are its leading arguments.
std::string info_text(auto get_info, auto... keys) {
    std::size_t size = 0;
    check(get_info(keys..., 0, nullptr, &size), "reading an OpenCL property");
    std::string text(size, '\0');
    check(get_info(keys..., size, text.data(), nullptr), "reading an OpenCL property");
    text.erase(text.find_last_not_of('\0') + 1);
    return text;
}

} // namespace support
