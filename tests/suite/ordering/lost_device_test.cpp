// A lost device is reported as such on every later call.
#include "helpers.hpp"

namespace suite::ordering {
namespace {

TEST_CASE("Once a call finds the device lost, every call says so", "[strict]") {
    const rig r;
    const support::owned_queue spare = r.session.make_queue();
    int* value = new_int(r.heap, 1);
    add(r.main, value, 10).value();
    const event end = r.main.record().value();
    REQUIRE(clFinish(r.main.native()) == CL_SUCCESS);
    const auto lost = [](const auto& outcome) {
        check_error(outcome, errc::device_lost, "lost");
        CHECK(outcome.error().driver_code() == CL_OUT_OF_RESOURCES);
    };
    strict::lose_device();
    SECTION("found by a wait") {
        lost(r.main.finish());
    }
    SECTION("found by a callable") {
        lost(r.main.submit({}, [&] { return clFlush(r.main.native()); }));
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
    lost(r.gpu.adopt(spare.get()));
    lost(r.gpu.finish());
    lost(umem::make_heap<umem::CoarseGrainMapped>(r.gpu));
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

TEST_CASE("One CL_OUT_OF_RESOURCES does not lose the device", "[strict]") {
    const rig r;
    int* value = new_int(r.heap, 1);
    strict::fail_call("clEnqueueSVMUnmap", 1, CL_OUT_OF_RESOURCES);
    check_error(add(r.main, value, 10), errc::driver_failure, "CL_OUT_OF_RESOURCES");
    CHECK(read_back(r.main, value) == 1);
}

} // namespace
} // namespace suite::ordering
