// The order and the lifetime of umem's own lists, events and pools.
#include "../lock_probe.hpp"
#include "machine.hpp"

namespace suite::level_zero_cases {
namespace {

using umem::detail::ze_event_pools;

/// An explicit instantiation may name a private member.
std::mutex& mutex_of(ze_event_pools& pools);

template <std::mutex ze_event_pools::* Mutex>
struct mutex_finder {
    friend std::mutex& mutex_of(ze_event_pools& pools) { return pools.*Mutex; }
};

template struct mutex_finder<&ze_event_pools::mutex_>;

TEST_CASE("Level Zero: a device destroys its event pools and regular lists",
          "[level-zero][strict]") {
    const auto live = [] {
        return std::array{strict::calls("zeEventPoolCreate") - strict::calls("zeEventPoolDestroy"),
                          strict::calls("zeCommandListCreate") +
                              strict::calls("zeCommandListCreateImmediate") -
                              strict::calls("zeCommandListDestroy")};
    };
    machine m("discrete");
    const queue_handle native = m.make_native(stream_sort::regular);
    const auto before = live();
    {
        const queue on = adopt_device(m.session.arguments()).value().adopt(native).value();
        for (int round = 0; round < 3; ++round) {
            on.finish().value();
        }
        // This leaves a list spare.
        fail_call("zeCommandQueueExecuteCommandLists", 1);
        check_error(on.finish(), umem::errc::driver_failure);
        CHECK(live() != before);
    }
    CHECK(live() == before);
}

TEST_CASE("Level Zero: a regular list is reset only once the next one has ended",
          "[level-zero][strict]") {
    machine m("discrete");
    const queue on = m.make_queue(stream_sort::regular);
    on.finish().value();
    gate closed(m.session);
    must_succeed(closed.hold(on.native()));
    std::ignore = on.record().value();
    CHECK(calls_during("zeCommandListReset", [&] { std::ignore = on.record().value(); }) == 0);
    closed.open();
    on.finish().value();
    CHECK(calls_during("zeCommandListReset", [&] { on.finish().value(); }) == 1);
}

TEST_CASE("Level Zero: the event of a view's last copy is behind its earlier ones",
          "[level-zero][strict]") {
    machine m("discrete");
    const queue on = m.make_queue();
    const auto values = m.make_heap().make_buffer_from(std::array{1, 2, 3}).value();
    on.submit({umem::read_write(values)}, no_work).value();
    on.finish().value();
    CHECK(values.host(umem::access::read, {1, 1}).value()[0] == 2);

    // Two runs are left, and umem's own list does not keep them in order by itself.
    const std::size_t barriers = strict::counts().barriers;
    CHECK(values.host(umem::access::read).value()[0] == 1);
    CHECK(strict::counts().barriers == barriers + 1);
}

TEST_CASE("Level Zero: releasing an event waits for the pools' lock", "[level-zero]") {
    const machine m;
    const std::array devices{m.session.driver.device()};
    ze_event_pools pools(umem::detail::ze_read_facts(m.session.driver.context(), devices).value());
    ze_event_handle_t taken = nullptr;
    REQUIRE(pools.take(taken, 0).code == 0);
    CHECK(waits_for_lock(holding(mutex_of(pools)), [&] { pools.release(taken); }));
    pools.destroy_all();
}

} // namespace
} // namespace suite::level_zero_cases
