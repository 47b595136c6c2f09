// The core interface, whose names are fixed: this code must go on compiling as it is written.
#include "../rig.hpp"

// Its variables hide the suite's types, and its last line only shows a name.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"
#pragma GCC diagnostic ignored "-Wunused-value"

namespace suite::buffers {
namespace {

TEST_CASE("The core interface compiles and runs", "[buffers]") {
    const rig r;
    cl_context context = r.session.driver.context();
    cl_device_id device_id = r.session.driver.device();
    cl_command_queue command_queue = r.natives.make();
    const support::owned_program program = r.session.driver.build_program(R"(
        kernel void increment(global int* p) { ++*p; }
        kernel void weigh(global float* w, global int* p) { *p += 10 * (w[0] + w[0xfffff]); })");
    const support::owned_kernel increment =
        support::opencl_session::make_kernel(program, "increment");
    const support::owned_kernel weigh = support::opencl_session::make_kernel(program, "weigh");
    const auto launch = [&](auto*... arguments) {
        const support::owned_kernel& kernel = sizeof...(arguments) == 1 ? increment : weigh;
        return support::launch(command_queue, kernel.get(), 1, arguments...);
    };

    // clang-format off
    // NOLINTBEGIN
    auto device = umem::device<umem::opencl>::adopt(context, device_id).value();
    auto queue = device.adopt(command_queue).value();
    auto heap = umem::make_heap<umem::CoarseGrainMapped>(device).value();
    // Options follow the device: {.max_bytes = size}, {.named_only = true},
    // {.remap = umem::remap::on_touch}.

    auto* p = static_cast<int*>(heap.allocate(4096).value());  // or allocate(bytes, alignment)
    auto weights = heap.make_buffer<float>(1 << 20).value();
    *p = 1;
    for (float& w : weights.host(umem::access::write).value())  // a scoped view, indexed like a span
        w = 0.5f;
    {
        umem::sync_guard guard{queue};
        // The callable makes the caller's own driver calls and returns the driver's status.
        queue.submit([&] { return launch(p); }).value();        // may use any raw block
        queue.submit({umem::read(weights), umem::read_write(p)},
                     [&] { return launch(weights.device_data(), p); }).value();  // only these
    }   // the queue has drained and p is mapped again
    ++*p;
    CHECK(*p == 13);

    queue.finish().value();          // what the guard does, with the error returned
    auto block = device.find(p + 7); // std::optional; block->base == p, block->size >= 4096
    heap.deallocate(p).value();      // never waits; safe while a kernel still uses p
    heap.trim().value();
    heap.stats().reserved_bytes;     // held from the driver
    // NOLINTEND
    // clang-format on

    REQUIRE(block);
    CHECK(block->base == p);
    CHECK(block->size >= 4096);
    CHECK(heap.stats().live_bytes >= weights.size_bytes());
}

} // namespace
} // namespace suite::buffers

#pragma GCC diagnostic pop
