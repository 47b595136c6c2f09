// Which of HIP's allocations each policy makes.
#include "helpers.hpp"

#include <umem/any_heap.hpp>

namespace suite::hip_cases {
namespace {

using umem::policy_id;
using umem::usm_kind;

struct allocation_case {
    const char* label;
    umem::wish wish;
    std::string_view allocate;
    std::string_view free = "hipFree";
    bool coherent = true;
};

allocation_case in_host_memory(const char* label, const umem::wish& wish) {
    return {label, wish, "hipHostMalloc", "hipHostFree", wish.options.coherent};
}

allocation_case each_allocation_case() {
    return GENERATE(
        in_host_memory("fine", {policy_id::fine_grain}),
        in_host_memory("pinned", {policy_id::pinned_host}),
        in_host_memory("copies only", {policy_id::pinned_host, {.copies_only = true}}),
        in_host_memory("USM host", {policy_id::usm, {.kind = usm_kind::host}}),
        in_host_memory("non-coherent", {policy_id::pinned_host, {.coherent = false}}),
        in_host_memory("non-coherent USM",
                       {policy_id::usm, {.kind = usm_kind::host, .coherent = false}}),
        allocation_case{"USM device", {policy_id::usm, {.kind = usm_kind::device}}, "hipMalloc"},
        allocation_case{"USM shared", {policy_id::usm}, "hipMallocManaged"},
        allocation_case{"coarse", {policy_id::coarse_grain_mapped}, "hipMallocManaged"},
        allocation_case{"no zero-copy", {policy_id::auto_zero_copy}, "hipMallocManaged"});
}

TEST_CASE("HIP memory: each policy makes its own call, with its own flags", "[hip][strict]") {
    const allocation_case expected = each_allocation_case();
    CAPTURE(expected.label);
    const simulated_rig r{"mi300x"};
    const some_heap heap = umem::choose_heap(r.gpu, {expected.wish}).value();
    const std::size_t allocations_before = strict::counts().allocations;
    void* block = nullptr;
    CHECK(calls_during(expected.allocate, [&] { block = heap.allocate(1).value(); }) == 1);
    CHECK(strict::counts().allocations == allocations_before + 1);

    if (expected.allocate == "hipHostMalloc") {
        unsigned flags = 0;
        must_succeed(hipHostGetFlags(&flags, block));
        CHECK((flags & (hipHostMallocCoherent | hipHostMallocNonCoherent)) ==
              (expected.coherent ? hipHostMallocCoherent : hipHostMallocNonCoherent));
    }
    heap.deallocate(block).value();
    CHECK(calls_during(expected.free, [&] { heap.trim().value(); }) == 1);
}

TEST_CASE("HIP memory: pinned blocks have one address, on the host and the device", "[hip]") {
    const rig r;
    const some_heap pinned = make_pinned_heap(r, {.coherent = GENERATE(false, true)});
    void* block = pinned.allocate(1).value();
    void* on_device = nullptr;
    must_succeed(hipHostGetDevicePointer(&on_device, block, 0));
    CHECK(on_device == block);
}

TEST_CASE("HIP memory: the capabilities agree with the driver", "[hip]") {
    const rig r;
    const hipDeviceProp_t properties = support::hip::properties_of(r.session.driver.ordinal());
    const umem::capabilities offered = r.gpu.capabilities();
    CHECK_THAT(offered.name, contains_text(properties.name));
    CHECK(offered.total_bytes == properties.totalGlobalMem);
    CHECK(offered[memory_kind::fine_grain].concurrent);
    CHECK(offered[memory_kind::device].available);
    CHECK(offered[memory_kind::system].available ==
          (!on_nvidia && properties.pageableMemoryAccess != 0));
}

TEST_CASE("HIP memory: managed memory is refused on NVIDIA, or where the host is locked out",
          "[hip]") {
    const rig r;
    const umem::wish wish =
        GENERATE(umem::wish{policy_id::coarse_grain_mapped}, umem::wish{policy_id::usm},
                 umem::wish{policy_id::auto_zero_copy});
    const auto heap = umem::choose_heap(r.gpu, {wish});
    const hipDeviceProp_t properties = support::hip::properties_of(r.session.driver.ordinal());
    if (on_nvidia || (properties.managedMemory != 0 && properties.concurrentManagedAccess == 0)) {
        check_error(heap, errc::unsupported);
    } else {
        CHECK_NOTHROW(heap.value());
    }
}

TEST_CASE("HIP memory: coherent memory is the host's while work on it is pending", "[hip]") {
    const rig r;
    const some_heap heap = make_pinned_heap(r);
    int* value = new_ints(heap);
    watched_gate held(r);
    stall(r.main, held);
    add(r.main, value, 2).value();
    *value = 1;
    held.open();
    r.main.finish_without_remap().value();
    CHECK(*value == 3);
}

TEST_CASE("HIP memory: each kind of wait shows a kernel's non-coherent stores", "[hip]") {
    const rig r;
    const some_heap heap = make_pinned_heap(r, {.coherent = false});
    CHECK(heap.plan().kind == memory_kind::noncoherent_host);
    int* value = new_ints(heap);
    const auto after = [&](auto wait) {
        *value = 1;
        add(r.main, value, 2).value();
        wait().value();
        return *value;
    };
    CHECK(after([&] { return r.main.finish(); }) == 3);
    CHECK(after([&] { return r.main.record().value().wait(); }) == 3);
    CHECK(after([&] { return ordering::poll_to_end(r.main.record().value()); }) == 3);
    CHECK(after([&] { return r.gpu.finish_using(value); }) == 3);
    const auto add_on_host = [&] {
        r.main.host_task([value] { *value += 10; }).value();
        return r.main.finish();
    };
    CHECK(after(add_on_host) == 13);
}

TEST_CASE("HIP memory: asking for atomics rules out non-coherent memory", "[hip]") {
    const rig r;
    const auto heap =
        umem::make_heap<umem::PinnedHost>(r.gpu, {.atomics = true, .coherent = false});
    if (r.gpu.capabilities()[memory_kind::usm_host].atomics) {
        CHECK(heap.value().plan().kind == memory_kind::usm_host);
    } else {
        check_error(heap, errc::unsupported, "atomics");
    }
}

TEST_CASE("HIP memory: rows too far apart for a 2D copy go one by one", "[hip][strict]") {
    const strict_audit audit;
    constexpr std::size_t pitch = mib;
    strict::set_max_alloc_size(pitch);
    const rig r;
    std::vector<char> spread(pitch + 1, 'a');
    spread.back() = 'b';
    const some_heap heap = make_pinned_heap(r);
    auto* packed = static_cast<char*>(heap.allocate(2).value());
    r.main.copy({packed}, {spread.data(), pitch}, {.row_bytes = 1, .rows = 2}).value();
    r.main.finish().value();
    CHECK(std::string_view(packed, 2) == "ab");
}

TEST_CASE("HIP memory: with several devices, a blocked copy holds up no other thread",
          "[hip][strict]") {
    const simulated_rig r{"mi300x", "mi300x"};
    strict_hip::behave_as(strict_hip::rocm::v6_4);
    const device both = device::adopt(std::array{0, 1}).value();
    const device_heap heap = umem::make_heap<umem::DeviceOnly>(both).value();
    const queue on = both.adopt(r.natives.make(non_blocking)).value();
    const auto values = heap.make_buffer_from(std::vector{1}).value();
    int* block = new_ints(heap, 4);
    watched_gate held(r);
    stall(on, held);
    on.submit({read_write(values)}, [&] {
          return launch_add(on, values.device_data(), 2);
      }).value();

    std::future<umem::result<void>> blocked;
    SECTION("of a view") {
        blocked =
            ordering::pending_wait([&] { return outcome_of(values.host(umem::access::read)); });
        CHECK_NOTHROW(on.submit({}, no_work).value());
    }
    SECTION("between blocks, or within a long pattern's fill") {
        const bool fills = GENERATE(false, true);
        on.fill(block, 0, 4).value(); // Work that has no marker yet.
        blocked = ordering::pending_wait([&] {
            return fills ? on.fill(block, std::array{1, 2}, 2)
                         : on.copy(block, block + 1, sizeof(int));
        });
        CHECK(calls_during("hipEventRecord", [&] { heap.trim().value(); }) == 0);
    }
    held.open();
    blocked.get().value();
    CHECK(values.host(umem::access::read).value()[0] == 3);
}

} // namespace
} // namespace suite::hip_cases
