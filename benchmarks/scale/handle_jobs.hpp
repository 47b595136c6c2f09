// Many queues, heaps, events and host tasks.
#pragma once

#include "scene.hpp"

#include <atomic>

namespace bench {

inline void idle_queues(std::size_t count, phases& run) {
    const scene at;
    const heap blocks = at.new_heap();
    void* block = blocks.allocate(64).value();
    auto queues = make_many(run, "adopt", count, [&] { return at.new_queue(); });
    run.time_each("submit and finish", queues, [&](const queue& on) {
        use(on, block);
        on.finish().value();
    });
    run.time_each("finish the device", queues, [&](const queue&) { at.device.finish().value(); });
    run.time_each("drop, with a wait after each", queues, [&](queue& dropped) {
        dropped = at.queue;
        at.queue.finish().value();
    });
}

inline void busy_queues(std::size_t count, phases& run, bool share_heap) {
    struct user {
        queue on;
        heap blocks;
        void* block;
    };
    scene at;
    const heap shared = at.new_device_heap();
    auto users = make_many(run, "adopt and allocate", count, [&] {
        const heap blocks = share_heap ? shared : at.new_heap();
        return user{at.new_queue(), blocks, blocks.allocate(64).value()};
    });
    run.time_each("submit", users, [&](const user& next) {
        at.stall(next.on);
        use(next.on, next.block);
    });
    run.time_each("free, allocate and submit", users, [&](user& next) {
        next.blocks.deallocate(next.block).value();
        next.block = next.blocks.allocate(64).value();
        use(next.on, next.block);
    });
    at.gate.open();
    run.time_each("finish each", users, [](const user& next) { next.on.finish().value(); });
    run.time("drop all", [&] {
        users.clear();
        at.device.finish().value();
    });
}

inline void busy_queues_dropped(std::size_t count, phases& run) {
    scene at;
    const heap blocks = at.new_device_heap();
    void* block = blocks.allocate(64).value();
    run.time("adopt, submit and drop", [&] {
        for (std::size_t made = 0; made < count; ++made) {
            const queue on = at.new_queue();
            at.stall(on);
            use(on, block);
        }
    });
    run.time("finish the device", [&] { at.open_and_finish(); });
}

inline void heaps(std::size_t count, phases& run, const umem::heap_options& options) {
    const scene at;
    const heap kept = at.new_device_heap();
    auto made = make_many(run, "make", count, [&] { return at.new_heap(options); });
    run.time_each("allocate, submit, finish and free", made, [&](const heap& next) {
        void* block = next.allocate(64).value();
        use(at.queue, block);
        at.queue.finish().value();
        next.deallocate(block).value();
    });
    run.time_each("free on a queue and finish", made, [&](const heap&) {
        kept.deallocate_on(at.queue, kept.allocate_on(at.queue, 64).value()).value();
        at.queue.finish().value();
    });
    run.time_each("stats and trim", made, [](const heap& next) {
        require(next.stats().live_bytes == 0, "nothing is live");
        next.trim().value();
    });
    run.time_each("drop, with a wait after each", made, [&](heap& dropped) {
        dropped = kept;
        at.queue.finish().value();
    });
}

inline void pending_events(std::size_t count, phases& run) {
    scene at;
    const heap blocks = at.new_heap();
    void* block = blocks.allocate(64).value();
    at.stall(at.queue);
    auto events = make_many(run, "submit and record", count, [&] {
        use(at.queue, block);
        return at.queue.record().value();
    });
    run.time_each("ask", events, [](const auto& event) {
        require(event.status().value() == umem::event_status::pending, "the work is pending");
    });
    at.gate.open();
    run.time_each("wait", events, [](const auto& event) { event.wait().value(); });
    run.time("drop", [&] { events.clear(); });
}

inline void pending_tasks(std::size_t count, phases& run) {
    std::atomic<std::size_t> ran = 0;
    scene at;
    const heap blocks = at.new_heap();
    void* block = blocks.allocate(64).value();
    at.stall(at.queue);
    run.time("start, with a submit between", [&] {
        for (std::size_t started = 0; started < count; ++started) {
            use(at.queue, block);
            at.queue.host_task({umem::read(block)}, [&] { ++ran; }).value();
        }
    });
    run.time("finish", [&] { at.open_and_finish(); });
    require(ran == count, "every task has run");
}

inline void add_handle_benchmarks() {
    add_growth_benchmark("idle queues", 1000, idle_queues);
    add_growth_benchmark("busy queues on one heap", 1000,
                         [](std::size_t count, phases& run) { busy_queues(count, run, true); });
    add_growth_benchmark("busy queues with a heap each", 1000,
                         [](std::size_t count, phases& run) { busy_queues(count, run, false); });
    add_growth_benchmark("queues dropped while busy", 1000, busy_queues_dropped);
    add_growth_benchmark("heaps", 2000,
                         [](std::size_t count, phases& run) { heaps(count, run, {}); });
    add_growth_benchmark("heaps with limits", 2000, [](std::size_t count, phases& run) {
        heaps(count, run, {.max_bytes = 64 * mib, .max_cached_bytes = 1 * mib});
    });
    add_growth_benchmark("pending events", 10'000, pending_events);
    add_growth_benchmark("pending host tasks", 1000, pending_tasks);
}

} // namespace bench
