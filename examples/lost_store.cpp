// The fault that umem exists to close: on a device with only coarse-grained SVM, a plain host
// store between two launches is lost, and a read after a wait is stale.
#include <support/opencl_session.hpp>
#include <support/svm_block.hpp>
#include <umem/opencl.hpp>

#include <array>
#include <cstdio>
#include <exception>

namespace {

constexpr const char* source = R"(
    kernel void observe(global int* value, global int* seen, int launch) {
        seen[launch] = *value;
        if (launch == 1)
            *value += 100;
    })";

struct outcome {
    std::array<cl_int, 3> device_saw;
    std::array<cl_int, 3> host_read;

    bool operator==(const outcome&) const = default;
};

constexpr outcome expected{.device_saw = {1, 2, 3}, .host_read = {1, 102, 3}};

/// Stores 1, 2 and 3 with a launch and a wait after each. `run_and_wait` takes the launch.
outcome store_and_launch(const support::opencl_session& session, cl_command_queue queue,
                         cl_int* value, auto run_and_wait) {
    outcome result{};
    const support::owned_kernel kernel = session.build_kernel(source, "observe");
    // The kernel's record goes in an ordinary buffer, which is right with or without umem.
    const support::owned_buffer seen = session.make_buffer(sizeof result.device_saw);
    for (cl_uint launch = 0; launch < 3; ++launch) {
        *value = static_cast<cl_int>(launch) + 1;
        run_and_wait(
            [&] { return support::launch(queue, kernel.get(), 1, value, seen.get(), launch); });
        result.host_read[launch] = *value;
    }
    support::read_buffer(queue, seen, result.device_saw);
    return result;
}

outcome without_umem(const support::opencl_session& session, cl_command_queue queue) {
    const support::svm_block block{session.context(), sizeof(cl_int)};
    return store_and_launch(session, queue, static_cast<cl_int*>(block.data()), [&](auto launch) {
        support::check(launch(), "launching observe");
        support::check(clFinish(queue), "clFinish");
    });
}

outcome with_umem(const support::opencl_session& session, cl_command_queue native_queue) {
    auto device = umem::device<umem::opencl>::adopt(session.context(), session.device()).value();
    auto queue = device.adopt(native_queue).value();
    auto heap = umem::make_heap<umem::CoarseGrainMapped>(device).value();

    auto* value = static_cast<cl_int*>(heap.allocate(sizeof(cl_int)).value());
    return store_and_launch(session, native_queue, value, [&](auto launch) {
        queue.submit(launch).value();
        queue.finish().value();
    });
}

void print(const char* title, const outcome& result, const char* remark) {
    const auto& [saw, read] = result;
    std::printf("  %-13s the device saw %d, %d, %d; the host read %d, %d, %d%s\n", title, saw[0],
                saw[1], saw[2], read[0], read[1], read[2], remark);
}

bool judge(const char* title, const outcome& result) {
    print(title, result, result == expected ? "  (right)" : "  (WRONG)");
    return result == expected;
}

} // namespace

int main() try {
    const support::opencl_session session;
    const support::owned_queue queue = session.make_queue();
    std::printf("Lost stores on %s\n"
                "The host stores 1, 2 and 3, with a launch and a wait after each store.\n"
                "The second kernel adds 100.\n",
                session.name().c_str());

    print("Expected:", expected, "");
    const bool fault_is_hidden = judge("Without umem:", without_umem(session, queue.get()));
    const bool umem_is_right = judge("With umem:", with_umem(session, queue.get()));
    if (fault_is_hidden) {
        std::puts("This driver hides the fault: it keeps stores to unmapped memory, though OpenCL "
                  "does not promise to.");
    }
    return umem_is_right ? 0 : 1;
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
