// What it costs for memory to change hands, and when it must.
#include "machine.hpp"

namespace suite::level_zero_cases {
namespace {

std::size_t prefetches_of_round_trip(const queue& on, const umem::basic_heap<backend>& heap) {
    int* value = new_ints(heap);
    *value = 1;
    const std::size_t before = strict::counts().prefetches;
    add(on, value, 1).value();
    on.finish().value();
    CHECK(*value == 2);
    return strict::counts().prefetches - before;
}

/// How often umem polls its events depends on timing.
std::size_t calls_but_polls() {
    return strict::counts().calls - strict::calls("zeEventQueryStatus");
}

TEST_CASE("Level Zero: PinnedHost changes hands with no driver call and no copy",
          "[level-zero][strict]") {
    const std::string profile = GENERATE("minimal", "discrete", "integrated");
    machine m(profile);
    const queue on = m.make_queue(any_sort(m));
    const auto heap = m.make_heap<umem::PinnedHost>();
    CHECK(heap.plan().changes_hands == (profile == "minimal"));
    CHECK_FALSE(heap.plan().needs_maps);

    // The same work, on memory that umem does not know.
    const platform::buffer unknown(m.session, sizeof(int));
    auto* plain = static_cast<int*>(unknown.argument());
    int* value = new_ints(heap);
    const std::array named{umem::read_write(value)};
    const auto steady_calls = [&](int* target, std::span<const umem::use> uses) {
        std::size_t before = 0;
        for (int round = 0; round < 9; ++round) {
            before = calls_but_polls();
            on.submit(uses, [&] { return launch_add(on, target, 1); }).value();
            on.finish().value();
        }
        return calls_but_polls() - before;
    };
    *value = 0;
    CHECK(calls_during("zeCommandListAppendMemoryCopy",
                       [&] { CHECK(steady_calls(value, named) == steady_calls(plain, {})); }) == 0);
    CHECK(*value == 9);
}

TEST_CASE("Level Zero: CoarseGrainMapped prefetches to the device, and USM does not",
          "[level-zero][strict]") {
    machine m("discrete");
    const queue on = m.make_queue(any_sort(m));
    CHECK(prefetches_of_round_trip(on, m.make_heap<umem::CoarseGrainMapped>()) == 1);
    CHECK(prefetches_of_round_trip(on, m.make_heap<umem::USM>()) == 0);
}

TEST_CASE("Level Zero: without concurrent access a new block avoids a slab that the device has",
          "[level-zero][strict]") {
    const bool concurrent = GENERATE(false, true);
    const umem::usm_kind kind = GENERATE(umem::usm_kind::shared, umem::usm_kind::host);
    machine m(concurrent ? "integrated" : "minimal");
    const queue on = m.make_queue(any_sort(m));
    const auto heap = m.make_heap<umem::USM>({.kind = kind});
    CHECK(heap.plan().changes_hands == !concurrent);
    int* busy = new_ints(heap);
    *busy = 1;
    add(on, busy, 1).value();

    int* fresh = new_ints(heap);
    *fresh = 5; // The strict driver sees this store if the device has the allocation.
    CHECK(heap.stats().slabs == (concurrent ? 1 : 2));
    on.finish().value();
    CHECK(*busy == 2);
    CHECK(*fresh == 5);
}

TEST_CASE("Level Zero: a wait gives back a slab only when every queue has finished with it",
          "[level-zero][strict]") {
    machine m("minimal");
    const queue slow = m.make_queue(any_sort(m));
    const queue fast = m.make_queue();
    const auto heap = m.make_heap<umem::PinnedHost>();
    int* first = new_ints(heap);
    int* second = new_ints(heap);
    *first = *second = 0;
    gate closed(m.session);
    stall(slow, closed);
    add(slow, first, 1).value();
    add(fast, second, 2).value();
    check_waits_for(closed, [&] { return fast.finish(); }).value();
    CHECK(*first == 1);
    CHECK(*second == 2);
}

TEST_CASE("Level Zero: hints reach the driver only for shared memory", "[level-zero]") {
    machine m;
    const queue on = m.make_queue(any_sort(m));
    const umem::usm_kind kind =
        GENERATE(umem::usm_kind::shared, umem::usm_kind::host, umem::usm_kind::device);
    const auto heap = m.make_heap<umem::USM>({.kind = kind});
    int* values = new_ints(heap, kib);
    on.fill(values, 3, kib).value();
    const std::size_t expected = strict::active() && kind == umem::usm_kind::shared ? 1 : 0;
    CHECK(calls_during("zeCommandListAppendMemAdvise", [&] {
              on.advise(values, kib, ZE_MEMORY_ADVICE_SET_READ_MOSTLY).value();
          }) == expected);
    CHECK(calls_during("zeCommandListAppendMemoryPrefetch", [&] {
              on.migrate(values, kib, umem::location::device).value();
              on.migrate(values, kib, umem::location::host).value(); // Level Zero has no such hint.
          }) == expected);
    CHECK(read_back(on, values) == 3);
}

} // namespace
} // namespace suite::level_zero_cases
