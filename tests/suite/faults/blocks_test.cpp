// Allocating, freeing and trimming, with a fault at each step in turn.
#include "trial.hpp"

namespace suite::faults {
namespace {

/// Frees every other block first, which leaves holes, and holds frees back behind work.
void churn(trial& t) {
    constexpr std::array<std::size_t, 8> sizes{4,         100 * kib, 100 * kib, 100 * kib,
                                               100 * kib, 100 * kib, 2 * mib,   700};
    std::array<int*, sizes.size()> blocks{};
    t.begin();
    for (std::size_t index = 0; index < sizes.size(); ++index) {
        blocks[index] = t.new_block(static_cast<int>(index), sizes[index]);
    }
    void* aligned = t.must([&] { return t.heap.allocate(64, 8 * kib); });
    t.add(t.r.main, blocks[0], 10, trial::naming::nothing, true);
    for (std::size_t index = 1; index < sizes.size(); index += 2) {
        t.free(blocks[index]);
    }
    int* late = t.new_block(-1);
    t.finish(t.r.main);
    t.must([&] { return t.heap.trim(); });
    CHECK(*late == -1);
    for (std::size_t index = 0; index < sizes.size(); index += 2) {
        CHECK(*blocks[index] == (index == 0 ? 10 : static_cast<int>(index)));
        t.free(blocks[index]);
    }
    t.free(aligned);
    t.free(late);
    t.must([&] { return t.heap.trim(); });
}

TEST_CASE("Any step of allocating, freeing and trimming may fail", "[strict][.sweep]") {
    sweep(churn);
}

TEST_CASE("Any step of frees that work holds back may fail", "[strict][.sweep]") {
    sweep(churn, {.make_heap = policies::pinned_host::make,
                  .faults = {fault::host_allocation, fault::host_allocations}});
}

TEST_CASE("Any step of reserving, and of reclaiming under a limit, may fail", "[strict][.sweep]") {
    const auto limited = [](const device& gpu) -> umem::result<some_heap> {
        return some_heap(coarse_heap::make(gpu, {.max_bytes = 2 * mib}).value());
    };
    const auto scenario = [](trial& t) {
        t.begin();
        t.must([&] { return t.heap.reserve(200 * kib); });
        int* first = t.new_block(1, 1 * mib);
        t.add(t.r.main, first, 1, trial::naming::block, true);
        t.free(first);
        int* second = t.new_block(2, 1500 * kib); // Needs the first's memory, and the reserve's.
        t.add(t.r.main, second, 20, trial::naming::block, true);
        t.finish(t.r.main);
        CHECK(*second == 22);
        t.free(second);
    };
    sweep(scenario, {.make_heap = limited});
}

TEST_CASE("Any step of queue-ordered allocation may fail", "[strict][.sweep]") {
    sweep([](trial& t) {
        const queue& on = t.r.main;
        const device_heap scratch = t.r.make_device_heap();
        int* sum = t.new_block(0);
        t.begin();
        for (int round = 1; round <= 2; ++round) {
            void* block = t.must([&] { return scratch.allocate_on(on, 4 * kib); });
            t.must([&] { return on.fill(block, round, 1); });
            t.must([&] { return on.copy(sum, block, sizeof(int)); });
            t.must([&] { return scratch.deallocate_on(on, block); });
        }
        t.finish(on);
        CHECK(*sum == 2);
        t.must([&] { return scratch.trim(); });
        CHECK(scratch.stats().reserved_bytes == 0);
        t.free(sum);
    });
}

TEST_CASE("With no host memory at all, frees work, and their blocks wait for their work") {
    const rig r;
    const device_heap heap = r.make_device_heap();
    std::vector<void*> blocks(300);
    for (std::size_t index = 0; index < blocks.size(); ++index) {
        blocks[index] = heap.allocate(index % 50 == 0 ? 300 * kib : 48 * (1 + (index % 7))).value();
    }
    ordering::watched_gate held(r);
    const bool behind_work = GENERATE(false, true);
    if (behind_work) {
        r.main.submit([&] { return held.hold(r.main.native()); }).value();
    }
    const std::size_t reserved = heap.stats().reserved_bytes;

    bool all_freed = true;
    fail_allocations(1, SIZE_MAX / 2);
    for (const std::size_t first : {0U, 1U}) {
        for (std::size_t index = first; index < blocks.size(); index += 2) {
            all_freed = heap.deallocate(blocks[index]) && all_freed;
        }
    }
    const bool needed_memory = !allocation_failure_pending();
    fail_allocations(0);
    CHECK(all_freed);
    CHECK(needed_memory);
    CHECK(heap.stats().live_bytes == 0);
    check_error(heap.deallocate(blocks[1]), errc::invalid_free);

    heap.trim().value();
    CHECK(heap.stats().reserved_bytes == (behind_work ? reserved : 0));
    held.open();
    r.main.finish().value();
    heap.trim().value();
    CHECK(heap.stats().reserved_bytes == 0);
}

} // namespace
} // namespace suite::faults
