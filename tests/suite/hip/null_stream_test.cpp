#include "helpers.hpp"

namespace suite::hip_cases {
namespace {

/// Runs the case with each name of the null stream.
queue adopt_null_stream(const rig& r) {
    const bool as_legacy = GENERATE(false, true);
    return r.gpu.adopt(as_legacy ? legacy_stream() : null_stream).value();
}

void check_finish_waits_for(gate& held, const queue& on) {
    check_waits_for(held, [&] { on.finish().value(); });
}

TEST_CASE("HIP null stream: its two names are one queue", "[hip]") {
    const rig r;
    CHECK(r.gpu.adopt(null_stream).value() == r.gpu.adopt(legacy_stream()).value());
}

TEST_CASE("HIP null stream: finishing it gives back what blocking streams used", "[hip]") {
    const rig r;
    const queue null = adopt_null_stream(r);
    const queue stream = r.make_queue(blocking);
    const coarse_heap own = r.make_heap({.named_only = true});
    int* value = new_int(own, 1);
    gate held = r.make_gate();
    stall(stream, held);
    add(stream, value, 2).value();
    check_finish_waits_for(held, null);
    CHECK(*value == 3);
}

TEST_CASE("HIP null stream: finishing it waits for its own work", "[hip]") {
    const rig r;
    const queue null = adopt_null_stream(r);
    int* value = new_int(r.heap, 1);
    gate held = r.make_gate();
    stall(null, held);
    add(null, value, 2).value();
    check_finish_waits_for(held, null);
    CHECK(*value == 3);
}

TEST_CASE("HIP null stream: finishing it waits for work that umem never saw", "[hip]") {
    const rig r;
    const queue null = adopt_null_stream(r);
    const bool on_null_stream = GENERATE(false, true);
    CAPTURE(on_null_stream);
    gate held = r.make_gate();
    must_succeed(held.hold(on_null_stream ? null_stream : r.natives.make(blocking)));
    check_finish_waits_for(held, null);
}

TEST_CASE("HIP null stream: finishing it skips non-blocking streams", "[hip]") {
    const rig r;
    const queue null = adopt_null_stream(r);
    const coarse_heap skipped = r.make_heap({.named_only = true});
    int* early = new_int(r.heap, 1);
    int* late = new_int(skipped, 10);
    add(r.make_queue(blocking), early, 2).value();
    watched_gate held(r);
    stall(r.main, held);
    add(r.main, late, 20).value();
    const event end = r.main.record().value();
    const std::uint64_t moved_back = skipped.stats().bytes_to_host;

    null.finish().value();
    CHECK(*early == 3);
    CHECK(end.status_without_remap().value() == event_status::pending);
    CHECK(skipped.stats().bytes_to_host == moved_back);
    held.open();
    end.wait().value();
    CHECK(*late == 30);
}

TEST_CASE("HIP null stream: a heap that a non-blocking stream shares is waited for", "[hip]") {
    const rig r;
    const queue null = adopt_null_stream(r);
    const queue stream = r.make_queue(blocking);
    int* first = new_int(r.heap, 1);
    int* second = new_int(r.heap, 10);
    add(stream, first, 2).value();
    gate held = r.make_gate();
    stall(r.main, held);
    add(r.main, second, 20).value();
    check_finish_waits_for(held, null);
    CHECK(*first == 3);
    CHECK(*second == 30);
}

TEST_CASE("HIP null stream: finishing it releases what blocking streams held back", "[hip]") {
    const rig r;
    const queue null = adopt_null_stream(r);
    const queue stream = r.make_queue(blocking);
    const device_heap heap = r.make_device_heap();
    gate held = r.make_gate();
    int* block = new_ints(heap);
    stall(stream, held);
    add(stream, block, 1).value();
    heap.deallocate(block).value();
    CHECK(heap.stats().pending_bytes > 0);
    check_finish_waits_for(held, null);
    CHECK(heap.stats().pending_bytes == 0);
}

TEST_CASE("HIP null stream: its work and a blocking stream's take turns", "[hip]") {
    const rig r;
    const queue null = adopt_null_stream(r);
    const queue stream = r.make_queue(blocking);
    int* value = new_int(r.heap, 0);
    for (int round = 1; round <= 10; ++round) {
        add(stream, value, 1).value();
        add(null, value, 10).value();
        (round % 2 == 0 ? null : stream).finish().value();
        CHECK(*value == 11 * round);
    }
}

TEST_CASE("HIP null stream: a wait for its event skips later blocking streams", "[hip]") {
    const rig r;
    const queue null = adopt_null_stream(r);
    const queue stream = r.make_queue(blocking);
    int* value = new_int(r.heap, 1);
    add(null, value, 2).value();
    const event end = null.record().value();
    const watched_gate held(r);
    stall(stream, held);
    end.wait().value();
    CHECK(*value == 3);
}

TEST_CASE("HIP null stream: idle streams add no driver call to its finish", "[hip][strict]") {
    const auto calls_with = [](std::size_t idle_streams) {
        const rig r;
        const queue null = r.gpu.adopt(null_stream).value();
        const device_heap heap = r.make_device_heap(); // A wait for maps may poll, or not.
        int* value = new_ints(heap);
        std::vector<queue> streams;
        while (streams.size() < idle_streams) {
            add(streams.emplace_back(r.make_queue(blocking)), value, 1).value();
            null.finish().value();
        }
        const std::size_t when_idle = calls_during([&] { null.finish().value(); });
        add(streams.front(), value, 1).value();
        return std::vector{when_idle, calls_during([&] { null.finish().value(); })};
    };
    CHECK(calls_with(1000) == calls_with(1));
}

TEST_CASE("HIP null stream: it is not created just to be waited on", "[hip][strict]") {
    const rig r;
    strict_hip::behave_as(GENERATE(strict_hip::rocm::v6_4, strict_hip::rocm::v7_0));
    const queue null = adopt_null_stream(r);
    int* value = new_int(r.heap, 1);
    add(r.make_queue(blocking), value, 2).value();
    null.finish().value();
    CHECK(*value == 3);
    r.gpu.finish().value();
    r.gpu.shutdown().value();
    CHECK_FALSE(strict_hip::null_stream_exists());
}

} // namespace
} // namespace suite::hip_cases
