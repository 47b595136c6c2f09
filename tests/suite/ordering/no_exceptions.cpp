// umem under -fno-exceptions -fno-rtti. Catch2 and the support headers throw, so it uses neither.
#include <strict_opencl/control.hpp>
#include <umem/opencl.hpp>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#if defined(__cpp_exceptions) || defined(__cpp_rtti)
#error "Build this file with -fno-exceptions -fno-rtti."
#endif

namespace {

void expect(bool holds, const char* what) {
    if (!holds) {
        std::fprintf(stderr, "failed: %s\n", what);
        std::_Exit(EXIT_FAILURE);
    }
}

cl_device_id first_device_with_svm() {
    std::array<cl_platform_id, 16> platforms{};
    clGetPlatformIDs(platforms.size(), platforms.data(), nullptr);
    for (cl_platform_id platform : platforms) {
        cl_device_id id = nullptr;
        cl_device_svm_capabilities svm = 0;
        if (platform != nullptr &&
            clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &id, nullptr) == CL_SUCCESS &&
            clGetDeviceInfo(id, CL_DEVICE_SVM_CAPABILITIES, sizeof svm, &svm, nullptr) ==
                CL_SUCCESS &&
            svm != 0) {
            return id;
        }
    }
    return nullptr;
}

void round_trip(cl_context context, cl_device_id id, cl_command_queue native) {
    const auto device = umem::device<umem::opencl>::adopt(context, id).value();
    const auto queue = device.adopt(native).value();
    const auto heap = umem::make_heap<umem::CoarseGrainMapped>(device).value();
    auto* values = static_cast<int*>(heap.allocate(2 * sizeof(int)).value());
    values[0] = 1;
    {
        const umem::sync_guard guard{queue};
        queue.copy(values + 1, values, sizeof(int)).value();
        queue.host_task([values] { values[1] += 10; }).value();
        queue.copy(values, values + 1, sizeof(int)).value();
    }
    expect(values[0] == 11, "the host and the device see each other's stores");
    expect(heap.allocate(SIZE_MAX).error().code() == umem::errc::too_large, "errors are returned");
}

} // namespace

int main() {
    cl_device_id id = first_device_with_svm();
    expect(id != nullptr, "there is a device with SVM");
    cl_context context = clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr);
    cl_command_queue native = clCreateCommandQueueWithProperties(context, id, nullptr, nullptr);
    round_trip(context, id, native);
    clReleaseCommandQueue(native);
    clReleaseContext(context);
    expect(strict::take_breaches().empty(), "the driver contract is kept");

    std::signal(SIGABRT, [](int) { std::_Exit(EXIT_SUCCESS); });
    umem::result<void>(umem::error(umem::errc::closed, "this abort is expected")).value();
    expect(false, "value() on an error aborts");
}
