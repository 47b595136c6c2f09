// Dropping buffers and views, and what they keep alive.
#include "helpers.hpp"

#include <functional>

namespace suite::buffers {
namespace {

/// Whether a run of new buffers gets the memory at `freed`.
bool is_reused(const some_heap& heap, const int* freed) {
    std::vector<ints> made;
    while (made.size() < 100) {
        made.push_back(heap.make_buffer<int>(1).value());
    }
    return std::ranges::count(made, freed, &ints::device_data) != 0;
}

POLICY_CASE(drop_pending, "Dropping a buffer never waits, and its work still has it",
            BUFFER_VARIANTS) {
    const ints seen = new_buffer(heap, {0});
    watched_gate held(r);
    ints values = new_busy_buffer(heap, r.main, held);
    pick(r.main, seen, values).value();
    const int* address = values.device_data();
    const std::size_t calls = strict::counts().calls;
    drop(values);
    CHECK(strict::counts().calls == calls);
    CHECK(heap.stats().pending_bytes > 0);
    CHECK_FALSE(is_reused(heap, address));
    const ints successor = new_buffer(heap, {-1}); // It must not get a host side in use, either.

    held.open();
    CHECK(contents(seen) == numbers{11});
    r.main.finish().value();
    CHECK(heap.stats().pending_bytes == 0);
}

POLICY_CASE(two_users, "A dropped buffer outlasts its work on each queue", BUFFER_LAYOUTS) {
    const queue other = r.make_queue();
    const ints seen = new_buffer(heap, {0});
    ints values = new_buffer(heap, {1});
    const int* address = values.device_data();
    watched_gate held(r);
    stall(other, held);
    pick(other, seen, values).value();
    CHECK(seen_by_device(r.main, heap, values) == 1);
    drop(values);
    CHECK_FALSE(is_reused(heap, address));
    held.open();
    CHECK(contents(seen) == numbers{1});
}

FIELD_POLICY_CASE(drop_in_callback, "A buffer's last handle may go in a driver callback",
                  BUFFER_VARIANTS) {
    std::promise<void> dropped;
    watched_gate held(r);
    ints values = new_busy_buffer(heap, r.main, held);
    const event end = r.main.record().value();
    must_succeed(platform::call_after(r.main.native(), end.native(), [&] {
        drop(values);
        dropped.set_value();
    }));
    held.open();
    r.main.finish().value();
    dropped.get_future().wait();
    CHECK(heap.stats().live_bytes == 0);
}

POLICY_CASE(drop_in_callable, "A buffer's last handle may go in the submit that names it",
            BUFFER_LAYOUTS) {
    ints values = new_buffer(heap, {1});
    int* address = values.device_data();
    watched_gate held(r);
    stall(r.main, held);
    const auto drop_then_launch = [&] {
        drop(values);
        return launch_add(r.main, address, 10);
    };
    r.main.submit({read_write(values)}, drop_then_launch).value();
    CHECK_FALSE(is_reused(heap, address));
}

TEST_CASE("A host task may hold the last handle of a buffer, and so of its heap", "[buffers]") {
    const rig r(either_order());
    const std::size_t before = strict::counts().live_allocations;
    std::size_t size = 0;
    watched_gate held(r);
    r.main
        .host_task({}, [&size, last = new_busy_buffer(r.make_heap(), r.main, held,
                                                      3)] { size = last.size(); })
        .value();
    held.open();
    r.main.finish().value();
    CHECK(size == 3);
    CHECK(pool::eventually([&] {
        r.gpu.finish().value();
        return strict::counts().live_allocations == before;
    }));
}

POLICY_CASE(view_outlives, "A view keeps its buffer, and moves without closing", BUFFER_LAYOUTS) {
    ints values = new_buffer(heap, {1});
    add_to(r.main, values, 10).value();
    auto view = values.host(access::read_write).value();
    drop(values);
    auto moved = std::move(view);
    heap.trim().value();
    const ints successor = new_buffer(heap, {-1});
    CHECK(moved[0] == 11);

    moved = successor.host(access::write).value();
    check_error(add_to(r.main, successor, 1), errc::view_open);
    moved.close();
    moved.close();
    CHECK(moved.empty());
    CHECK(add_to(r.main, successor, 1));
}

TEST_CASE("A buffer, its view and their owners may go in any order", "[buffers]") {
    platform::session& session = the_session();
    std::array order{0UL, 1UL, 2UL, 3UL};
    do {
        CAPTURE(order);
        const strict_audit audit;
        queue_keeper natives(session);
        device gpu = adopt_device(session.arguments()).value();
        queue on = natives.adopt_new(gpu);
        coarse_heap heap = coarse_heap::make(gpu, {}).value();
        gate held(session);
        auto view = new_buffer(heap, {7}).host(access::read).value();
        ints busy = new_busy_buffer(heap, on, held);

        const std::array<std::function<void()>, 4> drops{
            [&] { drop(gpu), drop(on); }, [&] { drop(heap); }, [&] { drop(busy); },
            [&] {
                expect(view[0] == 7, "the view is still valid");
                view.close();
            }};
        drops[order[0]]();
        drops[order[1]]();
        drops[order[2]]();
        check_waits_for(held, drops[order[3]]);
    } while (std::next_permutation(order.begin(), order.end()));
}

TEST_CASE("A buffer works after every other handle has gone", "[buffers]") {
    rig r;
    const ints values = new_buffer(r.heap, {1});
    add_to(r.main, values, 10).value();
    drop(r.heap);
    drop(r.main);
    drop(r.gpu);
    CHECK(contents(values) == numbers{11});
}

void check_refused(const rig& r, const ints& values, errc code) {
    check_error(values.host(access::read), code);
    check_error(values.host(access::discard, {0, 0}), code);
    check_error(r.main.submit({umem::read(values)}, must_not_run), code);
    check_error(r.heap.make_buffer<int>(1), code);
    check_error(r.heap.make_buffer<int>(0), code);
}

TEST_CASE("shutdown waits for buffers' work, and frees those that are left", "[buffers]") {
    const rig r;
    const std::size_t before = strict::counts().live_allocations;
    gate held = r.make_gate();
    const ints values = new_busy_buffer(r.heap, r.main, held);
    CHECK(check_waits_for(held, [&] { return r.gpu.shutdown(); }));
    CHECK(strict::counts().live_allocations == before);
    CHECK(r.heap.stats().reserved_bytes == 0);
    check_refused(r, values, errc::closed);
}

TEST_CASE("After abandon no buffer calls the driver or waits", "[buffers][leaks][field]") {
    rig r;
    r.audit.leaks_expected = true;
    const queue_handle native = r.main.native();
    watched_gate held(r);
    numbers origin{1};
    std::size_t calls = 0;
    {
        const ints values = new_busy_buffer(r.heap, r.main, held);
        const ints written_back = r.heap.make_buffer_over(origin).value();
        add_to(r.main, written_back, 10).value();
        calls = strict::counts().calls;
        r.gpu.abandon();
        check_refused(r, values, errc::closed);
        check_error(written_back.write_back(), errc::closed);
    }
    CHECK(strict::counts().calls == calls);
    CHECK(origin == numbers{1});
    held.open();
    CHECK(platform::drain(native) == success);
}

TEST_CASE("A view that finds the device lost says so, as do all later calls", "[strict]") {
    const rig r;
    const ints on_host = new_buffer(r.heap, {1});
    const ints values = new_buffer(r.heap, {1});
    add_to(r.main, values, 10).value();
    drain_unseen(r.main);
    strict::lose_device();
    check_refused(r, values, errc::device_lost);
    check_refused(r, on_host, errc::device_lost);
}

} // namespace
} // namespace suite::buffers
