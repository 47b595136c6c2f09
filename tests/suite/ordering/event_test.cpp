// Events: waits, status queries and ordering between queues.
#include "helpers.hpp"

namespace suite::ordering {
namespace {

TEST_CASE("A status query never blocks, and says done only once the memory is back") {
    const policy_rig r(reached_by::host_and_kernels, either_order());
    int* value = new_int(r.heap, 1);
    watched_gate held(r);
    stall(r.main, held);
    add(r.main, value, 10).value();
    const event end = r.main.record().value();
    CHECK(end.status().value() == event_status::pending);
    CHECK(end.status_without_remap().value() == event_status::pending);
    held.open();
    poll_to_end(end).value();
    CHECK(*value == 11);

    // Asking again must not map again, which would lose this store.
    *value = 20;
    CHECK(end.status().value() == event_status::done);
    end.wait().value();
    CHECK(read_back(r.main, value) == 20);
}

TEST_CASE("Gated successor: only the wait that remaps waits for later work on the heap",
          "[field]") {
    const policy_rig r(reached_by::host_and_kernels, either_order());
    int* value = new_int(r.heap, 1);
    add(r.main, value, 10).value();
    const event end = r.main.record().value();
    watched_gate held(r);
    stall(r.main, held);
    add(r.main, value, 100).value();

    const auto mapped = r.heap.stats().bytes_to_host;
    end.wait_without_remap().value();
    CHECK(end.status_without_remap().value() == event_status::done);
    const bool changes_hands = r.heap.plan().changes_hands;
    CHECK(end.status().value() == (changes_hands ? event_status::pending : event_status::done));
    CHECK(r.heap.stats().bytes_to_host == mapped);
    if (changes_hands) {
        check_waits_for(held, [&] { end.wait().value(); });
    } else {
        end.wait().value();
        held.open();
        r.main.finish().value();
    }
    CHECK(*value == 111);
}

TEST_CASE("An event does not wait for later work on other heaps") {
    const bool polls = GENERATE(false, true);
    const rig r(either_order());
    const coarse_heap aside = r.make_heap({.named_only = true});
    int* early = new_int(r.heap, 1);
    int* late = new_int(aside, 2);
    add(r.main, early, 10).value();
    const event end = r.main.record().value();
    watched_gate held(r);
    stall(r.main, held);
    add(r.main, late, 20).value();
    if (polls) {
        poll_to_end(end).value();
    } else {
        end.wait().value();
    }
    CHECK(*early == 11);

    // The queue still owes the later heap, which will not be idle when its own work ends.
    const queue other = r.make_queue();
    watched_gate other_held(r);
    stall(other, other_held);
    other.submit({read_write(late)}, no_work).value();
    held.open();
    check_waits_for(other_held, [&] { r.main.finish().value(); });
    CHECK(*late == 22);
}

TEST_CASE("wait_for holds a queue behind an event, and not the host") {
    const rig r;
    const queue follower = r.make_queue(either_order());
    int* value = new_int(r.heap, 0);
    watched_gate held(r);
    stall(r.main, held);
    r.main.fill(value, 1, 1).value();
    follower.wait_for(r.main.record().value()).value();
    add(follower, value, 10).value();
    check_waits_for(held, [&] { follower.finish_without_remap().value(); });
    follower.finish().value();
    CHECK(*value == 11);
}

TEST_CASE("An event outlives its queue's handles") {
    const rig r;
    int* value = new_int(r.heap, 1);
    watched_gate held(r);
    const event end = [&] {
        const queue passing = r.make_queue();
        stall(passing, held);
        add(passing, value, 10).value();
        event recorded = passing.record().value();
        passing.detach().value();
        return recorded;
    }();
    check_waits_for(held, [&] { end.wait().value(); });
    CHECK(*value == 11);
}

} // namespace
} // namespace suite::ordering
