// From nothing to a running kernel. Build it with:
//   c++ -std=c++20 -Iinclude examples/first_kernel.cpp -lOpenCL
#include <umem/opencl.hpp>

#include <cstdio>
#include <cstdlib>
#include <string>

namespace {

void print_build_log(cl_program program, cl_device_id device) {
    std::size_t size = 0;
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
    std::string log(size, '\0');
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr);
    std::fputs(log.c_str(), stderr);
}

} // namespace

int main() try {
    const char* wanted = std::getenv("UMEM_DEVICE"); // NOLINT(concurrency-mt-unsafe)
    auto gpu = umem::open_default<umem::opencl>(wanted).value();
    auto heap = umem::make_heap<umem::CoarseGrainMapped>(gpu.device).value();

    // The kernel is yours, and plain OpenCL.
    const char* source = "kernel void twice(global int* value) { *value *= 2; }";
    cl_program program = clCreateProgramWithSource(gpu.context, 1, &source, nullptr, nullptr);
    clBuildProgram(program, 1, &gpu.id, "", nullptr, nullptr);
    cl_int status = CL_SUCCESS;
    cl_kernel twice = clCreateKernel(program, "twice", &status);
    if (status != CL_SUCCESS) {
        print_build_log(program, gpu.id);
        std::fprintf(stderr, "The source gave no kernel of that name: OpenCL error %d\n", status);
        return 1;
    }

    auto* value = static_cast<int*>(heap.allocate(sizeof(int)).value());
    *value = 21;

    const auto launch = [&] {
        const std::size_t items = 1;
        if (const cl_int set = clSetKernelArgSVMPointer(twice, 0, value); set != CL_SUCCESS) {
            return set;
        }
        return clEnqueueNDRangeKernel(gpu.queue.native(), twice, 1, nullptr, &items, nullptr, 0,
                                      nullptr, nullptr);
    };
    gpu.queue.submit(launch).value(); // The device has the heap: do not touch *value.
    gpu.queue.finish().value();       // The host has it again.

    std::printf("Twice 21 is %d\n", *value);
    clReleaseKernel(twice);
    clReleaseProgram(program);
    return *value == 42 ? 0 : 1; // The block ends with its heap.
} catch (const umem::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
