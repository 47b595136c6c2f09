// umem reuses its events and regular lists, so their number levels off.
#include "machine.hpp"

#include <set>

namespace suite::level_zero_cases {
namespace {

/// Work that uses events in each way: changing hands, recording, waiting and a host task.
void run_rounds(const queue& first, const queue& second, int* value, int rounds) {
    for (int round = 0; round < rounds; ++round) {
        *value = round;
        add(first, value, 1).value();
        second.wait_for(first.record().value()).value();
        second.host_task({umem::read_write(value)}, [value] { ++*value; }).value();
        add(second, value, 1).value();
        second.finish().value();
        REQUIRE(*value == round + 3);
    }
}

TEST_CASE("Level Zero: events and lists are reused", "[level-zero][strict]") {
    machine m("discrete");
    const stream_sort sort = any_sort(m);
    const queue first = m.make_queue(sort);
    const queue second = m.make_queue(sort);
    const auto heap = m.make_heap();
    int* value = new_ints(heap);
    const auto lists_made = [] {
        // The suite's own regular lists each come with a fence.
        return strict::calls("zeCommandListCreate") - strict::calls("zeFenceCreate") +
               strict::calls("zeCommandListCreateImmediate");
    };
    const std::size_t lists_before = lists_made();
    const std::size_t pools_before = strict::calls("zeEventPoolCreate");
    CHECK(calls_during("zeEventCreate", [&] { run_rounds(first, second, value, 500); }) <= 64);
    CHECK(strict::calls("zeEventPoolCreate") - pools_before <= 1);
    CHECK(lists_made() - lists_before <= 32);
}

TEST_CASE("Level Zero: a stalled queue does not keep other events from being reused",
          "[level-zero][strict]") {
    constexpr std::size_t held_events = 100;
    machine m("discrete");
    const stream_sort sort = any_sort(m);
    const queue stalled = m.make_queue(sort);
    const queue busy = m.make_queue(sort);
    const auto heap = m.make_heap({.named_only = true});
    int* value = new_ints(heap);
    gate closed(m.session);
    for (std::size_t count = 0; count < held_events; ++count) {
        stall(stalled, closed);
        CHECK(stalled.record()); // Dropped at once, while its barrier is pending.
    }
    run_rounds(busy, busy, value, 200);
    CHECK(calls_during("zeEventCreate", [&] { run_rounds(busy, busy, value, 500); }) <=
          held_events / 2);
}

TEST_CASE("Level Zero: an event that a stalled queue waits for is not reused", "[level-zero]") {
    machine m;
    const stream_sort sort = any_sort(m);
    const queue first = m.make_queue(sort);
    const queue second = m.make_queue(sort);
    gate closed(m.session);
    stall(second, closed);
    event_handle awaited = nullptr;
    {
        first.submit({}, no_work).value();
        const event recorded = first.record().value();
        awaited = recorded.native();
        second.wait_for(recorded).value();
        recorded.wait().value();
    }
    for (int round = 0; round < 50; ++round) {
        first.submit({}, no_work).value();
        const event next = first.record().value();
        next.wait().value();
        CHECK(next.native() != awaited);
    }
    closed.open();
    second.finish().value();
}

TEST_CASE("Level Zero: events that are held at once spill into more pools", "[level-zero]") {
    machine m;
    const queue on = m.make_queue(any_sort(m));
    std::vector<event> held;
    std::set<event_handle> natives;
    for (int count = 0; count < 700; ++count) {
        on.submit({}, no_work).value();
        natives.insert(held.emplace_back(on.record().value()).native());
    }
    on.finish().value();
    CHECK(natives.size() == held.size());
    CHECK(std::ranges::all_of(
        natives, [](event_handle next) { return zeEventQueryStatus(next) == success; }));
}

} // namespace
} // namespace suite::level_zero_cases
