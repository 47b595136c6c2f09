// What a runtime already owns before it meets umem: a context, queues and kernels.
#pragma once

#include "device_choice.hpp"
#include "gate.hpp"
#include "launch.hpp"
#include "opencl_handles.hpp"

#include <array>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

namespace support {

enum class queue_order { in_order, out_of_order };

/// One device and a context on it. Failures throw std::runtime_error.
class opencl_session {
public:
    explicit opencl_session(device_info device = choose_device()) : device_(std::move(device)) {
        cl_int status = CL_SUCCESS;
        context_.reset(clCreateContext(nullptr, 1, &device_.id, nullptr, nullptr, &status));
        check(status, "clCreateContext");
    }

    /// One device of a context that has several.
    opencl_session(device_info device, cl_context shared) : device_(std::move(device)) {
        check(clRetainContext(shared), "clRetainContext");
        context_.reset(shared);
    }

    [[nodiscard]] cl_context context() const { return context_.get(); }
    [[nodiscard]] cl_device_id device() const { return device_.id; }
    [[nodiscard]] cl_platform_id platform() const { return device_.platform; }
    [[nodiscard]] const std::string& name() const { return device_.name; }
    [[nodiscard]] bool is_gpu() const { return device_.is_gpu(); }
    [[nodiscard]] bool coarse_only() const { return device_.coarse_only(); }

    [[nodiscard]] owned_queue make_queue(queue_order order = queue_order::in_order) const {
        std::array<cl_queue_properties, 3> properties{CL_QUEUE_PROPERTIES, 0, 0};
        if (order == queue_order::out_of_order) {
            properties[1] = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
        }
        cl_int status = CL_SUCCESS;
        owned_queue queue{
            clCreateCommandQueueWithProperties(context(), device(), properties.data(), &status)};
        check(status, "clCreateCommandQueueWithProperties");
        // Intel's CPU runtime can deadlock as it destroys such a queue, even a finished one.
        if (order == queue_order::out_of_order && device_.platform_name == "Intel(R) OpenCL") {
            check(clRetainCommandQueue(queue.get()), "clRetainCommandQueue");
        }
        return queue;
    }

    /// A zeroed cl_mem: somewhere for a kernel's results that does not depend on SVM maps.
    [[nodiscard]] owned_buffer make_buffer(std::size_t bytes) const {
        std::vector<std::byte> zeros(bytes);
        cl_int status = CL_SUCCESS;
        owned_buffer buffer{clCreateBuffer(context(), CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
                                           bytes, zeros.data(), &status)};
        check(status, "clCreateBuffer");
        return buffer;
    }

    /// Compiles OpenCL C, 1.2 by default. A failure carries the build log.
    [[nodiscard]] owned_program build_program(const char* source, const char* options = "") const {
        cl_int status = CL_SUCCESS;
        owned_program program{clCreateProgramWithSource(context(), 1, &source, nullptr, &status)};
        check(status, "clCreateProgramWithSource");
        if (clBuildProgram(program.get(), 1, &device_.id, options, nullptr, nullptr) !=
            CL_SUCCESS) {
            throw std::runtime_error("clBuildProgram failed:\n" +
                                     info_text(clGetProgramBuildInfo, program.get(), device(),
                                               cl_program_build_info{CL_PROGRAM_BUILD_LOG}));
        }
        return program;
    }

    [[nodiscard]] static owned_kernel make_kernel(const owned_program& program, const char* entry) {
        cl_int status = CL_SUCCESS;
        owned_kernel kernel{clCreateKernel(program.get(), entry, &status)};
        check(status, "clCreateKernel");
        return kernel;
    }

    [[nodiscard]] owned_kernel build_kernel(const char* source, const char* entry) const {
        return make_kernel(build_program(source), entry);
    }

private:
    device_info device_;
    owned_context context_;
};

/// Fills `value` from the start of `buffer`, blocking.
void read_buffer(cl_command_queue queue, const owned_buffer& buffer, auto& value) {
    check(clEnqueueReadBuffer(queue, buffer.get(), CL_TRUE, 0, sizeof value, &value, 0, nullptr,
                              nullptr),
          "clEnqueueReadBuffer");
}

} // namespace support
