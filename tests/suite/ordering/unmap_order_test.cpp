// An unmap comes before every command that needs it, and waits for no stranger.
#include "helpers.hpp"

namespace suite::ordering {
namespace {

TEST_CASE("Unflushed wait: a queue completes although another began the unmap that it needs",
          "[field]") {
    const policy_rig r(reached_by::host_and_kernels, either_order());
    const queue other = r.make_queue(GENERATE(queue_order::in_order, queue_order::out_of_order));
    int* value = new_int(r.heap, 0);
    // A heap that has made round trips may be unmapped on the submitting queue itself.
    const int round_trips = GENERATE(0, 2);
    for (int trip = 0; trip < round_trips; ++trip) {
        add(r.main, value, 1).value();
        r.main.finish().value();
    }
    *value = 5;
    r.main.submit({read_write(value)}, no_work).value();
    add(other, value, 10).value();
    drain_unseen(other);
    other.already_waited().value();
    CHECK(*value == 15);
}

/// Checks that a second queue can use a block that the first, which `hold_up` stalls, has taken.
void check_unmap_is_not_parked(void (*hold_up)(const queue&, const gate&)) {
    const policy_rig r(reached_by::host_and_kernels, either_order());
    const queue other = r.make_queue();
    int* first = new_int(r.heap, 1);
    int* second = new_int(r.heap, 2);
    if (GENERATE(false, true)) {
        add(r.main, first, 0).value();
        r.main.finish().value();
    }
    watched_gate held(r);
    hold_up(r.main, held);
    add_unlisted(r.main, first, 10).value();
    add(other, second, 20).value();
    other.finish_without_remap().value();
    held.open();
    r.gpu.finish().value();
    CHECK(*first == 11);
    CHECK(*second == 22);
}

TEST_CASE("An unmap is not parked behind another queue's submits") {
    check_unmap_is_not_parked(stall);
}

TEST_CASE("An unmap is not parked behind work that was enqueued without umem") {
    check_unmap_is_not_parked(
        [](const queue& on, const gate& until) { must_succeed(until.hold(on.native())); });
}

TEST_CASE("A submit on a heap that a pending wait is giving back keeps every value", "[strict]") {
    const rig r(either_order());
    const queue next = GENERATE(false, true) ? r.main : r.make_queue();
    int* first = new_int(r.heap, 1);
    int* second = new_ints(r.heap, mib); // In another slab, so that the wait makes two maps.
    *second = 2;
    watched_gate held(r);
    stall(r.main, held);
    add_unlisted(r.main, first, 10).value();
    auto waiting = pending_finish(r.main);
    add_unlisted(next, second, 20).value();

    // That unmap is parked, which must not hold up another heap.
    const coarse_heap aside = r.make_heap({.named_only = true});
    CHECK(read_back(r.make_queue(), new_int(aside, 3)) == 3);
    held.open();
    waiting.get().value();
    next.finish().value();
    CHECK(*first == 11);
    CHECK(*second == 22);
}

TEST_CASE("No thread remaps between a submit's unmap and its command") {
    const rig r(either_order());
    const queue other = r.make_queue();
    const queue waited_on = GENERATE(false, true) ? r.main : other;
    int* value = new_int(r.heap, 1);
    other.submit({read_write(value)}, no_work).value();
    std::future<void> waiting;
    const auto launch_late = [&] {
        elsewhere([&] { r.make_queue().finish().value(); }).get();
        waiting = elsewhere([&] { waited_on.finish().value(); });
        CHECK(is_blocked(waiting));
        return launch_add(r.main, value, 10);
    };
    r.main.submit({read_write(value)}, launch_late).value();
    waiting.get();
    CHECK(*value == 11);
}

} // namespace
} // namespace suite::ordering
