// Host tasks that need something that the submitting thread has, or that call back into umem.
#include "helpers.hpp"

#include <mutex>

namespace suite::field {
namespace {

TEST_CASE("No submit or allocation waits for a host task that needs the caller's lock", "[field]") {
    const policy_rig r(reached_by::host_and_kernels, either_order());
    const queue other = r.make_queue();
    int* value = new_int(r.heap, 1);
    std::timed_mutex interpreter;
    std::unique_lock callers_turn(interpreter);
    const auto task = [&] {
        const auto deadline = std::chrono::system_clock::now() + std::chrono::seconds(20);
        const std::unique_lock turn(interpreter, deadline);
        *value *= turn ? 2 : 0;
    };
    for (int round = 0; round < 3; ++round) {
        r.main.host_task(task).value();
        add(r.main, value, 1).value();
        other.wait_for(r.main.record().value()).value();
        add_to(other, new_buffer(r.heap, {1}), 1).value();
        r.heap.deallocate(new_int(r.heap, 0)).value();
        CHECK(r.main.record().value().status().value() == umem::event_status::pending);
    }
    callers_turn.unlock();
    r.gpu.finish().value();
    CHECK(*value == 15);
}

TEST_CASE("What a host task captured may call umem as it is destroyed", "[field]") {
    const bool refused = GENERATE(false, true);
    CAPTURE(refused);
    const policy_rig r(reached_by::commands);
    const queue on = r.make_queue();
    if (refused) {
        on.detach().value();
    }
    std::size_t left = 1;
    std::shared_ptr<void> owned(new_block(r.heap, mib), [&, extra = r.make_queue()](void* block) {
        r.heap.deallocate_on(extra, block).value();
        left = r.heap.stats().live_bytes;
    });
    CHECK(static_cast<bool>(on.host_task([last = std::move(owned)] {})) != refused);
    on.finish().value();
    CHECK(left == 0);
}

TEST_CASE("A host task's copy behind the task itself is made or refused", "[field]") {
    const bool on_own_queue = GENERATE(true, false);
    CAPTURE(on_own_queue);
    const rig r;
    const queue on = on_own_queue ? r.main : r.make_queue();
    int* value = new_int(r.heap, 1);
    int* spare = new_int(r.heap, 1);
    int copy = 0;
    umem::result<void> filled;
    umem::result<void> outcome;
    const auto task = [&] {
        filled = on.fill(spare, 5, 1);
        outcome = on.copy(&copy, value, sizeof copy);
        *value = 2;
    };
    r.main.host_task(task).value();
    r.main.finish_without_remap().value();
    r.gpu.finish().value();
    CHECK(filled);
    CHECK(*spare == 5);
    if (facts::host_copies_block) {
        check_error(outcome, errc::inside_callable, "deadlock");
    } else {
        CHECK(outcome);
        CHECK(copy == 2);
    }
}

TEST_CASE("A host task's submit does not wait for a copy that waits for the task", "[field]") {
    const bool on_own_queue = GENERATE(true, false);
    CAPTURE(on_own_queue);
    const rig r;
    const queue on = on_own_queue ? r.main : r.make_queue();
    int* value = new_int(r.heap, 1);
    const device_heap heap = r.make_device_heap();
    int* filled = new_ints(heap);
    on.fill(filled, 1, 1).value();
    std::promise<void> go;
    const std::future<void> going = go.get_future();
    umem::result<void> outcome;
    const auto task = [&] {
        going.wait();
        outcome = on.fill(filled, 2, 1);
    };
    r.main.host_task(task).value();
    auto reading = elsewhere([&] { return read_back(on, value); });
    CHECK(is_blocked(reading));
    go.set_value();
    CHECK(reading.get() == 1);
    r.main.finish().value();
    CHECK((outcome || outcome.error().code() == errc::inside_callable));
    CHECK(read_back(on, filled) == (outcome ? 2 : 1));
}

} // namespace
} // namespace suite::field
