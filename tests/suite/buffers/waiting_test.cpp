// A view waits for its own buffer's work, and for no other.
#include "helpers.hpp"

namespace suite::buffers {
namespace {

POLICY_CASE(waits_for_writer, "Every view waits for work that writes its buffer", BUFFER_VARIANTS) {
    watched_gate held(r);
    const ints values = new_busy_buffer(heap, r.main, held, 2);
    if (GENERATE(false, true)) {
        check_waits_for(held, [&] { values.host(access::discard, {0, 1}).value()[0] = 5; });
        CHECK(contents(values) == numbers{5, 11});
    } else {
        CHECK(check_waits_for(held, [&] { return contents(values); }) == numbers{11, 11});
    }
}

POLICY_CASE(two_readers, "Only a view that writes waits for readers, on every queue",
            BUFFER_LAYOUTS) {
    const std::array queues{r.main, r.make_queue()};
    const ints values = new_buffer(heap, {1});
    const std::array seen{new_buffer(heap, {0}), new_buffer(heap, {0})};
    const bool shares = can_be_shared(r, values);
    add_to(r.main, values, 10).value();
    r.main.finish().value();
    std::array<watched_gate, 2> gates{watched_gate(r), watched_gate(r)};
    for (const std::size_t index : {0U, 1U}) {
        stall(queues.at(index), gates.at(index));
        pick(queues.at(index), seen.at(index), values).value();
    }
    if (shares) {
        CHECK(contents(values) == numbers{11});
    }

    const std::size_t first = GENERATE(0U, 1U);
    gates.at(first).open();
    CHECK(contents(seen.at(first)) == numbers{11});
    check_waits_for(gates.at(1 - first), [&] { values.host(access::discard).value()[0] = 5; });
    CHECK(contents(seen.at(1 - first)) == numbers{11});
}

POLICY_CASE(gated_stranger, "A view does not wait for a stranger on another queue",
            BUFFER_VARIANTS) {
    const queue other = r.make_queue();
    watched_gate held(r);
    const ints stranger = new_busy_buffer(heap, other, held);
    add_unlisted(other, ordering::new_int(r.heap, 1), 10).value();
    const ints values = new_buffer(heap, {2});
    add_to(r.main, values, 20).value();
    values.host(access::read_write).value()[0] += 100;
    CHECK(seen_by_device(r.main, heap, values) == 122);
    held.open();
    CHECK(contents(stranger) == numbers{11});
}

POLICY_CASE(gated_successor, "A view does not wait for later work on its buffer's queue",
            BUFFER_LAYOUTS) {
    const ints values = new_buffer(heap, {1});
    const ints stranger = new_buffer(heap, {2});
    watched_gate held(r);
    const auto gated = [&] { return held.hold(r.main.native()); };
    add_to(r.main, values, 10).value();
    SECTION("that names nothing") {
        r.main.submit({}, gated).value();
    }
    SECTION("that has no use list") {
        r.main.submit(gated).value();
    }
    SECTION("that names another buffer") {
        r.main.submit({read_write(stranger)}, gated).value();
    }
    SECTION("that follows a copy") {
        r.main.fill(new_ints(r.heap), 1, 1).value();
        r.main.submit({}, gated).value();
    }
    SECTION("that waits for another queue") {
        const queue other = r.make_queue();
        stall(other, held);
        r.main.wait_for(other.record().value()).value();
    }
    SECTION("that is a host task on another queue's heap") {
        const queue other = r.make_queue();
        int* raw = ordering::new_int(r.heap, 1);
        stall(other, held);
        add(other, raw, 1).value();
        r.main.host_task({umem::read(raw)}, [] {}).value();
    }
    CHECK(contents(values) == numbers{11});
}

POLICY_CASE(later_task, "A view does not wait for a later host task", BUFFER_LAYOUTS) {
    const ints values = new_buffer(heap, {1});
    std::promise<void> release;
    add_to(r.main, values, 10).value();
    r.main.host_task({}, [released = release.get_future()] { released.wait(); }).value();
    auto viewing = elsewhere([&] { return contents(values); });
    CHECK(viewing.wait_for(std::chrono::seconds(30)) == std::future_status::ready);
    release.set_value();
    CHECK(viewing.get() == numbers{11});
}

POLICY_CASE(parked_upload, "An upload is not parked behind the queue that first needs it",
            BUFFER_LAYOUTS) {
    const queue other = r.make_queue();
    const ints values = new_buffer(heap, {1});
    const ints seen = new_buffer(heap, {0});
    watched_gate held(r);
    stall(other, held);
    pick(other, seen, values).value();
    CHECK(seen_by_device(r.main, heap, values) == 1);
    held.open();
    CHECK(contents(seen) == numbers{1});
}

POLICY_CASE(across_queues, "A view waits for a buffer that went from queue to queue",
            BUFFER_LAYOUTS) {
    const queue other = r.make_queue();
    watched_gate held(r);
    const ints values = new_busy_buffer(heap, r.main, held);
    other.wait_for(r.main.record().value()).value();
    add_to(other, values, 100).value();
    CHECK(check_waits_for(held, [&] { return contents(values); }) == numbers{111});
}

POLICY_CASE(detached_writer, "A view waits for work on a queue that has gone", BUFFER_LAYOUTS) {
    queue other = r.make_queue();
    watched_gate held(r);
    const ints values = new_busy_buffer(heap, other, held);
    if (GENERATE(false, true)) {
        other.detach().value();
    }
    drop(other);
    CHECK(check_waits_for(held, [&] { return contents(values); }) == numbers{11});
}

POLICY_CASE(view_in_task, "A host task may view a buffer that needs no wait", BUFFER_LAYOUTS) {
    const ints values = new_buffer(heap, {1});
    r.main.host_task({}, [&] { values.host(access::write).value()[0] += 1; }).value();
    r.main.finish().value();
    CHECK(seen_by_device(r.main, heap, values) == 2);
}

POLICY_CASE(task_after_kernel, "A host task's view shows the work before it", BUFFER_LAYOUTS) {
    const ints values = new_buffer(heap, {1});
    numbers seen;
    add_to(r.main, values, 10).value();
    r.main.host_task({}, [&] { seen = contents(values); }).value();
    r.main.finish().value();
    CHECK(seen == numbers{11});
}

} // namespace
} // namespace suite::buffers
