// A lost device is reported as such on every later call.
#include "helpers.hpp"

namespace suite::ordering {
namespace {

TEST_CASE("Once a call finds the device lost, every call says so", "[strict]") {
    const rig r;
    const queue_handle spare = r.natives.make();
    int* value = new_int(r.heap, 1);
    add(r.main, value, 10).value();
    const event end = r.main.record().value();
    drain_unseen(r.main);
    const auto lost = [](const auto& outcome) {
        check_error(outcome, errc::device_lost, "lost");
        CHECK(outcome.error().driver_code() == facts::device_lost);
    };
    strict::lose_device();
    SECTION("found by a wait") {
        lost(r.main.finish());
    }
    SECTION("found by a callable") {
        lost(r.main.submit({}, [&] { return platform::drain(r.main.native()); }));
    }
    SECTION("found by a status query") {
        lost(end.status());
    }
    SECTION("found by an allocation") {
        lost(r.heap.allocate(16 * mib));
    }
    SECTION("found by a guard") {
        const umem::sync_guard guard{r.main};
    }

    // The driver answers again, but what it held cannot be trusted.
    strict::restore_device();
    lost(r.main.submit({}, must_not_run));
    lost(r.main.host_task([] {}));
    lost(r.main.fill(value, 1, 1));
    lost(r.main.record());
    lost(r.main.wait_for(end));
    lost(r.main.finish());
    lost(r.main.finish_without_remap());
    lost(r.main.already_waited());
    lost(end.wait());
    lost(end.status_without_remap());
    lost(r.heap.allocate(4));
    lost(r.heap.deallocate(value));
    lost(r.heap.trim());
    lost(r.gpu.adopt(spare));
    lost(r.gpu.finish());
    lost(coarse_heap::make(r.gpu, {}));
    strict::lose_device();
}

TEST_CASE("A wait that is under way when the device is lost says so", "[strict]") {
    const rig r;
    bool ran = false;
    watched_gate held(r);
    stall(r.main, held);
    add(r.main, new_int(r.heap, 1), 10).value();
    r.main.host_task([&] { ran = true; }).value();
    auto waiting = pending_finish(r.main);
    strict::lose_device();
    check_error(r.main.record(), errc::device_lost);
    held.open();
    check_error(waiting.get(), errc::device_lost);
    CHECK_FALSE(ran);
}

} // namespace
} // namespace suite::ordering
