#include "rig.hpp"

namespace self_test {
namespace {

/// Appends a kernel that runs until the gate opens.
void run_until(rig& r, ze_command_list_handle_t on, const simulator::gate& opened) {
    ok(r.programs.launch(on, simulator::gate::kernel_name, 1, opened.id()));
}

TEST_CASE("a later command overtakes an earlier one unless a barrier holds it") {
    const bool held = GENERATE(false, true);
    rig r;
    const simulator::gate slow;
    int* value = r.host_ints();
    ze_event_handle_t stored = r.events.make();
    run_until(r, r.list, slow);
    if (held) {
        ok(barrier(r.list));
    }
    ok(store(r.list, value, 1, stored));
    CHECK(zeEventHostSynchronize(stored, held ? 5'000'000 : forever) ==
          (held ? ZE_RESULT_NOT_READY : ZE_RESULT_SUCCESS));
}

TEST_CASE("neither a signal nor a barrier with a wait list covers earlier commands") {
    rig r;
    const simulator::gate slow;
    ze_event_handle_t signalled = r.events.make();
    ze_event_handle_t passed = r.events.make();
    run_until(r, r.list, slow);
    ok(zeCommandListAppendSignalEvent(r.list, signalled));
    ok(zeCommandListAppendBarrier(r.list, passed, 1, &signalled));
    wait_for(passed);
    CHECK(zeEventQueryStatus(r.main.mark()) == ZE_RESULT_NOT_READY);
}

TEST_CASE("where engines are shared, a list holds up the others of its index") {
    const std::uint32_t index = GENERATE(0U, 1U);
    rig r({.shares_engines = true});
    ze_command_queue_desc_t description = queue_description(0);
    const owned_list stalled = r.on.make_immediate_list(description);
    description.index = index;
    const owned_list other = r.on.make_immediate_list(description);
    const std::array ends{r.events.make(), r.events.make()};
    gate closed(r.events);
    ok(closed.hold(stalled.get()));
    ok(barrier(stalled.get(), ends[0]));
    ok(barrier(other.get(), ends[1]));
    CHECK((zeEventQueryStatus(ends[1]) == ZE_RESULT_NOT_READY) == (index == 0));
    closed.open();
    std::ranges::for_each(ends, wait_for);
}

TEST_CASE("two kernels on the same bytes need a barrier") {
    const bool broken = either_way();
    rig r;
    int* value = r.host_ints();
    gate start(r.events);
    ok(start.hold(r.list));
    r.add(r.list, value);
    if (!broken) {
        ok(barrier(r.list));
    }
    r.add(r.list, value);
    start.open();
    r.drain();
    expect_breach(breach_kind::data_race, broken);
}

TEST_CASE("an in-order list needs no barrier, but needs API 1.7") {
    rig r(GENERATE("discrete", "minimal"));
    owned_list ordered;
    const std::size_t before = strict::counts().calls;
    const ze_result_t status =
        status_of([&] { ordered = r.on.make_immediate_list(queue_description(0, in_order_flag)); });
    if (r.on.info().api_minor_version < in_order_since) {
        CHECK(status != ZE_RESULT_SUCCESS);
        // An old validation layer refuses it before the driver sees it.
        expect_breach(breach_kind::unsupported, strict::counts().calls != before);
        return;
    }
    int* value = r.host_ints();
    ze_event_handle_t end = r.events.make();
    r.add(ordered.get(), value);
    r.add(ordered.get(), value);
    ok(zeCommandListAppendSignalEvent(ordered.get(), end));
    wait_for(end);
    CHECK(*value == 2);
}

TEST_CASE("two threads in one list at once is a breach") {
    const bool broken = either_way();
    rig r;
    const owned_list blocking =
        r.on.make_immediate_list(queue_description(0, 0, ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS));
    gate closed(r.events);
    const auto wait_for_calls = [start = strict::counts().calls](std::size_t count) {
        while (strict::counts().calls < start + count) {
            std::this_thread::yield();
        }
    };
    std::thread first([&] { static_cast<void>(closed.hold(blocking.get())); });
    wait_for_calls(1);
    std::thread second([&] { barrier(broken ? blocking.get() : r.list); });
    wait_for_calls(2);
    closed.open();
    first.join();
    second.join();
    expect_breach(breach_kind::concurrent_call, broken);
}

TEST_CASE("an immediate list and a kernel must outlive their commands") {
    const bool broken = either_way();
    rig r;
    owned_list list = r.on.make_immediate_list(queue_description(0));
    std::optional<kernels> programs(r.on);
    ze_event_handle_t end = r.events.make();
    ok(programs->launch(list.get(), "add", 1, r.host_ints(), 1));
    ok(barrier(list.get(), end));
    if (!broken) {
        wait_for(end);
    }
    programs.reset();
    expect_breach(breach_kind::destroyed_in_use, broken);
    list.reset();
    expect_breach(breach_kind::destroyed_in_use, broken);
    wait_for(end);
}

TEST_CASE("a destroyed list's handle is given out again") {
    const rig r;
    ze_command_list_handle_t stale = stale_handle(r.on.make_immediate_list(queue_description(0)));
    CHECK(barrier(stale) != ZE_RESULT_SUCCESS);
    expect_breach(breach_kind::released_handle);
    CHECK(r.on.make_immediate_list(queue_description(0)).get() == stale);
}

TEST_CASE("a copy-only group runs no kernels") {
    const bool broken = either_way();
    rig r;
    const stream on(r.on, r.events, stream_sort::immediate, *r.on.info().first_group(!broken));
    CHECK((r.programs.launch(on.list(), "add", 1, r.host_ints(), 1) != ZE_RESULT_SUCCESS) ==
          broken);
    expect_breach(breach_kind::unsupported, broken);
}

TEST_CASE("a kernel must exist and have all its arguments") {
    rig r;
    CHECK(r.programs.launch(r.list, "absent", 1, 0) == ZE_RESULT_ERROR_INVALID_KERNEL_NAME);
    CHECK(r.programs.launch(r.list, "add", 1, 0) == ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE);
    CHECK(r.programs.launch(r.list, "add", 1, r.host_ints()) != ZE_RESULT_SUCCESS);
    expect_breach(breach_kind::invalid_call);
}

} // namespace
} // namespace self_test
