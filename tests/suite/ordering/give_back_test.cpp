// Which work a wait waits for, and which heaps it gives back.
#include "helpers.hpp"

#include <array>

namespace suite::ordering {
namespace {

struct queue_wait {
    const char* name;
    void (*run)(const queue&);
};

queue_wait any_queue_wait() {
    static const std::array<queue_wait, 6> waits{{
        {"finish", [](const queue& on) { on.finish().value(); }},
        {"guard", [](const queue& on) { const umem::sync_guard guard{on}; }},
        {"event wait", [](const queue& on) { on.record().value().wait().value(); }},
        {"event status", [](const queue& on) { poll_to_end(on.record().value()).value(); }},
        {"blocking copy",
         [](const queue& on) {
             const int ordinary = 0;
             read_back(on, &ordinary);
         }},
        {"already waited",
         [](const queue& on) {
             drain_unseen(on);
             on.already_waited().value();
         }},
    }};
    return GENERATE(from_range(waits));
}

TEST_CASE("A wait outlasts its own work while another queue uses the heap") {
    const queue_wait wait = any_queue_wait();
    CAPTURE(wait.name);
    const rig r;
    const queue other = r.make_queue();
    int* mine = new_int(r.heap, 1);
    int* theirs = new_int(r.heap, 2);
    watched_gate held(r);
    stall(other, held);
    add(other, theirs, 20).value();
    add(r.main, mine, 10).value();
    check_waits_for(held, [&] { wait.run(r.main); });
    CHECK(*mine == 11);
    CHECK(*theirs == 22);
}

TEST_CASE("Gated stranger: nothing waits for a queue that uses only another heap", "[field]") {
    const queue_wait wait = any_queue_wait();
    CAPTURE(wait.name);
    const policy_rig r(reached_by::host_and_kernels, either_order());
    const queue stranger = r.make_queue();
    const some_heap its_heap = r.make_heap({.named_only = true});
    int* theirs = new_int(its_heap, 2);
    watched_gate held(r);
    stall(stranger, held);
    add(stranger, theirs, 20).value();

    int* mine = new_int(r.heap, 1);
    add_unlisted(r.main, mine, 10).value();
    wait.run(r.main);
    CHECK(*mine == 11);
    CHECK(was_ever_taken(its_heap) == its_heap.plan().needs_maps);
    held.open();
    wait.run(stranger);
    CHECK(*theirs == 22);
}

TEST_CASE("A wait ignores a stalled queue whose work on the heap is known to have ended") {
    const rig r;
    const queue other = r.make_queue();
    int* value = new_int(r.heap, 1);
    add(other, value, 10).value();
    other.finish_without_remap().value();
    watched_gate held(r);
    stall(other, held);
    add(r.main, value, 100).value();
    r.main.finish().value();
    CHECK(*value == 111);
}

TEST_CASE("A wait gives back idle heaps that its own queue never used") {
    const queue_wait wait = any_queue_wait();
    CAPTURE(wait.name);
    const rig r;
    int* value = new_int(r.heap, 1);
    add(r.main, value, 10).value();
    const auto mapped = r.heap.stats().bytes_to_host;
    r.main.finish_without_remap().value();
    CHECK(r.heap.stats().bytes_to_host == mapped);
    wait.run(r.make_queue());
    CHECK(*value == 11);
}

TEST_CASE("A wait gives back the heaps of work that its queue waited for") {
    const queue_wait wait = any_queue_wait();
    CAPTURE(wait.name);
    const rig r;
    const queue follower = r.make_queue();
    int* value = new_int(r.heap, 1);
    add(r.main, value, 10).value();
    follower.wait_for(r.main.record().value()).value();
    wait.run(follower);
    CHECK(*value == 11);
}

TEST_CASE("Device-only memory makes a wait wait for no other queue") {
    const rig r;
    const queue other = r.make_queue();
    const device_heap on_device = r.make_device_heap();
    int* mine = new_ints(on_device);
    int* theirs = new_ints(on_device);
    watched_gate held(r);
    stall(other, held);
    other.fill(theirs, 2, 1).value();
    r.main.fill(mine, 1, 1).value();
    CHECK(read_back(r.main, mine) == 1);
}

TEST_CASE("finish waits for work that was enqueued without umem") {
    const bool remaps = GENERATE(false, true);
    const rig r(either_order());
    add(r.main, new_int(r.heap, 1), 10).value();
    r.main.finish_without_remap().value();
    watched_gate held(r);
    must_succeed(held.hold(r.main.native()));
    check_waits_for(held,
                    [&] { (remaps ? r.main.finish() : r.main.finish_without_remap()).value(); });
}

TEST_CASE("A device's finish covers a queue that was dropped or detached") {
    const bool detaches = GENERATE(false, true);
    const rig r;
    const coarse_heap aside = r.make_heap({.named_only = true});
    int* value = new_int(aside, 1);
    watched_gate held(r);
    {
        const queue passing = r.make_queue();
        stall(passing, held);
        add(passing, value, 10).value();
        if (detaches) {
            passing.detach().value();
            check_error(passing.submit(must_not_run), errc::closed, "detached");
        }
    }
    check_waits_for(held, [&] { r.gpu.finish().value(); });
    CHECK(*value == 11);
}

TEST_CASE("Maps behind a pending wait hold up a host task, but not a stranger", "[strict]") {
    const rig r;
    int* value = new_int(r.heap, 1);
    add(r.main, value, 10).value();
    const event end = r.main.record().value();
    drain_unseen(r.main);
    watched_gate held(r);
    stall(r.main, held);
    auto waiting = pending_finish(r.main);
    end.wait_without_remap().value();

    const queue other = r.make_queue();
    other.finish().value();
    int seen = 0;
    other.host_task([&] { seen = *value; }).value();
    if (facts::maps_behind_work) {
        check_waits_for(held, [&] { other.finish_without_remap().value(); });
    } else {
        other.finish_without_remap().value();
        held.open();
    }
    waiting.get().value();
    CHECK(seen == 11);
}

TEST_CASE("A wait neither waits for nor remaps what was submitted after it began", "[strict]") {
    const rig r;
    const queue other = r.make_queue();
    int* value = new_int(r.heap, 1);
    watched_gate earlier(r);
    watched_gate later(r);
    stall(r.main, earlier);
    add(r.main, value, 10).value();
    const event end = r.main.record().value();
    auto waiting = pending_wait([&] { return end.wait(); });
    other.wait_for(end).value();
    stall(other, later);
    add(other, value, 100).value();
    earlier.open();
    waiting.get().value();
    later.open();
    other.finish().value();
    CHECK(*value == 111);
}

TEST_CASE("A queue that is adopted anew for each call still gives its heaps back") {
    const rig r;
    const queue_handle native = r.natives.make();
    const auto adopted = [&] { return r.gpu.adopt(native).value(); };
    int* value = new_int(r.heap, 1);
    gate held = r.make_gate();
    stall(adopted(), held);
    add(adopted(), value, 100).value();
    if (GENERATE(false, true)) {
        static_cast<void>(r.make_queue()); // Any call that notices dropped handles.
    }
    const queue last = adopted();
    held.open();
    last.finish().value();
    CHECK(*value == 101);
    *value = 7;
    CHECK(read_back(last, value) == 7);
}

TEST_CASE("A wait gives back a heap whose recorded work its queue waited for natively") {
    const rig r;
    const queue other = r.make_queue();
    int* value = new_int(r.heap, 1);
    add(other, value, 100).value();
    const event added = other.record().value();
    const auto wait = [&] { return platform::wait_on_device(r.main.native(), added.native()); };
    r.main.submit({}, wait).value();
    r.main.finish().value();
    CHECK(*value == 101);
}

} // namespace
} // namespace suite::ordering
