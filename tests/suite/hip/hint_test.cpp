// Prefetches and advice.
#include "helpers.hpp"

namespace suite::hip_cases {
namespace {

using umem::location;

constexpr std::size_t hinted_bytes = 4 * kib;

int range_attribute(const void* block, hipMemRangeAttribute attribute) {
    int value = -99;
    must_succeed(hipMemRangeGetAttribute(&value, sizeof value, attribute, block, hinted_bytes));
    return value;
}

int last_prefetched_to(const void* block) {
    return range_attribute(block, hipMemRangeAttributeLastPrefetchLocation);
}

bool has_hmm(const rig& r) {
    return has_managed_memory(r) &&
           support::hip::properties_of(r.session.driver.ordinal()).concurrentManagedAccess != 0;
}

TEST_CASE("HIP hints: a coarse heap is prefetched to the device and back", "[hip]") {
    const rig r;
    if (!has_hmm(r)) {
        return skip("the device has no managed memory that migrates");
    }
    int* block = static_cast<int*>(r.heap.allocate(hinted_bytes, hinted_bytes).value());
    add(r.main, block, 1).value();
    r.main.finish_without_remap().value();
    CHECK(last_prefetched_to(block) == r.session.driver.ordinal());
    r.main.finish().value();
    CHECK(last_prefetched_to(block) == hipCpuDeviceId);
}

TEST_CASE("HIP hints: no prefetch goes behind pending work, where AMD's would block",
          "[hip][strict]") {
    const rig r;
    if (!has_hmm(r)) {
        return skip("the device has no managed memory that migrates");
    }
    int* block = new_ints(r.heap);
    gate held = r.make_gate();
    stall(r.main, held);
    add(r.main, block, 1).value();
    const std::size_t before = strict::calls("hipMemPrefetchAsync");
    auto finished = ordering::pending_finish(r.main);
    r.main.host_task({umem::read(block)}, [] {}).value();
    CHECK(strict::calls("hipMemPrefetchAsync") == before);
    held.open();
    finished.get().value();
}

TEST_CASE("HIP hints: no prefetch waits for a host task, as AMD's would", "[hip][strict]") {
    const simulated_rig r{"mi300x"};
    const queue other = r.make_queue();
    int* value = new_int(r.heap, 1);
    const auto submit_from_task = [&] {
        r.main.host_task({}, [&] { add(other, value, 2).value(); }).value();
        r.main.finish_without_remap().value();
    };
    CHECK(calls_during("hipMemPrefetchAsync", submit_from_task) == 0);
    CHECK(calls_during("hipMemPrefetchAsync", [&] { other.finish().value(); }) != 0);
    CHECK(*value == 3);
}

TEST_CASE("HIP hints: migrate and advise reach the driver", "[hip]") {
    const rig r;
    if (!has_hmm(r)) {
        return skip("the device has no managed memory that migrates");
    }
    const some_heap shared = umem::make_heap<umem::USM>(r.gpu).value();
    const void* block = shared.allocate(hinted_bytes, hinted_bytes).value();
    for (const location to : {location::device, location::host}) {
        r.main.migrate(block, hinted_bytes, to).value();
        r.main.finish().value();
        CHECK(last_prefetched_to(block) ==
              (to == location::host ? hipCpuDeviceId : r.session.driver.ordinal()));
    }
    for (const bool mostly_read : {true, false}) {
        r.main
            .advise(block, hinted_bytes,
                    mostly_read ? hipMemAdviseSetReadMostly : hipMemAdviseUnsetReadMostly)
            .value();
        r.main.finish().value();
        CHECK(range_attribute(block, hipMemRangeAttributeReadMostly) == int{mostly_read});
    }
}

#ifndef __HIP_PLATFORM_NVIDIA__
TEST_CASE("HIP hints: only a coarse heap is advised to be coarse-grained", "[hip]") {
    const rig r;
    if (!has_hmm(r)) {
        return skip("the device has no managed memory that migrates");
    }
    const auto coherency_of = [](const some_heap& heap) {
        return range_attribute(heap.allocate(hinted_bytes, hinted_bytes).value(),
                               hipMemRangeAttributeCoherencyMode);
    };
    CHECK(coherency_of(r.heap) == hipMemRangeCoherencyModeCoarseGrain);
    CHECK(coherency_of(umem::make_heap<umem::USM>(r.gpu).value()) ==
          hipMemRangeCoherencyModeFineGrain);
}
#endif

/// Uses a block of `heap` with every hint, and counts the hints that reach the driver.
std::size_t hints_passed_on(const rig& r, const some_heap& heap) {
    const auto hints = [] {
        return strict::calls("hipMemPrefetchAsync") + strict::calls("hipMemAdvise");
    };
    const std::size_t before = hints();
    int* value = new_ints(heap);
    r.main.fill(value, 1, 1).value();
    r.main.migrate(value, sizeof(int), location::device).value();
    r.main.advise(value, sizeof(int), hipMemAdviseSetPreferredLocation).value();
    add(r.main, value, 2).value();
    CHECK(read_back(r.main, value) == 3);
    return hints() - before;
}

TEST_CASE("HIP hints: none is given without HMM", "[hip][strict]") {
    const simulated_rig r{"radeon"};
    CHECK(hints_passed_on(r, r.heap) == 0);
    CHECK(hints_passed_on(r, umem::make_heap<umem::USM>(r.gpu).value()) == 0);
}

TEST_CASE("HIP hints: memory that cannot migrate ignores them", "[hip]") {
    const rig r;
    CHECK(hints_passed_on(r, make_pinned_heap(r)) == 0);
    CHECK(hints_passed_on(r, make_pinned_heap(r, {.coherent = false})) == 0);
    CHECK(hints_passed_on(r, r.make_device_heap()) == 0);
}

} // namespace
} // namespace suite::hip_cases
