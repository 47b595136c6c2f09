// Work that ends in failure. Real drivers may give up the context, so this needs the layer.
#include "../ordering/helpers.hpp"

namespace suite::ordering {
namespace {

void check_still_works(const rig& r, int* value) {
    *value = 2;
    add(r.main, value, 20).value();
    r.main.finish().value();
    CHECK(*value == 22);
}

TEST_CASE("An event reports failed work every time, with the memory back", "[strict]") {
    const bool polls = GENERATE(false, true);
    const rig r(either_order());
    int* value = new_int(r.heap, 1);
    watched_gate held(r);
    stall(r.main, held);
    add(r.main, value, 10).value();
    const event end = r.main.record().value();
    held.fail();
    if (polls) {
        check_error(poll_to_end(end), errc::work_failed);
    } else {
        check_error(end.wait(), errc::work_failed);
    }
    CHECK(*value == 1);
    check_error(end.wait_without_remap(), errc::work_failed);
    check_still_works(r, value);
}

TEST_CASE("A wait whose maps fail with the work makes them again", "[strict]") {
    const bool submits_behind = GENERATE(false, true);
    const rig r(either_order());
    int* value = new_int(r.heap, 1);
    watched_gate held(r);
    stall(r.main, held);
    add(r.main, value, 10).value();
    auto waiting = pending_finish(r.main);
    if (submits_behind) {
        add(r.main, value, 100).value();
    }
    held.fail();
    check_error(waiting.get(), errc::work_failed);
    if (submits_behind) {
        static_cast<void>(r.main.finish()); // Whether this fails too is up to the driver.
    }
    CHECK(*value == 1);
    check_still_works(r, value);
}

TEST_CASE("A host task behind failed work is skipped", "[strict]") {
    const rig r(either_order());
    int* value = new_int(r.heap, 1);
    bool ran = false;
    watched_gate held(r);
    stall(r.main, held);
    add(r.main, value, 10).value();
    r.main.host_task([&] { ran = true; }).value();
    held.fail();
    check_error(r.main.finish(), errc::work_failed);
    CHECK_FALSE(ran);
    CHECK(*value == 1);
    check_still_works(r, value);
}

TEST_CASE("A submit makes an unmap again that a wait without remap saw fail", "[strict]") {
    const rig r(either_order());
    int* value = new_int(r.heap, 1);
    strict::fail_work();
    add(r.main, value, 10).value();
    check_error(r.main.finish_without_remap(), errc::work_failed);
    add(r.main, value, 100).value();
    r.main.finish().value();
    CHECK(*value == 101);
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
