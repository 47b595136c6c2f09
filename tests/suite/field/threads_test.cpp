// Threads that end, and more of them than a heap has parts.
#include "helpers.hpp"

#include <latch>
#include <set>
#include <thread>

namespace suite::field {
namespace {

TEST_CASE("A thread's own objects may free memory as the thread ends", "[field]") {
    const policy_rig r(reached_by::kernels);
    watched_gate held(r);
    std::thread([&] {
        // Made before the thread's first call, so they would outlive any state that this made.
        thread_local std::shared_ptr<void> block;
        thread_local std::optional<ints> values;
        thread_local std::optional<event> end;
        const queue own = r.make_queue();
        values = new_buffer(r.heap, {1});
        block.reset(pool::new_busy_block(r.heap, mib, own, held),
                    [heap = r.heap, own](void* last) { heap.deallocate_on(own, last).value(); });
        add_to(own, *values, 10).value();
        end = own.record().value();
    }).join();
    CHECK(r.heap.stats().live_bytes == 0);
    CHECK(r.heap.stats().pending_bytes > mib);
    held.open();
    CHECK(pool::trims_to_nothing(r.heap));
}

TEST_CASE("More threads than the limit has slabs each get a block of their own", "[field]") {
    const policy_rig r(reached_by::commands);
    const some_heap heap = r.make_heap({.max_bytes = mib});
    constexpr std::size_t threads = 160; // So that some share a part of the heap.
    std::latch all_hold_one(threads);
    std::vector<void*> blocks(threads);
    run_threads(threads, [&](std::size_t index) {
        const umem::result<void*> block = heap.allocate(4 * kib);
        all_hold_one.arrive_and_wait();
        blocks[index] = block.value();
        heap.deallocate(block.value()).value();
    });
    CHECK(std::set(blocks.begin(), blocks.end()).size() == threads);
    CHECK(heap.allocate(mib)); // Nothing stays with the threads that have gone.
}

} // namespace
} // namespace suite::field
