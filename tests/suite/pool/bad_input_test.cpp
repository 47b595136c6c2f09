// Bad frees and bad arguments are errors, and leave the heap as it was.
#include "helpers.hpp"

#include <atomic>
#include <barrier>
#include <set>

namespace suite::pool {
namespace {

/// A free that was wrongly let through would hand a block out twice, or upset the counts.
void check_intact(const auto& heap, block_list live, std::size_t bytes) {
    const block_list more = new_blocks(heap, 8, bytes);
    live.insert(live.end(), more.begin(), more.end());
    CHECK(std::set(live.begin(), live.end()).size() == live.size());
    CHECK(heap.stats().live_bytes == live.size() * bytes);
    free_all(heap, live);
    CHECK(trims_to_nothing(heap));
}

TEMPLATE_TEST_CASE("A double, interior or foreign free is refused", "[pool]", coarse_heap,
                   device_heap) {
    const std::size_t bytes = GENERATE(64UL, 4 * kib, 2 * mib);
    const bool busy = GENERATE(false, true);
    CAPTURE(bytes, busy);
    const rig r;
    const auto heap = TestType::make(r.gpu, {}).value();
    std::byte* of_another_heap = new_block(r.heap, bytes);
    std::byte* live = new_block(heap, bytes);
    gate closed = r.make_gate();
    std::byte* freed = busy ? new_busy_block(heap, bytes, r.main, closed) : new_block(heap, bytes);
    heap.deallocate(freed).value();

    const auto check_refused = [&](void* pointer, errc code, const char* text) {
        check_error(heap.deallocate(pointer), code, text);
        check_error(heap.deallocate_on(r.main, pointer), code, text);
    };
    check_refused(freed, errc::invalid_free, "freed already");
    check_refused(freed + 16, errc::invalid_free, "not allocated");
    for (const std::size_t offset : {1UL, 16UL, bytes / 2, bytes - 1}) {
        check_refused(live + offset, errc::invalid_free, "not the start");
    }
    check_refused(of_another_heap, errc::unknown_pointer, "another heap");
    check_refused(&closed, errc::unknown_pointer, "not in this heap");
    CHECK(r.gpu.find(of_another_heap));

    closed.open();
    r.main.finish().value();
    check_refused(freed, errc::invalid_free, "freed already");
    check_intact(heap, {live}, bytes);
    check_refused(freed, errc::unknown_pointer, "not in this heap");
}

TEST_CASE("Of racing frees of one block, exactly one succeeds", "[pool]") {
    constexpr std::size_t threads = 4;
    constexpr std::size_t bytes = 64;
    const rig r;
    const device_heap heap = r.make_device_heap();
    const block_list blocks = new_blocks(heap, 20'000, bytes);
    std::atomic<std::size_t> accepted{0};
    std::barrier start(threads);
    run_threads(threads, [&](std::size_t) {
        start.arrive_and_wait();
        // Losers are slower, so skipping what is gone lets them catch up with the winner.
        for (std::byte* block : blocks) {
            accepted += r.gpu.find(block) && heap.deallocate(block) ? 1 : 0;
        }
    });
    CHECK(accepted == blocks.size());
    check_intact(heap, {}, bytes);
}

TEMPLATE_TEST_CASE("A bad argument is refused", "[pool]", coarse_heap, device_heap) {
    const rig r;
    const rig stranger;
    const auto heap = TestType::make(r.gpu, {}).value();
    std::byte* live = new_block(heap, 64);
    for (const std::size_t alignment : {0UL, 3UL, 48UL, 4097UL, SIZE_MAX}) {
        const std::string named = std::to_string(alignment);
        check_error(heap.allocate(64, alignment), errc::invalid_argument, named);
        check_error(heap.allocate(0, alignment), errc::invalid_argument, "power of two");
        check_error(heap.allocate_on(r.main, 64, alignment), errc::invalid_argument, named);
    }
    check_error(heap.allocate_on(stranger.main, 64), errc::invalid_argument, "device");
    check_error(heap.deallocate_on(stranger.main, live), errc::invalid_argument, "device");
    check_error(heap.reserve(64, 0), errc::invalid_argument, "block size");
    check_error(heap.reserve(SIZE_MAX), errc::out_of_memory, std::to_string(SIZE_MAX));
    check_error(TestType::make(r.gpu, {.max_bytes = smallest_heap - 1}), errc::invalid_argument,
                "max_bytes");
    check_intact(heap, {live}, 64);
}

TEST_CASE("A heap that was moved from refuses every call", "[pool]") {
    rig r;
    const coarse_heap moved = std::move(r.heap);
    void* block = moved.allocate(64).value();
    check_error(r.heap.allocate(64), errc::invalid_argument, "moved from");
    check_error(r.heap.allocate_on(r.main, 64), errc::invalid_argument, "moved from");
    check_error(r.heap.deallocate(block), errc::invalid_argument, "moved from");
    check_error(r.heap.reserve(64), errc::invalid_argument, "moved from");
    check_error(r.heap.trim(), errc::invalid_argument, "moved from");
    CHECK(r.heap.stats().reserved_bytes == 0);
}

} // namespace
} // namespace suite::pool
