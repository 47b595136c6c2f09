// Assigning handles, and the rarer ways into a guard, a task and a callable.
#include "helpers.hpp"

#include <latch>

namespace suite::ordering {
namespace {

TEST_CASE("An assigned queue or event is the other one") {
    const rig r;
    queue on = r.make_queue();
    event end = on.record().value();
    watched_gate held(r);
    stall(r.main, held);
    on = r.main;
    end = on.record().value();
    CHECK(on.native() == r.main.native());
    CHECK(end.status().value() == event_status::pending);
    check_waits_for(held, [&] { return end.wait(); }).value();
}

TEST_CASE("Finishing a device's guard gives the memory back") {
    const rig r;
    int* value = new_int(r.heap, 1);
    umem::sync_guard guard{r.gpu};
    watched_gate held(r);
    stall(r.main, held);
    add(r.main, value, 10).value();
    check_waits_for(held, [&] { return guard.finish(); }).value();
    CHECK(*value == 11);
}

TEST_CASE("A host task that throws what is no std::exception fails the next wait") {
    const rig r;
    r.main.host_task([] { throw 1; }).value();
    check_error(r.main.finish(), errc::work_failed, "a host task threw");
    r.main.finish().value();
}

TEST_CASE("Threads that share a slot are told apart inside callables") {
    constexpr std::size_t threads = umem::detail::thread_slots::count / 2 + 8;
    const rig r;
    const queue other = r.make_queue();
    std::latch all_have_slots(threads);
    std::mutex one_at_a_time;
    run_threads(threads, [&](std::size_t /*index*/) {
        std::unique_lock turn(one_at_a_time);
        bool refused = false;
        const auto try_to_wait = [&] {
            const umem::result<void> waited = other.finish();
            refused = !waited && waited.error().code() == errc::inside_callable;
            return success;
        };
        const bool worked = r.main.submit({}, try_to_wait) && other.finish();
        turn.unlock();
        all_have_slots.arrive_and_wait(); // A thread that ended would leave its slot to the next.
        expect(worked && refused, "a wait is refused inside the callable, and only there");
    });
}

} // namespace
} // namespace suite::ordering
