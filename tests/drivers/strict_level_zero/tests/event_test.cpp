#include "rig.hpp"

namespace self_test {
namespace {

TEST_CASE("an event is signalled until it is reset") {
    rig r;
    ze_event_handle_t event = r.events.make();
    CHECK(zeEventQueryStatus(event) == ZE_RESULT_NOT_READY);
    CHECK(zeEventHostSynchronize(event, 1000) == ZE_RESULT_NOT_READY);
    ok(zeEventHostSignal(event));
    ok(zeEventQueryStatus(event));
    ok(zeEventHostReset(event));
    CHECK(zeEventQueryStatus(event) == ZE_RESULT_NOT_READY);
}

TEST_CASE("a wait may come before the command that signals its event") {
    rig r;
    stream other(r.on, r.events, stream_sort::immediate, 0);
    int* value = r.host_ints();
    ze_event_handle_t stored = r.events.make();
    ok(zeCommandListAppendWaitOnEvents(r.list, 1, &stored));
    r.add(r.list, value);
    ok(store(other.list(), value, 41, stored));
    r.drain();
    CHECK(*value == 42);
}

TEST_CASE("the host can only use events of a host-visible pool") {
    const bool broken = either_way();
    const rig r;
    const owned_event_pool pool =
        r.on.make_event_pool(1, broken ? 0 : ZE_EVENT_POOL_FLAG_HOST_VISIBLE);
    const owned_event event = make_event(pool, 0);
    zeEventHostSynchronize(event.get(), 1);
    expect_breach(breach_kind::invalid_call, broken);
    zeEventHostSignal(event.get());
    expect_breach(breach_kind::invalid_call, broken);
}

TEST_CASE("only an event with host scope shows the host what a kernel wrote") {
    const bool broken = either_way();
    rig r;
    const owned_event_pool pool = r.on.make_event_pool(1);
    const owned_event end =
        make_event(pool, 0, broken ? ZE_EVENT_SCOPE_FLAG_DEVICE : ZE_EVENT_SCOPE_FLAG_HOST);
    int* value = r.shared_ints();
    r.add(r.list, value, 7);
    ok(barrier(r.list, end.get()));
    wait_for(end.get());
    CHECK((*value == 7) == !broken);
    r.drain();
    expect_breach(breach_kind::host_access, broken);
}

TEST_CASE("signalling an event twice is a breach") {
    const bool broken = either_way();
    const bool from_host = GENERATE(false, true);
    rig r;
    ze_event_handle_t event = r.main.mark();
    wait_for(event);
    if (!broken) {
        ok(zeEventHostReset(event));
    }
    ok(from_host ? zeEventHostSignal(event) : zeCommandListAppendSignalEvent(r.list, event));
    expect_breach(breach_kind::invalid_call, broken);
}

TEST_CASE("an event must not be reset or destroyed while a command may use it") {
    const bool broken = either_way();
    const bool waited_on = GENERATE(false, true);
    const bool destroyed = GENERATE(false, true);
    rig r;
    const owned_event_pool pool = r.on.make_event_pool(1);
    owned_event event = make_event(pool, 0);
    ze_event_handle_t handle = event.get();
    if (waited_on) {
        ok(zeCommandListAppendWaitOnEvents(r.list, 1, &handle));
        ok(zeEventHostSignal(handle));
        wait_for(handle); // That says nothing of the command that waits.
    } else {
        ok(barrier(r.list, handle));
    }
    if (!broken) {
        r.drain();
    }
    ok(destroyed ? zeEventDestroy(event.release()) : zeEventHostReset(handle));
    expect_breach(breach_kind::destroyed_in_use, broken);
}

TEST_CASE("a destroyed event cannot be used") {
    const rig r;
    const owned_event_pool pool = r.on.make_event_pool(1);
    ze_event_handle_t stale = stale_handle(make_event(pool, 0));
    CHECK(barrier(r.list, stale) != ZE_RESULT_SUCCESS);
    expect_breach(breach_kind::released_handle);
}

TEST_CASE("a place in a pool holds one event") {
    const std::uint32_t place = GENERATE(0U, 1U, 2U);
    const rig r;
    const owned_event_pool pool = r.on.make_event_pool(2);
    const owned_event first = make_event(pool, 0);
    CHECK((status_of([&] { make_event(pool, place); }) == ZE_RESULT_SUCCESS) == (place == 1));
    expect_breach(breach_kind::invalid_call, place != 1);
}

TEST_CASE("a pool must outlive its events") {
    const bool broken = either_way();
    const rig r;
    owned_event_pool pool = r.on.make_event_pool(1);
    owned_event event = make_event(pool, 0);
    if (!broken) {
        event.reset();
    }
    pool.reset();
    expect_breach(breach_kind::destroyed_in_use, broken);
}

} // namespace
} // namespace self_test
