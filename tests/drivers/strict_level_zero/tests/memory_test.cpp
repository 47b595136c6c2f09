#include "rig.hpp"

namespace self_test {
namespace {

TEST_CASE("the driver describes each allocation") {
    rig r;
    void* on_device = nullptr;
    ok(zeMemAllocDevice(r.on.context(), &device_memory, 100, 1 << 16, r.on.device(), &on_device));
    CHECK(reinterpret_cast<std::uintptr_t>(on_device) % (1 << 16) == 0);
    const auto type_of = [&](const int* pointer) {
        auto found = typed<ze_memory_allocation_properties_t>(
            ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES);
        ok(zeMemGetAllocProperties(r.on.context(), pointer, &found, nullptr));
        return found.type;
    };
    const int plain = 0;
    CHECK(type_of(r.keep(on_device) + 3) == ZE_MEMORY_TYPE_DEVICE);
    CHECK(type_of(r.host_ints()) == ZE_MEMORY_TYPE_HOST);
    CHECK(type_of(r.shared_ints()) == ZE_MEMORY_TYPE_SHARED);
    CHECK(type_of(&plain) == ZE_MEMORY_TYPE_UNKNOWN);

    void* base = nullptr;
    std::size_t size = 0;
    ok(zeMemGetAddressRange(r.on.context(), static_cast<int*>(on_device) + 3, &base, &size));
    CHECK((base == on_device && size == 100));
}

TEST_CASE("only relaxed limits allow an allocation above the device's largest") {
    const bool offered = GENERATE(true, false);
    rig r(offered ? "discrete" : "minimal");
    strict::set_max_alloc_size(4096);
    ze_device_mem_alloc_desc_t description = device_memory;
    void* made = nullptr;
    const auto allocate = [&] {
        return zeMemAllocDevice(r.on.context(), &description, 4097, 0, r.on.device(), &made);
    };
    CHECK(allocate() == ZE_RESULT_ERROR_UNSUPPORTED_SIZE);

    auto relaxed = typed<ze_relaxed_allocation_limits_exp_desc_t>(
        ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC);
    relaxed.flags = ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE;
    description.pNext = &relaxed;
    CHECK((allocate() == ZE_RESULT_SUCCESS) == offered);
    r.keep(made);
    expect_breach(breach_kind::unsupported, !offered);

    description.pNext = nullptr;
    strict::reset();
    strict::set_memory_limit(0);
    CHECK(allocate() == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
}

TEST_CASE("shared memory of no device needs cross-device access") {
    const bool broken = either_way();
    rig r(broken ? "discrete" : "paging");
    void* made = nullptr;
    zeMemAllocShared(r.on.context(), &device_memory, &host_memory, 64, 0, nullptr, &made);
    CHECK((r.keep(made) == nullptr) == broken);
    expect_breach(breach_kind::unsupported, broken);
}

TEST_CASE("memory must not be freed before the host has seen its commands end") {
    const bool broken = either_way();
    rig r;
    owned_memory memory = r.on.allocate_host(64);
    ok(zeCommandListAppendMemoryPrefetch(r.list, memory.get(), 64));
    if (!broken) {
        r.drain();
    }
    memory.reset();
    expect_breach(breach_kind::free_in_use, broken);
}

TEST_CASE("a free takes the start of a live allocation of its context") {
    rig r;
    const session other(r.on.info());
    int* block = r.host_ints();
    CHECK(zeMemFree(r.on.context(), block + 1) != ZE_RESULT_SUCCESS);
    expect_breach(breach_kind::bad_free);
    CHECK(zeMemFree(other.context(), block) != ZE_RESULT_SUCCESS);
    expect_breach(breach_kind::wrong_context);
}

TEST_CASE("without concurrent access the host keeps off an allocation that a kernel uses") {
    const bool broken = either_way();
    const bool shared = GENERATE(false, true);
    rig r(broken ? "minimal" : "integrated");
    int* values = shared ? r.shared_ints() : r.host_ints();
    r.add(r.list, values);
    values[100] = 5;
    r.drain();
    expect_breach(breach_kind::host_access, broken);
}

TEST_CASE("memory behind a stored pointer must be resident") {
    const std::string how =
        GENERATE("nothing", "part", "evicted", "resident", "indirect flag", "paging");
    CAPTURE(how);
    rig r(how == "paging" ? "paging" : "discrete");
    auto* first = reinterpret_cast<std::intptr_t*>(r.shared_ints());
    auto* second = reinterpret_cast<std::intptr_t*>(r.shared_ints());
    auto* sum = reinterpret_cast<std::int64_t*>(r.host_ints());
    first[0] = reinterpret_cast<std::intptr_t>(second);
    second[1] = 9;
    if (how == "part" || how == "evicted" || how == "resident") {
        ok(zeContextMakeMemoryResident(r.on.context(), r.on.device(), second,
                                       how == "part" ? 4 : rig::block_bytes));
    }
    if (how == "evicted") {
        ok(zeContextEvictMemory(r.on.context(), r.on.device(), second, rig::block_bytes));
    } else if (how == "indirect flag") {
        ok(zeKernelSetIndirectAccess(r.programs.prepare("walk"),
                                     ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED));
    }
    ok(r.programs.launch(r.list, "walk", 1, first, sum));
    r.drain();
    const bool broken = how == "nothing" || how == "part" || how == "evicted";
    CHECK((broken || *sum == 9));
    expect_breach(breach_kind::not_resident, broken);
}

TEST_CASE("a kernel reaches ordinary memory only with shared-system access") {
    const bool broken = either_way();
    rig r(broken ? "integrated" : "paging");
    int plain = 0;
    r.add(r.list, &plain);
    r.drain();
    CHECK(plain == (broken ? 0 : 1));
    expect_breach(breach_kind::unreachable_memory, broken);
}

} // namespace
} // namespace self_test
