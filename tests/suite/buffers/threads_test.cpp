// Buffers on many threads.
#include "helpers.hpp"

namespace suite::buffers {
namespace {

POLICY_CASE(own_buffers, "Threads with their own buffers may share a heap and a queue",
            BUFFER_LAYOUTS) {
    const std::array queues{r.main, r.make_queue()};
    const ints constant = new_buffer(heap, {7});
    run_threads(4, [&](std::size_t thread) {
        const queue& on = queues.at(thread % 2);
        for (int round = 0; round < 25; ++round) {
            const int token = static_cast<int>(thread) * 1000 + round;
            const ints values = new_buffer(heap, numbers(8, token));
            add_to(on, values, 1).value();
            expect(seen_by_device(on, heap, constant) == 7, "each queue sees the one upload");
            expect(round % 3 == 0 || contents(values) == numbers(8, token + 1),
                   "a thread gets its own values");
        }
    });
}

POLICY_CASE(shared_buffer, "Threads may view one buffer at once", BUFFER_LAYOUTS) {
    constexpr std::size_t threads = 4;
    const ints values = new_buffer(heap, numbers(2 * threads));
    for (int round = 1; round <= 10; ++round) {
        add_to(r.main, values, 1).value();
        // All read the first half, and each writes one element of the second.
        run_threads(threads, [&](std::size_t thread) {
            values.host(access::read_write, {threads + thread, 1}).value()[0] += 10;
            expect(contents(values, {0, threads}) == numbers(threads, round), "no view is stale");
        });
    }
    add_to(r.main, values, 0).value();
    CHECK(contents(values, {.first = threads}) == numbers(threads, 110));
}

POLICY_CASE(view_or_submit, "A submit that races with a view comes before it or is refused",
            BUFFER_LAYOUTS) {
    constexpr int rounds = 50;
    const ints values = new_buffer(heap, {0});
    run_threads(2, [&](std::size_t thread) {
        for (int round = 0; round < rounds; std::this_thread::yield()) {
            if (thread == 0) {
                values.host(access::read_write).value()[0] += 1000;
                ++round;
            } else if (const umem::result<void> added = add_to(r.main, values, 1); added) {
                ++round;
            } else {
                expect(added.error().code() == errc::view_open, "only the view is in the way");
            }
        }
    });
    CHECK(contents(values) == numbers{1001 * rounds});
}

POLICY_CASE(open_submit, "A view waits for a callable that is still running", BUFFER_LAYOUTS) {
    const ints values = new_buffer(heap, {1});
    std::future<numbers> viewing;
    const auto launch_late = [&] {
        viewing = elsewhere([&] { return contents(values); });
        CHECK(is_blocked(viewing));
        return launch_add(r.main, values.device_data(), 10);
    };
    r.main.submit({read_write(values)}, launch_late).value();
    CHECK(viewing.get() == numbers{11});
}

TEST_CASE("A view that waits holds up no other buffer", "[buffers]") {
    const rig r;
    const device_heap heap = r.make_device_heap();
    const ints values = new_buffer(heap, {1, 2});
    const ints stranger = new_buffer(heap, {3});
    std::future<void> writing;
    watched_gate held(r);
    r.main.submit({umem::read(values)}, [&] { return held.hold(r.main.native()); }).value();
    writing = elsewhere([&] { values.host(access::write, {1, 1}).value()[0] = 5; });
    CHECK(is_blocked(writing));
    CHECK(seen_by_device(r.make_queue(), heap, stranger) == 3);
    held.open();
    writing.get();
    CHECK(contents(values) == numbers{1, 5});
}

} // namespace
} // namespace suite::buffers
