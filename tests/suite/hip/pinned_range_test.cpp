// Registered ranges, which HIP pins in place.
#include "helpers.hpp"

#include <optional>

namespace suite::hip_cases {
namespace {

struct alignas(4096) page_of_ints {
    std::array<int, 1024> values{};
};

int* pin(const some_heap& heap, int* first, std::size_t count) {
    return static_cast<int*>(heap.register_range(first, count * sizeof(int)).value());
}

bool is_pinned(void* pointer) {
    void* address = nullptr;
    const bool pinned = hipHostGetDevicePointer(&address, pointer, 0) == success;
    std::ignore = hipGetLastError();
    return pinned;
}

TEST_CASE("HIP ranges: kernels use the driver's address, and nothing is copied", "[hip]") {
    page_of_ints page;
    const pinning_rig r;
    if (!r.pins()) {
        return skip("with XNACK, ranges need no pinning");
    }
    const some_heap heap = make_pinned_heap(r);
    int* host = &page.values[3];
    int* for_kernels = pin(heap, host, 5);
    void* drivers = nullptr;
    must_succeed(hipHostGetDevicePointer(&drivers, host, 0));
    CHECK(for_kernels == drivers);
    CHECK((for_kernels != host || !strict::active()));
    CHECK(r.gpu.find_registered(for_kernels + 4).value().base == host);
    CHECK(r.gpu.find_registered(host + 4).value().device_base == for_kernels);

    const int* named = GENERATE(false, true) ? host : for_kernels;
    host[4] = 1;
    r.main.submit({read_write(named)}, [&] { return launch_add(r.main, for_kernels, 2, 5); })
        .value();
    r.main.finish_without_remap().value();
    CHECK(host[4] == 3);
    CHECK(read_back(r.main, named + 4) == 3);
    CHECK(heap.stats().reserved_bytes == 0);
    heap.unregister_range(host).value();
    CHECK_FALSE(is_pinned(host));
}

TEST_CASE("HIP ranges: two in one page are independent", "[hip]") {
    page_of_ints page;
    const pinning_rig r;
    const some_heap heap = make_pinned_heap(r);
    int* first = pin(heap, &page.values[0], 64);
    int* second = pin(heap, &page.values[512], 64);
    add(r.main, first, 1, 64).value();
    add(r.main, second, 2, 64).value();
    heap.unregister_range(&page.values[0]).value();
    add(r.main, second, 2, 64).value();
    heap.unregister_range(&page.values[512]).value();
    CHECK(page.values[63] == 1);
    CHECK(page.values[64] == 0);
    CHECK(page.values[512] == 4);
}

TEST_CASE("HIP ranges: an overlap is refused before the driver sees it", "[hip]") {
    page_of_ints page;
    const pinning_rig r;
    const some_heap heap = make_pinned_heap(r);
    pin(heap, &page.values[0], 64);
    const auto overlap = [&] {
        check_error(r.heap.register_range(&page.values[63], 64), errc::overlap);
    };
    CHECK(calls_during("hipHostRegister", overlap) == 0);
}

TEST_CASE("HIP ranges: a dropped heap's are unpinned by a device-wide finish", "[hip]") {
    page_of_ints page;
    const pinning_rig r;
    if (!r.pins()) {
        return skip("with XNACK, ranges need no pinning");
    }
    std::optional<some_heap> heap = make_pinned_heap(r);
    int* for_kernels = pin(*heap, page.values.data(), 64);
    watched_gate held(r);
    stall(r.main, held);
    add(r.main, for_kernels, 1).value();
    heap.reset();
    held.open();
    r.main.finish().value();
    CHECK(page.values[0] == 1);
    CHECK(is_pinned(page.values.data()));
    check_error(r.heap.register_range(page.values.data(), 1), errc::overlap, "dropped");
    r.gpu.finish().value();
    CHECK_FALSE(is_pinned(page.values.data()));
    CHECK_NOTHROW(r.heap.register_range(page.values.data(), 1).value());
}

TEST_CASE("HIP ranges: with XNACK they are used where they are", "[hip][strict]") {
    page_of_ints page;
    const simulated_rig r{"mi300a"};
    int* host = page.values.data();
    CHECK(calls_during("hipHostRegister", [&] { CHECK(pin(r.heap, host, 64) == host); }) == 0);
    add(r.main, host, 1).value();
    r.heap.unregister_range(host).value();
    CHECK(*host == 1);
}

TEST_CASE("HIP ranges: a failed registration leaves nothing pinned", "[hip][strict]") {
    page_of_ints page;
    const pinning_rig r;
    const some_heap heap = make_pinned_heap(r);
    const bool when_pinned = GENERATE(false, true);
    const char* failing = when_pinned ? "hipHostGetDevicePointer" : "hipHostRegister";
    strict::fail_call(failing, when_pinned ? 3 : 1, hipErrorInvalidValue); // Two come before.
    const umem::result<void*> refused = heap.register_range(&page, sizeof page);
    check_error(refused, errc::driver_failure, failing);
    CHECK(refused.error().driver_code() == hipErrorInvalidValue);
    CHECK_FALSE(r.gpu.find_registered(&page).has_value());
    r.gpu.finish().value();
    CHECK_FALSE(is_pinned(&page));
}

TEST_CASE("HIP ranges: what the caller has pinned is refused, and stays pinned", "[hip]") {
    page_of_ints page;
    const pinning_rig r;
    if (!r.pins()) {
        return skip("with XNACK, ranges need no pinning");
    }
    int* callers = &page.values[64];
    must_succeed(hipHostRegister(callers, 64 * sizeof(int), 0));
    const int shift = GENERATE(0, 32, -32);
    const umem::result<void*> refused =
        make_pinned_heap(r).register_range(callers + shift, 64 * sizeof(int));
    check_error(refused, errc::driver_failure, "AlreadyRegistered");
    r.gpu.finish().value();
    CHECK(hipHostUnregister(callers) == success);
}

} // namespace
} // namespace suite::hip_cases
