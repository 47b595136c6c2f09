// Memory that a pool hands out too early, too late, or counts wrongly.
#include "helpers.hpp"

namespace suite::field {
namespace {

TEST_CASE("A pointer into a block protects all of it", "[field]") {
    const std::size_t bytes = GENERATE(from_range(pool::small_and_large));
    const policy_rig r(reached_by::commands);
    std::byte* block = new_block(r.heap, bytes);
    const watched_gate held(r);
    r.main.submit({umem::read(block + bytes - 1)}, [&] { return held.hold(r.main.native()); })
        .value();
    r.heap.deallocate(block).value();
    CHECK_FALSE(pool::hands_out(r.heap, block, bytes));
}

TEST_CASE("A source that is freed behind its copy is not refilled first", "[field]") {
    const policy_rig r(reached_by::host, either_order());
    const device_heap far_side = r.make_device_heap();
    constexpr int count = 8;
    int* target = new_ints(far_side, count);
    watched_gate held(r);
    stall(r.main, held);
    copy_then_open(held, [&] {
        for (int index = 0; index < count; ++index) {
            // The host writes it at once, so the queue's order is no excuse for reuse.
            auto* staged = static_cast<int*>(r.heap.allocate_on(r.main, sizeof(int)).value());
            *staged = index;
            r.main.copy(target + index, staged, sizeof(int)).value();
            r.heap.deallocate_on(r.main, staged).value();
        }
    });
    numbers seen(count);
    r.main.copy_and_finish(seen.data(), target, count * sizeof(int)).value();
    CHECK(seen == numbers{0, 1, 2, 3, 4, 5, 6, 7});
}

TEST_CASE("At the limit, trading an empty slab waits for no stalled queue", "[field]") {
    const policy_rig r(reached_by::commands);
    if (facts::frees_wait_for_device) {
        return skip("the driver's own free waits for every queue");
    }
    const some_heap heap = r.make_heap({.max_bytes = 4 * mib});
    const queue stranger = r.make_queue();
    const watched_gate held(r);
    const pool::block_list idle = pool::new_blocks(heap, 3, mib);
    heap.deallocate(pool::new_busy_block(heap, mib, stranger, held)).value();
    pool::free_all(heap, idle);
    CHECK(heap.allocate(3 * mib));
    CHECK(heap.stats().pending_bytes == mib);
}

TEST_CASE("Ever larger blocks do not pile up in the cache", "[field]") {
    const policy_rig r(reached_by::commands);
    const bool limited = GENERATE(false, true);
    CAPTURE(limited);
    constexpr std::size_t largest = 8 * mib;
    const some_heap heap = r.make_heap({.max_bytes = limited ? largest : umem::unlimited});
    for (std::size_t bytes = mib / 2; bytes <= largest; bytes += mib / 2) {
        void* block = heap.allocate(bytes).value();
        r.main.submit({read_write(block)}, no_work).value();
        heap.deallocate(block).value();
        r.main.finish().value();
    }
    r.finish_and_free();
    CHECK(heap.stats().reserved_bytes <= (largest * 5 / 4) + (8 * mib));
}

TEST_CASE("The counters do not drift over odd sizes, refusals and reuse", "[field]") {
    const policy_rig r(reached_by::commands);
    const some_heap heap = r.make_heap({.max_bytes = 4 * mib});
    const std::size_t kept = r.gpu.find(new_block(heap, 100)).value().size;
    // They fall, so that a block that is reused on its queue is larger than what is asked.
    for (std::size_t bytes = mib - 1; bytes > 0;
         bytes -= 1 + (bytes / (bytes > 700 * kib ? 10 : 2))) {
        CAPTURE(bytes);
        void* block = heap.allocate_on(r.main, bytes).value();
        CHECK(heap.stats().live_bytes == kept + r.gpu.find(block).value().size);
        check_error(heap.allocate(4 * mib), errc::out_of_memory);
        r.main.submit({read_write(block)}, no_work).value();
        heap.deallocate_on(r.main, block).value();
        check_error(heap.deallocate(block), errc::invalid_free);
    }
    r.main.finish().value();
    const umem::heap_stats end = heap.stats();
    CHECK(end.live_bytes == kept);
    CHECK(end.pending_bytes == 0);
    CHECK(end.peak_bytes == kept + mib);
}

TEST_CASE("A refusal by the driver does not fail the next launch", "[field][strict]") {
    const policy_rig r(reached_by::kernels);
    if (r.heap.plan().kind == umem::memory_kind::system) {
        return; // It is not the driver's to refuse.
    }
    int* value = new_ints(r.heap);
    r.main.fill(value, 1, 1).value();
    r.heap.deallocate(new_block(r.heap, 2 * mib)).value();
#ifdef UMEM_SUITE_HIP
    std::ignore = hipGetLastError(); // An earlier case may have left one.
#endif
    strict::set_memory_limit(strict::counts().live_bytes + (2 * mib));
    CHECK(r.heap.allocate(3 * mib)); // Only once its cache has gone.
    check_error(r.heap.allocate(3 * mib), errc::out_of_memory);
#ifdef UMEM_SUITE_HIP
    CHECK(hipGetLastError() == hipSuccess);
#endif
    add(r.main, value, 10).value();
    CHECK(read_back(r.main, value) == 11);
}

} // namespace
} // namespace suite::field
