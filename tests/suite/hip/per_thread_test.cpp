#include "helpers.hpp"
#include "per_thread_default.hpp"

namespace suite::hip_cases {
namespace {

queue adopt_own_stream(const rig& r) {
    must_succeed(hipSetDevice(r.session.driver.ordinal()));
    return r.gpu.adopt(hipStreamPerThread).value();
}

TEST_CASE("HIP per-thread stream: each thread adopts another queue", "[hip]") {
    const rig r;
    const queue mine = adopt_own_stream(r);
    CHECK(mine.native() == hipStreamPerThread);
    CHECK_FALSE(elsewhere([&] { return adopt_own_stream(r); }).get() == mine);
}

TEST_CASE("HIP per-thread stream: one thread's does not wait for another's", "[hip]") {
    const rig r;
    const queue mine = adopt_own_stream(r);
    const coarse_heap theirs = r.make_heap({.named_only = true});
    int* value = new_int(theirs, 1);
    watched_gate held(r);
    stall(mine, held);
    // That thread's exit destroys its stream, which may wait for the whole device.
    std::promise<int> seen;
    std::future<int> seen_value = seen.get_future();
    auto other = elsewhere([&] {
        const queue own = adopt_own_stream(r);
        seen.set_value(add(own, value, 2) && own.finish() ? *value : -1);
    });
    CHECK(seen_value.get() == 3);
    held.open();
    other.get();
}

TEST_CASE("HIP per-thread stream: another thread's finish waits for the owner's work", "[hip]") {
    const rig r;
    const queue mine = adopt_own_stream(r);
    int* value = new_int(r.heap, 1);
    gate held = r.make_gate();
    stall(mine, held);
    add(mine, value, 2).value();
    const bool whole_device = GENERATE(false, true);
    check_waits_for(held, [&] { (whole_device ? r.gpu.finish() : mine.finish()).value(); });
    CHECK(*value == 3);
}

TEST_CASE("HIP per-thread stream: another thread cannot enqueue on it", "[hip]") {
    const rig r;
    const queue theirs = elsewhere([&] { return adopt_own_stream(r); }).get();
    int* value = new_int(r.heap, 1);
    check_error(theirs.submit(ordering::must_not_run), errc::invalid_argument, "thread");
    check_error(theirs.fill(value, 2, 1), errc::invalid_argument, "thread");
    check_error(theirs.record(), errc::invalid_argument, "thread");
    check_error(theirs.host_task([] {}), errc::invalid_argument, "thread");
    CHECK(*value == 1);
}

TEST_CASE("HIP per-thread stream: the work of threads that have exited is finished", "[hip]") {
    const rig r;
    int* value = new_int(r.heap, 0);
    // One after another, so that the system gives a new thread the identity of an old one.
    std::vector<queue> orphans;
    for (int round = 1; round <= 8; ++round) {
        orphans.push_back(elsewhere([&] {
                              const queue own = adopt_own_stream(r);
                              add(own, value, 1).value();
                              return own;
                          }).get());
        orphans.back().finish().value();
        CHECK(*value == round);
    }
}

TEST_CASE("HIP per-thread stream: a thread may exit and leave no handle", "[hip]") {
    const rig r;
    int* value = new_int(r.heap, 1);
    elsewhere([&] { add(adopt_own_stream(r), value, 2).value(); }).get();
    r.gpu.finish().value();
    CHECK(*value == 3);
}

TEST_CASE("HIP per-thread stream: it blocks, so the null stream's finish covers it", "[hip]") {
    const rig r;
    const queue null = r.gpu.adopt(null_stream).value();
    const queue mine = adopt_own_stream(r);
    int* value = new_int(r.heap, 1);
    gate held = r.make_gate();
    stall(mine, held);
    add(mine, value, 2).value();
    check_waits_for(held, [&] { null.finish().value(); });
    CHECK(*value == 3);
}

TEST_CASE("HIP per-thread stream: a file built to default to it adopts it as null", "[hip]") {
    const rig r;
    const support::hip::scoped_device current(r.session.driver.ordinal());
    watched_gate held(r);
    stall(r.make_queue(blocking), held); // The real null stream would wait for this.
    const default_stream_report seen = use_per_thread_default(
        r.session.driver.ordinal(),
        [&](int* value) { return r.session.launch(hipStreamPerThread, "add", 1, {}, value, 2); },
        [&] { held.open(); });
    CHECK(seen.is_per_thread_queue);
    CHECK(seen.value == 3);
    // This file's own null stream is still the shared one.
    CHECK(r.gpu.adopt(null_stream).value().native() == null_stream);
}

} // namespace
} // namespace suite::hip_cases
