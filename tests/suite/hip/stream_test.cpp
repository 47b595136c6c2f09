// Streams that umem only borrows, and host tasks that hold them.
#include "helpers.hpp"

#include <numeric>

namespace suite::hip_cases {
namespace {

TEST_CASE("HIP streams: one may be destroyed, and its handle reused, once let go", "[hip][field]") {
    const rig r;
    int* value = new_int(r.heap, 0);
    const bool detaches = GENERATE(false, true);
    std::vector<queue> detached;
    for (int round = 1; round <= 20; ++round) {
        {
            // The sorts alternate, so that facts kept about an old stream would be wrong.
            const auto stream = r.session.driver.make_stream(round % 2 == 0 ? hipStreamDefault
                                                                            : hipStreamNonBlocking);
            const queue borrowed = r.gpu.adopt(stream.get()).value();
            add(borrowed, value, 1).value();
            if (detaches) {
                borrowed.detach().value();
                detached.push_back(borrowed);
            }
        }
        r.gpu.finish_using(value).value();
        CHECK(*value == round);
    }
    for (const queue& closed : detached) {
        CHECK_NOTHROW(closed.finish().value());
        check_error(closed.submit(ordering::must_not_run), errc::closed);
    }
}

TEST_CASE("HIP streams: an event outlives its stream", "[hip]") {
    const rig r;
    int* value = new_int(r.heap, 1);
    auto stream = r.session.driver.make_stream();
    const queue borrowed = r.gpu.adopt(stream.get()).value();
    add(borrowed, value, 2).value();
    const event end = borrowed.record().value();
    borrowed.detach().value();
    stream.reset();
    r.main.wait_for(end).value();
    add(r.main, value, 4).value();
    end.wait().value();
    CHECK(end.status().value() == event_status::done);
    CHECK(*value == 7);
}

TEST_CASE("HIP streams: thousands of host tasks can be pending", "[hip]") {
    const rig r;
    std::vector<int> expected(3000);
    std::iota(expected.begin(), expected.end(), 0);
    std::vector<int> order;
    gate held = r.make_gate();
    stall(r.main, held);
    // A real stream takes only so many commands before an enqueue blocks.
    auto enqueued = elsewhere([&] {
        for (const int place : expected) {
            r.main.host_task({}, [&order, place] { order.push_back(place); }).value();
        }
    });
    if (strict::active()) {
        enqueued.wait();
    } else {
        enqueued.wait_for(std::chrono::seconds(1));
    }
    CHECK(order.empty());
    held.open();
    enqueued.get();
    r.main.finish().value();
    CHECK(order == expected);
}

TEST_CASE("HIP streams: a host task may call HIP", "[hip]") {
    const rig r;
    int count = 0;
    r.main.host_task([&] { must_succeed(hipGetDeviceCount(&count)); }).value();
    r.main.finish().value();
    CHECK(count > 0);
}

TEST_CASE("HIP streams: a host task that waits for a gate holds up no other stream's", "[hip]") {
    const rig r;
    const queue other = r.make_queue();
    bool ran = false;
    const watched_gate held(r);
    stall(r.main, held);
    r.main.host_task({}, [] {}).value();
    other.host_task({}, [&] { ran = true; }).value();
    other.finish().value();
    CHECK(ran);
}

TEST_CASE("HIP streams: no marker goes on a stream where a pageable copy is blocked",
          "[hip][strict]") {
    const rig r;
    const device_heap heap = r.make_device_heap();
    int* block = new_ints(heap);
    watched_gate held(r);
    stall(r.main, held);
    int copy = 0;
    auto blocked = ordering::pending_wait([&] { return r.main.copy(&copy, block, sizeof copy); });
    // On AMD the copy has the stream's lock, so an event would block under umem's.
    CHECK(calls_during("hipEventRecord", [&] { heap.trim().value(); }) == 0);
    held.open();
    blocked.get().value();
    r.main.finish().value();
}

} // namespace
} // namespace suite::hip_cases
