// What counts as ordering, and the rules of flushing and callbacks. The probe for "A happens
// before B" is a fill, then a map of the same allocation.
#include "rig.hpp"

#include <functional>
#include <latch>

namespace strict::test {
namespace {

/// Runs `body` in a callback of `event`, and waits for that without an OpenCL call.
void in_callback(const owned_event& event, std::function<void()> body) {
    struct job {
        std::function<void()> body;
        std::latch done{1};
    };
    const auto run = [](cl_event, cl_int, void* data) {
        const std::unique_ptr<std::shared_ptr<job>> mine{static_cast<std::shared_ptr<job>*>(data)};
        (*mine)->body();
        (*mine)->done.count_down();
    };
    const auto shared = std::make_shared<job>();
    shared->body = std::move(body);
    check(clSetEventCallback(event.get(), CL_COMPLETE, run, new auto{shared}), "callback");
    shared->done.wait();
}

} // namespace

TEST_CASE_METHOD(rig, "An out-of-order queue orders only what it is told to") {
    const bool broken = GENERATE(false, true);
    const auto unrelated = marker(unordered);
    const auto filled = fill(unordered, block, 0);
    events after;
    owned_event held;
    SECTION("a barrier holds later commands, a marker does not") {
        held = broken ? marker(unordered) : barrier(unordered);
    }
    SECTION("a barrier with a list covers only the list") {
        barrier(unordered, {broken ? unrelated.get() : filled.get()});
    }
    SECTION("a marker covers all earlier commands, unless it has a list") {
        held = marker(unordered, broken ? events{unrelated.get()} : events{});
        after = {held.get()};
    }
    SECTION("a host wait covers only its event") {
        wait(broken ? unrelated : filled);
    }
    map(unordered, block, block_bytes, read_write, after);
    expect_breach_if(broken, breach_kind::unordered_map);
}

TEST_CASE_METHOD(rig, "A host wait orders what comes after it, on any queue") {
    const bool broken = GENERATE(false, true);
    const auto filled = fill(first, block, 0);
    const owned_queue& waited = broken ? unordered : first;
    SECTION("clFinish") {
        finish(waited);
    }
    SECTION("clWaitForEvents") {
        wait(marker(waited));
    }
    SECTION("a blocking call") {
        clEnqueueSVMMap(waited.get(), CL_TRUE, read_write, allocate(), 1, 0, nullptr, nullptr);
    }
    SECTION("a callback") {
        const auto marked = marker(waited);
        flush(waited);
        in_callback(marked, [] {});
    }
    SECTION("but not a poll") {
        flush(first);
        poll_until_ended(filled);
        wait(marker(waited));
    }
    map(second, block);
    expect_breach_if(broken, breach_kind::unordered_map);
}

TEST_CASE_METHOD(rig, "Order passes through a third queue") {
    const bool broken = GENERATE(false, true);
    const auto early = marker(first);
    const auto filled = fill(first, block, 0);
    flush(first);
    const auto relay = marker(unordered, {broken ? early.get() : filled.get()});
    flush(unordered);
    map(second, block, block_bytes, read_write, {relay.get()});
    expect_breach_if(broken, breach_kind::unordered_map);
}

TEST_CASE_METHOD(rig, "A user event carries what the host had waited for when it was set") {
    const bool broken = GENERATE(false, true);
    support::gate gate{context};
    map(second, block, block_bytes, read_write, {gate.event()}); // Enqueued before the fill.
    fill(first, block, 0);
    if (broken) {
        gate.open();
    }
    finish(first);
    gate.open();
    finish(second);
    expect_breach_if(broken, breach_kind::unordered_map);
}

TEST_CASE_METHOD(rig, "A queue is flushed before another waits on it") {
    const bool broken = GENERATE(false, true);
    flush(first); // Too early to count.
    const auto marked = marker(first);
    owned_queue& flushed = broken ? unordered : first;
    SECTION("clFlush") {
        flush(flushed);
    }
    SECTION("a wait") {
        wait(marker(flushed));
    }
    SECTION("a release") {
        flushed.reset();
    }
    marker(second, {marked.get()});
    expect_breach_if(broken, breach_kind::unflushed_wait);
}

TEST_CASE_METHOD(rig, "Polling does not flush") {
    const bool broken = GENERATE(false, true);
    const auto marked = marker(first);
    CHECK(status_of(marked) == CL_QUEUED); // One look is no breach.
    if (!broken) {
        flush(first);
    }
    poll_until_ended(marked);
    expect_breach_if(broken, breach_kind::unflushed_poll);
}

TEST_CASE_METHOD(rig, "A callback may not block") {
    const bool broken = GENERATE(false, true);
    const auto marked = marker(first);
    flush(first);
    std::function<void()> body;
    SECTION("clFinish") {
        body = [&] { broken ? finish(second) : flush(second); };
    }
    SECTION("clWaitForEvents") {
        body = [&] { broken ? wait(marked) : status_of(marked); };
    }
    SECTION("a blocking map") {
        body = [&] {
            clEnqueueSVMMap(second.get(), broken ? CL_TRUE : CL_FALSE, read_write, block, 1, 0,
                            nullptr, nullptr);
        };
    }
    SECTION("making a queue") {
        body = [&] { second = broken ? session().make_queue() : nullptr; };
    }
    in_callback(marked, body);
    expect_breach_if(broken, breach_kind::blocking_in_callback);
}

} // namespace strict::test
