// The plain OpenCL that the examples share. A runtime has its own of all this.
#pragma once

#include <umem/opencl.hpp>

#include <array>
#include <cstddef>
#include <cstdlib>
#include <initializer_list>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace example {

inline void check(cl_int status, const char* call) {
    if (status != CL_SUCCESS) {
        throw std::runtime_error(std::string(call) + " failed with " + std::to_string(status));
    }
}

/// For `umem::open_default`: "gpu", "cpu", part of a name, or null.
inline const char* wanted_device() {
    return std::getenv("UMEM_DEVICE"); // NOLINT(concurrency-mt-unsafe): nothing sets it
}

inline std::string device_name(cl_device_id device) {
    std::array<char, 1024> name{};
    check(clGetDeviceInfo(device, CL_DEVICE_NAME, name.size(), name.data(), nullptr),
          "clGetDeviceInfo");
    return name.data();
}

template <class Handle>
using owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

/// An in-order queue. Declare it before the umem queue that adopts it.
inline owned<cl_command_queue> make_queue(cl_context context, cl_device_id device) {
    cl_int status = CL_SUCCESS;
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, nullptr, &status);
    check(status, "clCreateCommandQueueWithProperties");
    return {queue, clReleaseCommandQueue};
}

/// One kernel, built from OpenCL C. Only one thread at a time may launch it.
class kernel {
public:
    /// Throws, with the compiler's log, if the source does not build.
    kernel(cl_context context, cl_device_id device, const char* source, const char* name) {
        cl_int status = CL_SUCCESS;
        const owned<cl_program> program{
            clCreateProgramWithSource(context, 1, &source, nullptr, &status), clReleaseProgram};
        check(status, "clCreateProgramWithSource");
        if (clBuildProgram(program.get(), 1, &device, "", nullptr, nullptr) != CL_SUCCESS) {
            throw std::runtime_error("clBuildProgram failed:\n" + build_log(program.get(), device));
        }
        kernel_.reset(clCreateKernel(program.get(), name, &status));
        check(status, "clCreateKernel");
    }

    [[nodiscard]] cl_kernel get() const { return kernel_.get(); }

    /// Passes pointers as SVM and the rest by value. Returns the status, as a submit's callable
    /// must.
    cl_int launch(cl_command_queue queue, std::size_t items, const auto&... arguments) const {
        [[maybe_unused]] cl_uint index = 0;
        for (const cl_int status : {set_argument(index++, arguments)..., CL_SUCCESS}) {
            if (status != CL_SUCCESS) {
                return status;
            }
        }
        return clEnqueueNDRangeKernel(queue, get(), 1, nullptr, &items, nullptr, 0, nullptr,
                                      nullptr);
    }

    /// `launch`, for a kernel that follows stored pointers. OpenCL must be told where they may
    /// lead.
    cl_int launch_reaching(umem::indirect_pointers reached, cl_command_queue queue,
                           std::size_t items, const auto&... arguments) const {
        const cl_int status = reached.empty() // Which OpenCL may refuse.
                                  ? CL_SUCCESS
                                  : clSetKernelExecInfo(get(), CL_KERNEL_EXEC_INFO_SVM_PTRS,
                                                        reached.size_bytes(), reached.data());
        return status == CL_SUCCESS ? launch(queue, items, arguments...) : status;
    }

private:
    cl_int set_argument(cl_uint index, const auto& value) const {
        if constexpr (std::is_convertible_v<decltype(value), const void*>) {
            return clSetKernelArgSVMPointer(get(), index, value);
        } else {
            return clSetKernelArg(get(), index, sizeof value, &value);
        }
    }

    static std::string build_log(cl_program program, cl_device_id device) {
        std::size_t bytes = 0;
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &bytes);
        std::string log(bytes, '\0');
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, bytes, log.data(), nullptr);
        return log;
    }

    owned<cl_kernel> kernel_{nullptr, clReleaseKernel};
};

} // namespace example
