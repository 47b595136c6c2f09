// What a launch costs in driver calls does not grow with what it does not use.
#include "helpers.hpp"

namespace suite::ordering {
namespace {

constexpr int trips = 16;

struct call_counts {
    std::size_t pool_queries; ///< Level Zero's event pool asks which events it can use again.
    std::size_t others;       ///< A wait that polls counts as one, however long it takes.
};

call_counts calls_so_far() {
    const std::size_t queries = strict::calls("zeEventQueryStatus");
    const std::size_t polls =
        strict::calls("hipEventQuery") + strict::calls("hipStreamIsCapturing");
    return {queries, strict::counts().calls - queries - polls};
}

/// The driver calls of a round trip that names `value`. A pool's upkeep adds to some, so it is the
/// least of several.
call_counts calls_of_round_trip(const rig& r, int* value) {
    strict::set_schedule(strict::schedule::late); // So that no count depends on timing.
    call_counts least{SIZE_MAX, SIZE_MAX};
    for (int trip = 0; trip < trips; ++trip) {
        r.main.finish().value();
        const call_counts before = calls_so_far();
        add(r.main, value, 1).value();
        // So that the count does not depend on whether a status query finds the work done.
        drain_unseen(r.main);
        r.main.finish().value();
        const call_counts after = calls_so_far();
        least.pool_queries = std::min(least.pool_queries, after.pool_queries - before.pool_queries);
        least.others = std::min(least.others, after.others - before.others);
    }
    return least;
}

void check_same_cost(const call_counts& large, const call_counts& small) {
    CHECK(large.others == small.others);
    // The pool asks after up to two events each time that it hands one out.
    CHECK(large.pool_queries <= small.pool_queries + 16);
}

TEST_CASE("Launch cost: the same driver calls with 1 and 100,000 blocks", "[strict][field]") {
    const policy_rig r(reached_by::kernels);
    int* value = new_ints(r.heap, 16);
    r.main.fill(value, 0, 1).value();
    const call_counts alone = calls_of_round_trip(r, value);
    for (int blocks = 1; blocks < 100'000; ++blocks) {
        new_ints(r.heap, 16);
    }
    check_same_cost(calls_of_round_trip(r, value), alone);
    CHECK(read_back(r.main, value) == 2 * trips);
}

TEST_CASE("Launch cost: the same driver calls with 1 and 1,000 idle queues", "[strict][field]") {
    const rig r;
    int* value = new_int(r.heap, 0);
    std::vector<queue> idle;
    const auto calls_beside = [&](std::size_t count) {
        while (idle.size() < count) {
            idle.emplace_back(r.make_queue()).submit({read_write(value)}, no_work).value();
        }
        r.gpu.finish().value();
        return calls_of_round_trip(r, value);
    };
    const call_counts beside_one = calls_beside(1);
    check_same_cost(calls_beside(1000), beside_one);
    CHECK(*value == 2 * trips);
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

TEST_CASE("finish_using maps behind the work, so it costs no more than finish", "[strict]") {
    const rig r;
    int* value = new_int(r.heap, 0);
    const auto markers_of = [&](auto wait) {
        add(r.main, value, 1).value();
        const std::size_t before = strict::counts().markers;
        wait().value();
        return strict::counts().markers - before;
    };
    const std::size_t of_finish = markers_of([&] { return r.main.finish(); });
    CHECK(markers_of([&] { return r.gpu.finish_using(value); }) <= of_finish);
    CHECK(*value == 2);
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
