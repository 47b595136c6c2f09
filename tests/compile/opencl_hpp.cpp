// Khronos's C++ handles in place of the C ones. check-include-order compiles this with other
// versions and in the other order.
#ifndef UMEM_TEST_ORDER
#undef CL_TARGET_OPENCL_VERSION
#define CL_HPP_TARGET_OPENCL_VERSION 120 // It hides SVM, so umem's own declarations run.
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#elif UMEM_TEST_ORDER == 1
#include <umem/opencl.hpp>
#endif

#include <CL/opencl.hpp>

#include <umem/opencl.hpp> // NOLINT(readability-duplicate-include)

#ifdef UMEM_TEST_ORDER
#include <umem/backend/opencl/calls.hpp> // Separate compilation leaves it out.
#endif

#include <cstdio>
#include <vector>

int main() try {
    using device = umem::device<umem::opencl>;
    const auto opened = umem::open_default<umem::opencl>().value();
    const cl::Context context(opened.context, true);
    const std::vector<cl::Device> ids = context.getInfo<CL_CONTEXT_DEVICES>();
    const cl::CommandQueue native(context, ids[0]);

    bool passed = !device::adopt(cl::Context(), ids[0]) && !device::adopt(context, cl::Device()) &&
                  !device::adopt(context, std::vector<cl::Device>());
    for (const umem::result<device>& gpu :
         {device::adopt(context, ids[0]), device::adopt(context, ids),
          device::adopt(context(), ids[0]), device::adopt(context(), ids),
          device::adopt(context, ids[0]()), device::adopt(context, std::vector{ids[0]()})}) {
        const auto queue = gpu.value().adopt(native).value();
        const auto heap = umem::make_heap<umem::CoarseGrainMapped>(gpu.value()).value();
        auto* value = static_cast<int*>(heap.allocate(sizeof(int)).value());
        queue.fill(value, 7, 1).value();
        queue.finish().value();
        passed = passed && *value == 7 && queue.native() == native();
    }
    return passed ? 0 : 1;
} catch (const umem::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
