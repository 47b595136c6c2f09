// Runs umem on a backend of the program's own, with no vendor's header or driver.
#include "toy_backend.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <exception>

namespace {

using device = umem::device<toy::backend>;

/// Enqueues a kernel, and returns the driver's status.
int launch_add(toy::gpu& gpu, toy::queue& on, int* value, int amount) {
    on.enqueue([&gpu, value, amount] { *gpu.translate(value) += amount; });
    return 0;
}

/// Stores 1, 2 and 3, and has a kernel add 100 to each. True if the host reads each sum.
bool stores_arrive(int* value, auto add_and_wait) {
    return std::ranges::all_of(std::array{1, 2, 3}, [&](int stored) {
        *value = stored;
        add_and_wait(100);
        return *value == stored + 100;
    });
}

bool stores_arrive_without_umem(toy::gpu& gpu, toy::queue& native) {
    auto* value = static_cast<int*>(gpu.allocate(sizeof(int)));
    const bool arrive = stores_arrive(value, [&](int amount) {
        launch_add(gpu, native, value, amount);
        native.enqueue([] {}).wait();
    });
    gpu.free(value);
    return arrive;
}

bool stores_arrive_with_umem(toy::gpu& gpu, toy::queue& native) {
    const auto owner = device::adopt(&gpu).value();
    const auto queue = owner.adopt(&native).value();
    const auto heap = umem::make_heap<umem::CoarseGrainMapped>(owner).value();

    auto* value = static_cast<int*>(heap.allocate(sizeof(int)).value());
    return stores_arrive(value, [&](int amount) {
        queue.submit([&] { return launch_add(gpu, native, value, amount); }).value();
        queue.finish().value();
    });
}

/// Passes one value through the backend's other calls, by way of what umem builds on them.
bool the_rest_works(toy::gpu& gpu, toy::queue& native) {
    toy::queue second_native; // It must outlast umem's handle, which only borrows it.
    const auto owner = device::adopt(&gpu).value();
    const auto first = owner.adopt(&native).value();
    const auto second = owner.adopt(&second_native).value();
    const auto heap = umem::make_heap<umem::CoarseGrainMapped>(owner).value();
    const auto scratch = umem::make_heap<umem::DeviceOnly>(owner).value();

    auto* shared = static_cast<int*>(heap.allocate(sizeof(int)).value());
    auto* hidden = static_cast<int*>(scratch.allocate(sizeof(int)).value());
    first.fill(shared, 4, 1).value();
    const auto slow_task = [shared] {
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        *shared *= 10;
    };
    first.host_task({umem::read_write(shared)}, slow_task).value();
    first.copy(hidden, shared, sizeof(int)).value();

    auto total = heap.make_buffer_from(std::array{2}).value();
    const auto add_to_total = [&] {
        second_native.enqueue([&gpu, hidden, sum = total.device_data()] {
            *gpu.translate(sum) += *gpu.translate(hidden);
        });
        return 0;
    };
    second.wait_for(first.record().value()).value();
    second.submit({umem::read(hidden), umem::read_write(total)}, add_to_total).value();
    return total.host(umem::access::read).value()[0] == 42;
}

/// The backend declares no 2D copy, hint or check of queues. `backend_defaults` stands in.
bool the_defaults_work(toy::gpu& gpu, toy::queue& native) {
    const auto owner = device::adopt(&gpu).value();
    const auto queue = owner.adopt(&native).value();
    const auto heap = umem::make_heap<umem::CoarseGrainMapped>(owner).value();

    const std::array grid{1, 2, 3, 4};
    auto* column = static_cast<int*>(heap.allocate(2 * sizeof(int)).value());
    queue.migrate(column, sizeof(int), umem::location::device).value();
    queue.advise(column, sizeof(int), 0).value();
    const umem::pitched<const void> from{.pointer = grid.data(), .row_pitch = 2 * sizeof(int)};
    queue.copy({.pointer = column}, from, {.row_bytes = sizeof(int), .rows = 2}).value();
    queue.finish().value();
    return column[0] == 1 && column[1] == 3 && !owner.adopt(static_cast<toy::queue*>(nullptr));
}

} // namespace

int main() try {
    toy::gpu gpu;
    toy::queue queue;
    std::puts("A backend of the program's own, on a simulated GPU");

    bool right = true;
    const auto judge = [&](const char* claim, bool holds) {
        std::printf("  %-58s %s\n", claim, holds ? "right" : "WRONG");
        right = right && holds;
    };
    judge("Without umem, the host's stores are lost", !stores_arrive_without_umem(gpu, queue));
    judge("With umem, they arrive", stores_arrive_with_umem(gpu, queue));
    judge("Fills, host tasks, copies, events and buffers work", the_rest_works(gpu, queue));
    judge("The defaults stand in for the other calls", the_defaults_work(gpu, queue));
    judge("No allocation is left", gpu.live_allocations() == 0);
    return right ? 0 : 1;
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
