// Runs one job under a policy of the program's own, and under the built-in one that it improves on.
#include "../common/opencl_program.hpp"
#include "isolated.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <exception>

namespace {

static_assert(umem::policy<Isolated<umem::opencl>>);

constexpr const char* source = "kernel void twice(global int* values) {"
                               "    values[get_global_id(0)] *= 2;"
                               "}";

constexpr std::size_t count = 16 * 1024;
constexpr std::size_t arrays = 8;

struct outcome {
    bool right = true;
    std::uint64_t bytes_moved = 0;
};

/// Stores to each array in turn and doubles it on the device. Every heap is a `basic_heap`, so this
/// need not know the policy.
outcome double_each(const umem::queue<umem::opencl>& queue, const example::kernel& twice,
                    const umem::basic_heap<umem::opencl>& heap) {
    std::array<int*, arrays> all{};
    for (int*& values : all) {
        values = static_cast<int*>(heap.allocate(count * sizeof(int)).value());
    }
    outcome result;
    int stored = 0;
    for (int* values : all) {
        std::fill_n(values, count, ++stored);
        const auto launch = [&] { return twice.launch(queue.native(), count, values); };
        queue.submit({umem::read_write(values)}, launch).value();
        queue.finish().value();
        result.right &= std::all_of(values, values + count, [&](int v) { return v == 2 * stored; });
    }
    result.bytes_moved = heap.stats().bytes_to_device;
    std::printf("  %-5s %5llu KiB unmapped: %s\n", result.right ? "right" : "WRONG",
                static_cast<unsigned long long>(result.bytes_moved / 1024),
                heap.plan().reason.c_str());
    return result;
}

/// A policy is a plain function of the capabilities, so it can be tried on devices that are not
/// here.
bool plans_for_other_devices() {
    using enum umem::memory_kind;
    using policy = Isolated<umem::opencl>;
    umem::capabilities offered{.name = "a made-up device"};
    const bool refuses_bare = !policy::plan(offered, {});
    offered[coarse_grain] = {.available = true};
    offered[fine_grain] = {.available = true, .concurrent = true};
    const umem::memory_plan discrete = policy::plan(offered, {}).value();
    offered.integrated = true;
    const umem::memory_plan integrated = policy::plan(offered, {}).value();
    return refuses_bare && discrete.kind == coarse_grain && discrete.solitary &&
           integrated.kind == fine_grain && !integrated.solitary;
}

} // namespace

int main() try {
    const auto gpu = umem::open_default<umem::opencl>(example::wanted_device()).value();
    const example::kernel twice(gpu.context, gpu.id, source, "twice");
    std::printf("CoarseGrainMapped, then Isolated, on %s\n", example::device_name(gpu.id).c_str());

    const outcome built_in =
        double_each(gpu.queue, twice, umem::make_heap<umem::CoarseGrainMapped>(gpu.device).value());
    const outcome own =
        double_each(gpu.queue, twice, umem::make_heap<Isolated>(gpu.device).value());

    const bool right = built_in.right && own.right && own.bytes_moved < built_in.bytes_moved &&
                       plans_for_other_devices();
    std::puts(right ? "Isolated moves less, and plans as it should." : "WRONG");
    return right ? 0 : 1;
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
