// Which work a wait, a marker or an unmap stands behind, where two orders are easy to confuse.
#include "helpers.hpp"

namespace suite::ordering {
namespace {

TEST_CASE("A finish that maps also waits for work that was enqueued without umem") {
    const rig r(either_order());
    const device_heap aside = r.make_device_heap({.named_only = true});
    int* unseen = new_ints(aside);
    int* value = new_int(r.heap, 1);
    add(r.main, value, 10).value();
    watched_gate held(r);
    must_succeed(platform::store_after(held, r.main.native(), unseen, 5));
    check_waits_for(held, [&] { return r.main.finish(); }).value();
    CHECK(*value == 11);
    CHECK(read_back(r.main, unseen) == 5);
}

TEST_CASE("A queue that has followed an event gives back that event's heaps") {
    const rig r;
    const queue follower = r.make_queue();
    int* value = new_int(r.heap, 1);
    add(r.main, value, 10).value();
    follower.wait_for(r.main.record().value()).value();
    watched_gate held(r);
    stall(r.main, held);
    add(r.main, value, 100).value(); // So the heap is not given back for being idle.
    check_waits_for(held, [&] { return follower.finish(); }).value();
    CHECK(*value == 111);
}

TEST_CASE("An event recorded inside a callable does not stand for its submit") {
    const rig r;
    watched_gate held(r);
    std::optional<event> early;
    const auto record_then_stall = [&] {
        early = r.main.record().value();
        return held.hold(r.main.native());
    };
    r.main.submit({}, no_work).value(); // The event does stand for this one.
    r.main.submit({}, record_then_stall).value();
    early->wait().value();
    check_waits_for(held, [&] { return r.gpu.finish(); }).value();
}

TEST_CASE("An event does not stand for the very next submit") {
    const rig r;
    r.main.submit({}, no_work).value();
    const event early = r.main.record().value();
    watched_gate held(r);
    stall(r.main, held);
    check_waits_for(held, [&] { return r.gpu.finish(); }).value();
}

TEST_CASE("A shutdown waits for a callable on an in-order queue") {
    const rig r;
    std::future<umem::result<void>> shutting_down;
    const auto outlast_shutdown = [&] {
        shutting_down = elsewhere([&] { return r.gpu.shutdown(); });
        CHECK(shutting_down.wait_for(std::chrono::milliseconds(200)) ==
              std::future_status::timeout);
        return success;
    };
    r.main.submit({}, outlast_shutdown).value();
    shutting_down.get().value();
}

TEST_CASE("A new block does not bring back a slab that pending work uses") {
    const rig r;
    int* busy = new_int(r.heap, 1);
    add(r.main, busy, 10).value();
    r.main.finish_without_remap().value();
    watched_gate held(r);
    stall(r.main, held);
    add(r.main, busy, 100).value();
    const int* fresh = new_int(r.heap, 2);
    CHECK(r.heap.stats().slabs == 2);
    held.open();
    r.main.finish().value();
    CHECK(*busy == 111);
    CHECK(*fresh == 2);
}

TEST_CASE("A blocking copy waits for what an earlier callable enqueues after it") {
    const rig r;
    const device_heap on_device = r.make_device_heap();
    int* values = new_ints(on_device, 2);
    r.main.fill(values, 7, 1).value();
    watched_gate held(r);
    std::future<umem::result<void>> copying;
    const auto stall_behind_copy = [&] {
        copying =
            elsewhere([&] { return r.main.copy_and_finish(values + 1, values, sizeof(int)); });
        CHECK(is_blocked(copying));
        return held.hold(r.main.native());
    };
    r.main.submit({}, stall_behind_copy).value();
    CHECK(is_blocked(copying));
    held.open();
    copying.get().value();
    CHECK(read_back(r.main, values + 1) == 7);
}

TEST_CASE("An unmap is not parked behind the submits of what was the only queue") {
    const rig r;
    int* first = new_int(r.heap, 1);
    int* second = new_int(r.heap, 2);
    add(r.main, first, 0).value();
    r.main.finish().value();
    watched_gate held(r);
    stall(r.main, held);
    add_unlisted(r.main, first, 10).value();

    const queue late = r.make_queue();
    add(late, second, 20).value();
    late.finish_without_remap().value();
    held.open();
    r.gpu.finish().value();
    CHECK(*first == 11);
    CHECK(*second == 22);
}

TEST_CASE("A dropped heap gives up the queue of its parked unmaps", "[strict]") {
    const rig r;
    const auto queues_after_parking = [&] {
        {
            const coarse_heap heap = r.make_heap({.named_only = true});
            int* value = new_int(heap, 1);
            add(r.main, value, 1).value();
            watched_gate held(r);
            stall(r.main, held);
            r.main.host_task({read_write(value)}, [value] { *value *= 10; }).value();
            add(r.main, value, 1).value();
            held.open();
            r.main.finish().value();
            CHECK(*value == 21);
        }
        r.finish_and_free();
        return strict::counts().live_queues;
    };
    const std::size_t after_one = queues_after_parking();
    CHECK(queues_after_parking() == after_one);
}

} // namespace
} // namespace suite::ordering
