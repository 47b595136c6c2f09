// Host tasks run in queue order, with their memory mapped.
#include "helpers.hpp"

#include <memory>
#include <numeric>
#include <stdexcept>

namespace suite::ordering {
namespace {

TEST_CASE("Host tasks and kernels see each other's stores, in order") {
    const rig r(either_order());
    const bool named = GENERATE(false, true);
    const bool stalled = GENERATE(false, true);
    int* value = new_int(r.heap, 0);
    std::vector<int> seen;
    watched_gate held(r);
    if (stalled) {
        stall(r.main, held);
    }
    const auto task = [&] {
        seen.push_back(*value);
        *value *= 10;
    };
    for (int digit = 1; digit <= 3; ++digit) {
        (named ? add : add_unlisted)(r.main, value, digit, 1).value();
        (named ? r.main.host_task({read_write(value)}, task) : r.main.host_task(task)).value();
    }
    r.main.host_task(std::vector{read_write(r.heap)}, task).value();
    held.open();
    r.main.finish().value();
    CHECK(seen == std::vector{1, 12, 123, 1230});
    CHECK(read_back(r.main, value) == 12300);
}

TEST_CASE("A host task follows other queues' work on its heap") {
    const rig r(either_order());
    const queue other = r.make_queue();
    int* value = new_int(r.heap, 1);
    int seen = 0;
    watched_gate held(r);
    stall(other, held);
    add(other, value, 10).value();
    r.main.host_task({umem::read(value)}, [&] { seen = *value; }).value();
    check_waits_for(held, [&] { r.main.finish_without_remap().value(); });
    CHECK(seen == 11);
}

TEST_CASE("A running host task holds up submits on its heap, and nothing else") {
    const rig r;
    const queue other = r.make_queue(either_order());
    const coarse_heap aside = r.make_heap({.named_only = true});
    int* value = new_int(r.heap, 1);
    watched_gate held(r);
    const queue stalled = r.make_queue();
    stall(stalled, held);
    const auto slow_store = [&] {
        drain_unseen(stalled);
        *value = 5;
    };
    r.main.host_task({umem::write(value)}, slow_store).value();
    add(other, value, 10).value();
    CHECK(read_back(r.make_queue(), new_int(aside, 3)) == 3);
    check_waits_for(held, [&] { other.finish().value(); });
    CHECK(*value == 15);
}

TEST_CASE("A host task waits for a callable that another thread is inside") {
    const rig r;
    const queue other = r.make_queue();
    int* value = new_int(r.heap, 1);
    int seen = 0;
    std::future<void> starting;
    const auto launch_late = [&] {
        starting = elsewhere([&] { other.host_task([&] { seen = *value; }).value(); });
        CHECK(is_blocked(starting));
        return launch_add(r.main, value, 10);
    };
    r.main.submit(launch_late).value();
    starting.get();
    other.finish().value();
    CHECK(seen == 11);
}

TEST_CASE("A host task that throws fails the next wait, and the queue goes on") {
    const rig r;
    int* value = new_int(r.heap, 1);
    watched_gate held(r);
    stall(r.main, held);
    const auto store_and_throw = [&] {
        *value = 2;
        throw std::runtime_error("out of paper");
    };
    r.main.host_task(store_and_throw).value();
    r.main.host_task([] { throw 7; }).value();
    add(r.main, value, 10).value();
    held.open();
    check_error(r.main.finish(), errc::work_failed, "out of paper");
    CHECK(*value == 12);
    CHECK(r.main.finish());
}

TEST_CASE("A host task may be move-only, and is destroyed whether it runs or is refused") {
    const rig r;
    const auto runs = std::make_shared<int>(0);
    const auto make_task = [&] {
        return [owned = std::make_unique<std::shared_ptr<int>>(runs)] { ++**owned; };
    };
    check_error(r.main.host_task({umem::read(runs.get())}, make_task()), errc::unknown_pointer);
    r.main.host_task({}, make_task()).value();
    r.main.finish().value();
    CHECK(*runs == 1);
    CHECK(runs.use_count() == 1);
}

TEST_CASE("Host tasks in a program that never waits keep few events", "[strict]") {
    const rig r;
    int* value = new_int(r.heap, 0);
    const std::size_t before = strict::counts().live_events;
    for (int round = 0; round < 200; ++round) {
        add(r.main, value, 1).value();
        std::promise<void> ran;
        const std::future<void> task_ran = ran.get_future();
        r.main.host_task([told = std::move(ran)]() mutable { told.set_value(); }).value();
        task_ran.wait();
    }
    CHECK(strict::counts().live_events - before < 50);
    r.main.finish().value();
    CHECK(*value == 200);
}

TEST_CASE("A dropped queue's failure reaches the device's finish") {
    const rig r;
    {
        const queue other = r.make_queue();
        other.host_task({}, [] { throw std::runtime_error("boom"); }).value();
        drain_unseen(other);
    }
    // umem forgets the queue in some later call, once the task's thread has ended.
    for (int round = 0; round < 1000; ++round) {
        std::this_thread::yield();
        r.main.finish().value();
    }
    check_error(r.gpu.finish(), errc::work_failed, "boom");
}

} // namespace
} // namespace suite::ordering
