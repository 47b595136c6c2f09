// Buffers made from, and over, the caller's memory.
#include "helpers.hpp"

namespace suite::buffers {
namespace {

/// The driver call that brings a small buffer to the host.
const char* copy_call(const rig& r) {
    if (facts::under_test != facts::driver::level_zero) {
        return facts::under_test == facts::driver::hip ? "hipMemcpyAsync" : "clEnqueueSVMMemcpy";
    }
    return r.gpu.capabilities()[memory_kind::staging].concurrent
               ? "zeCommandListAppendMemoryCopy"
               : "zeCommandListAppendMemoryCopyRegion";
}

TEST_CASE("A buffer made from values is a copy of them", "[buffers]") {
    const rig r;
    numbers origin{1, 2};
    {
        const ints values = r.heap.make_buffer_from(origin).value();
        origin[0] = 5;
        add_to(r.main, values, 10).value();
        CHECK(contents(values) == numbers{11, 12});
        check_error(values.write_back(), errc::invalid_argument, "the caller's memory");
    }
    CHECK(origin == numbers{5, 2});
}

POLICY_CASE(last_handle, "Dropping a write-back buffer waits and writes back", BUFFER_VARIANTS) {
    numbers origin{1, 2};
    watched_gate held(r);
    ints values = heap.make_buffer_over(origin).value();
    ints copy = values;
    stall(r.main, held);
    add_to(r.main, values, 10).value();
    drop(copy);
    CHECK(origin == numbers{1, 2});
    check_waits_for(held, [&] { drop(values); });
    CHECK(origin == numbers{11, 12});
}

POLICY_CASE(explicit_call, "write_back waits, and leaves the buffer in use", BUFFER_LAYOUTS) {
    numbers origin{1, 2, 3};
    ints values = heap.make_buffer_over(origin).value();
    watched_gate held(r);
    stall(r.main, held);
    add_to(r.main, values, 10).value();
    CHECK(check_waits_for(held, [&] { return values.write_back(); }));
    CHECK(origin == numbers{11, 12, 13});

    add_to(r.main, values, 100).value();
    auto view = values.host(access::write, {1, 1}).value();
    view[0] = 5;
    values.write_back().value();
    CHECK(origin == numbers{111, 5, 113});
    drop(values);
    view[0] = 6;
    view.close();
    CHECK(origin == numbers{111, 6, 113});
}

POLICY_CASE(two_calls, "A second write_back waits for one that is under way", BUFFER_LAYOUTS) {
    numbers origin{1};
    const ints values = heap.make_buffer_over(origin).value();
    std::future<void> first;
    watched_gate held(r);
    stall(r.main, held);
    add_to(r.main, values, 10).value();
    first = elsewhere([&] { values.write_back().value(); });
    CHECK(is_blocked(first));
    CHECK(check_waits_for(held, [&] { return values.write_back(); }));
    CHECK(origin == numbers{11});
    first.get();
}

POLICY_CASE(in_task, "A host task that drops the last handle writes back", BUFFER_LAYOUTS) {
    numbers origin{1};
    ints values = heap.make_buffer_over(origin).value();
    add_to(r.main, values, 10).value();
    r.main.host_task({}, [last = std::move(values)]() mutable { drop(last); }).value();
    r.main.finish().value();
    CHECK(origin == numbers{11});
}

POLICY_CASE(unchanged, "A buffer that was only read writes nothing back", BUFFER_LAYOUTS) {
    numbers origin{1};
    const ints seen = new_buffer(heap, {0});
    watched_gate held(r);
    ints values = heap.make_buffer_over(origin).value();
    stall(r.main, held);
    pick(r.main, seen, values).value();
    origin[0] = 5;
    drop(values);
    held.open();
    CHECK(contents(seen) == numbers{1});
    CHECK(origin == numbers{5});
}

POLICY_CASE(at_shutdown, "shutdown writes back the buffers that are left", BUFFER_LAYOUTS) {
    numbers origin{1};
    ints values = heap.make_buffer_over(origin).value();
    add_to(r.main, values, 10).value();
    r.gpu.shutdown().value();
    CHECK(origin == numbers{11});
    origin[0] = 5;
    drop(values);
    CHECK(origin == numbers{5});
}

TEST_CASE("A write-back that fails is reported, and made again", "[strict]") {
    const rig r;
    numbers origin{1};
    ints values = r.make_device_heap().make_buffer_over(origin).value();
    add_to(r.main, values, 10).value();
    r.main.finish().value();
    fail_call(copy_call(r), 1);
    SECTION("by the caller") {
        check_error(values.write_back(), errc::driver_failure, "buffer::write_back");
        CHECK(origin == numbers{1});
        CHECK(values.write_back());
    }
    SECTION("by the last handle") {
        drop(values);
        check_error(r.main.finish(), errc::driver_failure, "~buffer");
    }
    CHECK(origin == numbers{11});
}

} // namespace
} // namespace suite::buffers
