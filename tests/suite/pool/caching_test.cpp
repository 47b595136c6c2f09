// What a heap keeps from the driver: reserve, trim and max_cached_bytes.
#include "helpers.hpp"

namespace suite::pool {
namespace {

TEMPLATE_TEST_CASE("Reserved memory is allocated with no driver call", "[pool]", coarse_heap,
                   device_heap) {
    const std::size_t bytes = GENERATE(64UL, 3000UL, 4 * kib, 100 * kib, 300 * kib, 2 * mib);
    const std::size_t count = std::clamp<std::size_t>(4 * mib / bytes, 2, 5000);
    const auto reserver = GENERATE(std::launch::deferred, std::launch::async);
    CAPTURE(bytes, reserver);
    const rig r;
    const auto heap = TestType::make(r.gpu, {.max_cached_bytes = 0}).value();
    std::async(reserver, [&] { heap.reserve(count * bytes, bytes).value(); }).get();
    r.finish_and_free(); // A wait would release the memory, were it only cached.

    const std::uint64_t own_count = heap.stats().driver_calls;
    const std::size_t layer_count = strict::counts().calls;
    const block_list blocks = new_blocks(heap, count, bytes);
    CHECK(heap.stats().driver_calls == own_count);
    CHECK(strict::counts().calls == layer_count);
    free_all(heap, blocks);
    CHECK(trims_to_nothing(heap));
}

TEST_CASE("reserve keeps to the limit and counts what is cached", "[pool]") {
    const rig r;
    const coarse_heap heap = r.make_heap({.max_bytes = 2 * mib});
    heap.reserve(0).value();
    CHECK(heap.stats().reserved_bytes == 0);
    new_block(heap, mib);
    check_error(heap.reserve(mib + 1), errc::out_of_memory, "limit is 2097152");
    heap.reserve(mib).value();
    heap.reserve(mib).value();
    CHECK(heap.stats().reserved_bytes == 2 * mib);
}

TEMPLATE_TEST_CASE("At the limit reserve waits for pending frees, as allocate does", "[pool]",
                   coarse_heap, device_heap) {
    const rig r;
    const auto heap = TestType::make(r.gpu, {.max_bytes = mib}).value();
    gate closed = r.make_gate();
    heap.deallocate(new_busy_block(heap, mib, r.main, closed)).value();
    CHECK(check_waits_for(closed, [&] { return heap.reserve(mib); }));
}

TEMPLATE_TEST_CASE("At the limit reserve counts the room beside live blocks", "[pool]", coarse_heap,
                   device_heap) {
    const rig r;
    const auto heap = TestType::make(r.gpu, {.max_bytes = smallest_heap}).value();
    new_block(heap, 4 * kib);
    CHECK(heap.reserve(8 * kib));
}

TEMPLATE_TEST_CASE("trim returns finished, empty memory and nothing else", "[pool]", coarse_heap,
                   device_heap) {
    const rig r;
    const auto heap = TestType::make(r.gpu, {}).value();
    int* kept = new_ints(heap);
    r.main.fill(kept, 7, 1).value();
    r.main.finish().value();
    const std::size_t needed = heap.stats().reserved_bytes;
    free_all(heap, new_blocks(heap, 500, 4 * kib));
    free_all(heap, new_blocks(heap, 2, 3 * mib));
    CHECK(heap.stats().cached_bytes >= 6 * mib);

    heap.trim().value();
    CHECK(heap.stats().reserved_bytes == needed);
    CHECK(read_back(r.main, kept) == 7);
}

TEMPLATE_TEST_CASE("A wait returns what is cached over max_cached_bytes", "[pool]", coarse_heap,
                   device_heap) {
    const std::size_t bytes = GENERATE(from_range(small_and_large));
    const std::size_t bound = GENERATE(0UL, 3 * mib);
    const rig r;
    const auto heap = TestType::make(r.gpu, {.max_cached_bytes = bound}).value();
    for (int round = 0; round < 2; ++round) {
        const block_list blocks = new_blocks(heap, 6 * mib / bytes, bytes);
        use_block(r.main, blocks[0]);
        free_all(heap, blocks);
        r.finish_and_free();
        CHECK(heap.stats().reserved_bytes <= bound);
        CHECK(heap.stats().cached_bytes >= bound / 3);
    }
}

TEMPLATE_TEST_CASE("By default the cache follows the peak through changes of phase", "[pool]",
                   coarse_heap, device_heap) {
    const rig r;
    const auto heap = TestType::make(r.gpu, {}).value();
    for (const std::size_t bytes :
         {16 * kib, 300 * kib, mib, 3 * mib, 5 * mib, 12 * mib, 8 * kib}) {
        CAPTURE(bytes);
        free_all(heap, new_blocks(heap, 12 * mib / bytes, bytes));
        r.finish_and_free();
        const umem::heap_stats now = heap.stats();
        CHECK(now.reserved_bytes <= (now.peak_bytes * 5 / 4) + (8 * mib));
    }
    const std::uint64_t calls = heap.stats().driver_calls;
    new_blocks(heap, 1000, 8 * kib);
    CHECK(heap.stats().driver_calls == calls);
}

TEST_CASE("Blocks made between unlisted submits share slabs once the work has ended", "[pool]") {
    const rig r;
    for (int round = 0; round < 600; ++round) {
        int* value = new_ints(r.heap);
        *value = round;
        add_unlisted(r.main, value, 1).value();
        drain_unseen(r.main);
    }
    const umem::heap_stats now = r.heap.stats();
    CHECK(now.reserved_bytes <= (now.peak_bytes * 13 / 10) + (16 * mib));
}

TEMPLATE_TEST_CASE("Aligned large blocks reuse their own slabs", "[pool]", coarse_heap,
                   device_heap) {
    const rig r;
    const TestType heap = TestType::make(r.gpu, {}).value();
    const auto calls_after_round = [&] {
        block_list blocks(16);
        for (std::byte*& block : blocks) {
            block = static_cast<std::byte*>(heap.allocate(2 * mib, 2 * mib).value());
        }
        free_all(heap, blocks);
        return heap.stats().driver_calls;
    };
    calls_after_round();
    const std::uint64_t warm = calls_after_round();
    CHECK(calls_after_round() == warm);
}

} // namespace
} // namespace suite::pool
