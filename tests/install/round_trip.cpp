// A user's program: three stores, each followed by a launch and a wait. It is copied out of the
// source tree and built by each way of getting umem, so it includes nothing of the project's.
#include <umem/opencl.hpp>

#include <array>
#include <cstdio>
#include <exception>
#include <stdexcept>

namespace {

const char* source = "kernel void add(global int* value) { *value += 100; }";

cl_kernel build_kernel(cl_context context) {
    cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    if (clBuildProgram(program, 0, nullptr, "", nullptr, nullptr) != CL_SUCCESS) {
        throw std::runtime_error("the kernel did not build");
    }
    return clCreateKernel(program, "add", nullptr);
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, int* value) {
    const std::size_t items = 1;
    const cl_int status = clSetKernelArgSVMPointer(kernel, 0, value);
    return status != CL_SUCCESS ? status
                                : clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, nullptr,
                                                         0, nullptr, nullptr);
}

} // namespace

int main() try {
    const auto gpu = umem::open_default<umem::opencl>().value();
    const auto heap = umem::make_heap<umem::CoarseGrainMapped>(gpu.device).value();
    cl_kernel kernel = build_kernel(gpu.context);

    auto* value = static_cast<int*>(heap.allocate(sizeof(int)).value());
    std::array<int, 3> read{};
    for (int stored = 1; int& next : read) {
        *value = stored++;
        gpu.queue.submit([&] { return launch(gpu.queue.native(), kernel, value); }).value();
        gpu.queue.finish().value();
        next = *value;
    }
    std::printf("umem %s (%d) read %d %d %d\n", UMEM_VERSION_STRING, UMEM_VERSION, read[0], read[1],
                read[2]);
    return read == std::array{101, 102, 103} ? 0 : 1;
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
