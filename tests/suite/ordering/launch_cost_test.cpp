// What a launch costs in driver calls does not grow with what it does not use.
#include "helpers.hpp"

namespace suite::ordering {
namespace {

/// The driver calls of one round trip that names one block.
std::size_t calls_of_round_trip(std::size_t blocks, std::size_t idle_queues) {
    const rig r;
    int* value = nullptr;
    for (std::size_t index = 0; index < blocks; ++index) {
        int* block = new_ints(r.heap, 16);
        value = index == blocks / 2 ? block : value;
    }
    std::vector<queue> idle;
    while (idle.size() < idle_queues) {
        idle.emplace_back(r.make_queue()).submit({read_write(value)}, no_work).value();
    }
    r.gpu.finish().value();

    const auto round_trip = [&] {
        const std::size_t before = calls_without_polls();
        *value = 1;
        add(r.main, value, 10).value();
        // So that the count does not depend on whether a status query finds the work done.
        drain_unseen(r.main);
        r.main.finish().value();
        CHECK(*value == 11);
        return calls_without_polls() - before;
    };
    round_trip();
    return round_trip();
}

TEST_CASE("Launch cost: the same driver calls with many blocks or many idle queues", "[strict]") {
    const std::size_t least = calls_of_round_trip(1, 1);
    // A pool's upkeep depends on timing, by a few calls.
    const std::size_t slack = facts::pools_events ? least / 2 : 0;
    for (const std::size_t calls :
         {calls_of_round_trip(100'000, 1), calls_of_round_trip(1, 1000)}) {
        CHECK(calls <= least + slack);
        CHECK(calls >= least - slack);
    }
}

TEST_CASE("Submits that move nothing, and the wait after a wait, cost no map", "[strict]") {
    const rig r;
    const int* value = new_int(r.heap, 1);
    r.main.submit(no_work).value();
    for (int round = 0; round < 100; ++round) {
        check_submits_are_free(r, false, [&] {
            r.main.submit(no_work).value();
            r.main.submit({umem::read(value)}, no_work).value();
        });
    }

    r.main.finish().value();
    const std::size_t maps = strict::counts().maps;
    const std::uint64_t own_count = r.heap.stats().driver_calls;
    r.main.finish().value();
    r.gpu.finish().value();
    CHECK(strict::counts().maps == maps);
    CHECK(r.heap.stats().driver_calls == own_count);
}

TEST_CASE("A launch with no list moves slabs, not blocks", "[strict]") {
    const rig r;
    for (int block = 0; block < 1024; ++block) {
        new_ints(r.heap, 1024);
    }
    r.main.submit(no_work).value();
    r.main.finish().value();
    const strict::counters before = strict::counts();
    const std::uint64_t own_count = r.heap.stats().driver_calls;
    r.main.submit(no_work).value();
    r.main.finish().value();
    const std::size_t moved = r.has_coarse_memory() ? r.heap.stats().slabs : 0;
    CHECK(r.heap.stats().driver_calls - own_count == 2 * moved);
    if (facts::has_map_calls) {
        CHECK(strict::counts().unmaps - before.unmaps == moved);
        CHECK(strict::counts().maps - before.maps == moved);
    }
    CHECK(strict::counts().prefetches - before.prefetches <= 2 * moved);
}

} // namespace
} // namespace suite::ordering
