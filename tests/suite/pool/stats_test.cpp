// A heap's counters.
#include "helpers.hpp"

namespace suite::pool {
namespace {

TEMPLATE_TEST_CASE("The counters follow a block from live through pending to cached", "[pool]",
                   coarse_heap, device_heap) {
    const std::size_t asked = GENERATE(1000UL, mib + 1);
    const rig r;
    const auto heap = TestType::make(r.gpu, {}).value();
    CHECK(heap.stats().reserved_bytes == 0);
    const block_list blocks = new_blocks(heap, 3, asked);
    const std::size_t size = r.gpu.find(blocks[0]).value().size;
    const auto check_blocks = [&](std::size_t live, std::size_t pending) {
        const umem::heap_stats now = heap.stats();
        CHECK(now.live_bytes == live * size);
        CHECK(now.pending_bytes == pending * size);
        CHECK(now.peak_bytes == 3 * size);
        CHECK(now.reserved_bytes == now.live_bytes + now.pending_bytes + now.cached_bytes);
    };
    heap.deallocate(blocks[0]).value();
    check_blocks(2, 0);

    gate closed = r.make_gate();
    stall(r.main, closed);
    use_block(r.main, blocks[1]);
    heap.deallocate(blocks[1]).value();
    check_blocks(1, 1);

    closed.open();
    r.main.finish().value();
    check_blocks(1, 0);
    CHECK(heap.stats().cached_bytes >= 2 * size);

    heap.deallocate(blocks[2]).value();
    heap.trim().value();
    check_blocks(0, 0);
    CHECK(heap.stats().cached_bytes == 0);
    CHECK(heap.stats().slabs == 0);
}

TEMPLATE_TEST_CASE("The counters agree with the driver", "[pool][strict]", coarse_heap,
                   device_heap) {
    const rig r;
    const auto heap = TestType::make(r.gpu, {}).value();
    const strict::counters start = strict::counts();
    const auto check_agreement = [&] {
        const umem::heap_stats own = heap.stats();
        const auto seen = [&, now = strict::counts()](std::size_t strict::counters::* count) {
            return now.*count - start.*count;
        };
        using count = strict::counters;
        CHECK(own.reserved_bytes == seen(&count::live_bytes));
        CHECK(own.slabs == seen(&count::live_allocations));
        if (heap.plan().needs_maps && !facts::has_map_calls) {
            CHECK(own.driver_calls >=
                  seen(&count::allocations) + seen(&count::frees) + seen(&count::prefetches));
            return;
        }
        CHECK(own.bytes_to_device == seen(&count::bytes_to_device));
        CHECK(own.bytes_to_host == seen(&count::bytes_to_host));
        CHECK(own.driver_calls == seen(&count::allocations) + seen(&count::frees) +
                                      seen(&count::maps) + seen(&count::unmaps));
    };
    for (const std::size_t bytes : {100UL, 40 * kib, 2 * mib}) {
        const block_list blocks = new_blocks(heap, 10, bytes);
        check_agreement();
        use_block(r.main, blocks[0]);
        r.main.finish().value();
        check_agreement();
        free_all(heap, blocks);
    }
    heap.trim().value();
    check_agreement();
}

} // namespace
} // namespace suite::pool
