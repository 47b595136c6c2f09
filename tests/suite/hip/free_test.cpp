// hipFree, hipHostFree and hipHostUnregister wait for the whole device, so few calls may make them.
#include "every_call.hpp"

#include <algorithm>

namespace suite::hip_cases {
namespace {

std::size_t device_wide_waits() {
    return strict::calls("hipFree") + strict::calls("hipHostFree") +
           strict::calls("hipHostUnregister") + strict::calls("hipDeviceSynchronize");
}

bool may_free(const public_call& call) {
    constexpr std::array allowed{"trim(", "shutdown(", "unregister_range(", "gpu.finish(",
                                 "run_out_of_memory("};
    return std::ranges::any_of(allowed, [&](const char* name) { return mentions(call, name); });
}

/// Leaves all that umem could want to free: dropped heaps, a range, and a cache over its limit.
some_heap leave_garbage(const rig& r, std::vector<int>& range) {
    for (const some_heap& dropped : {some_heap(r.make_device_heap()), make_pinned_heap(r)}) {
        dropped.allocate(mib).value();
    }
    make_pinned_heap(r).register_range(range.data(), range.size() * sizeof(int)).value();
    some_heap over_limit = r.make_device_heap({.max_cached_bytes = 0});
    over_limit.deallocate(over_limit.allocate(4 * mib).value()).value();
    return over_limit;
}

TEST_CASE("HIP frees: no other call makes one", "[hip][strict]") {
    const public_call call = GENERATE(from_range(every_call));
    if (may_free(call)) {
        return;
    }
    CAPTURE(call.name);
    std::vector<int> range(1024);
    const pinning_rig r;
    stage s(r, r.main);
    const std::size_t before = device_wide_waits();
    const some_heap over_limit = leave_garbage(r, range);
    call.make(s).value();
    r.main.finish().value();
    CHECK(device_wide_waits() == before);
}

TEST_CASE("HIP frees: work that umem never saw holds up no wait", "[hip]") {
    std::vector<int> range(1024);
    const pinning_rig r;
    const some_heap over_limit = leave_garbage(r, range);
    int* value = new_int(r.heap, 1);
    const watched_gate held(r);
    must_succeed(held.hold(r.natives.make()));
    add(r.main, value, 2).value();
    r.main.finish().value();
    CHECK(*value == 3);
    CHECK(over_limit.stats().reserved_bytes > 0);
}

TEST_CASE("HIP frees: trim, shutdown and a device-wide finish make them", "[hip][strict]") {
    std::vector<int> range(1024);
    const pinning_rig r;
    const strict::counters before = strict::counts();
    const some_heap over_limit = leave_garbage(r, range);
    REQUIRE(strict::counts().live_allocations == before.live_allocations + 3);
    SECTION("trim") {
        over_limit.trim().value();
    }
    SECTION("shutdown") {
        r.gpu.shutdown().value();
    }
    SECTION("finish") {
        r.gpu.finish().value();
    }
    CHECK(strict::counts().live_allocations == before.live_allocations);
    CHECK(strict::counts().live_registrations == before.live_registrations);
}

TEST_CASE("HIP frees: they are made when memory has run out", "[hip][strict]") {
    const rig r;
    const device_heap heap = r.make_device_heap();
    r.make_device_heap().allocate(32 * mib).value();
    strict::set_memory_limit(strict::counts().live_bytes + 8 * mib);
    CHECK(calls_during("hipFree", [&] { heap.allocate(32 * mib).value(); }) == 1);
}

TEST_CASE("HIP frees: none is made in a host task, whose own stream it would wait for",
          "[hip][strict]") {
    const bool limited_by_heap = GENERATE(true, false);
    const rig r;
    const some_heap heap =
        make_pinned_heap(r, {.max_bytes = limited_by_heap ? 8 * mib : umem::unlimited});
    if (!limited_by_heap) {
        strict::set_memory_limit(strict::counts().live_bytes + (8 * mib));
    }
    heap.deallocate(heap.allocate(3 * mib).value()).value();
    umem::result<void*> in_task = nullptr;
    r.main.host_task({}, [&] { in_task = heap.allocate(6 * mib); }).value();
    r.main.finish().value();
    check_error(in_task, errc::out_of_memory);
    CHECK(heap.allocate(6 * mib));
}

} // namespace
} // namespace suite::hip_cases
