// What the device offers, and which allocation call each policy makes.
#include "machine.hpp"

namespace suite::level_zero_cases {
namespace {

void check_memory(const machine& m, const umem::basic_heap<backend>& heap, ze_memory_type_t type) {
    INFO(heap.plan().reason);
    const std::array names{"zeMemAllocHost", "zeMemAllocDevice", "zeMemAllocShared"};
    const std::array types{ZE_MEMORY_TYPE_HOST, ZE_MEMORY_TYPE_DEVICE, ZE_MEMORY_TYPE_SHARED};
    const std::array before{strict::calls(names[0]), strict::calls(names[1]),
                            strict::calls(names[2])};
    CHECK(type_of(m, new_ints(heap)) == type);
    for (std::size_t call = 0; strict::active() && call < names.size(); ++call) {
        INFO(names[call]);
        CHECK(strict::calls(names[call]) - before[call] == (types[call] == type ? 1 : 0));
    }
}

TEST_CASE("Level Zero: the capabilities are the driver's", "[level-zero]") {
    const machine m;
    const umem::capabilities offered = m.gpu.capabilities();
    const ze_device_memory_access_properties_t& access = m.info().access;
    CHECK(offered.name == m.info().name);
    CHECK(offered.integrated == m.info().has(ZE_DEVICE_PROPERTY_FLAG_INTEGRATED));
    CHECK(offered.max_allocation_bytes >= m.info().properties.maxMemAllocSize);
    using enum umem::memory_kind;
    for (const auto& [kind, flags] :
         {std::pair{usm_host, access.hostAllocCapabilities},
          std::pair{usm_shared, access.sharedSingleDeviceAllocCapabilities},
          std::pair{system, access.sharedSystemAllocCapabilities}}) {
        CHECK(offered[kind].available == ((flags & ZE_MEMORY_ACCESS_CAP_FLAG_RW) != 0));
        CHECK(offered[kind].concurrent == ((flags & ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT) != 0));
        CHECK(offered[kind].atomics ==
              ((flags & ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT_ATOMIC) != 0));
    }
}

TEST_CASE("Level Zero: each policy makes its own allocation call", "[level-zero]") {
    const machine m;
    check_memory(m, m.make_heap<umem::CoarseGrainMapped>(), ZE_MEMORY_TYPE_SHARED);
    check_memory(m, m.make_heap<umem::USM>(), ZE_MEMORY_TYPE_SHARED);
    check_memory(m, m.make_heap<umem::USM>({.kind = umem::usm_kind::host}), ZE_MEMORY_TYPE_HOST);
    check_memory(m, m.make_heap<umem::USM>({.kind = umem::usm_kind::device}),
                 ZE_MEMORY_TYPE_DEVICE);
    check_memory(m, m.make_heap<umem::DeviceOnly>(), ZE_MEMORY_TYPE_DEVICE);
    check_memory(m, m.make_heap<umem::PinnedHost>(), ZE_MEMORY_TYPE_HOST);
    check_memory(m, m.make_heap<umem::PinnedHost>({.copies_only = true}), ZE_MEMORY_TYPE_HOST);
}

TEST_CASE("Level Zero: FineGrain takes whichever memory is concurrent", "[level-zero][strict]") {
    const bool host = GENERATE(false, true);
    const bool shared = GENERATE(false, true);
    CAPTURE(host, shared);
    const machine m({.host = host ? simulator::full_access : simulator::exclusive_access,
                     .shared = shared ? simulator::full_access : simulator::exclusive_access});
    if (host || shared) {
        check_memory(m, m.make_heap<umem::FineGrain>(),
                     host ? ZE_MEMORY_TYPE_HOST : ZE_MEMORY_TYPE_SHARED);
    } else {
        check_error(umem::make_heap<umem::FineGrain>(m.gpu), umem::errc::unsupported);
    }
}

TEST_CASE("Level Zero: atomics move FineGrain to the memory that has them",
          "[level-zero][strict]") {
    const machine m(
        {.host = {.access = true, .concurrent = true}, .shared = simulator::full_access});
    check_memory(m, m.make_heap<umem::FineGrain>(), ZE_MEMORY_TYPE_HOST);
    check_memory(m, m.make_heap<umem::FineGrain>({.atomics = true}), ZE_MEMORY_TYPE_SHARED);
}

TEST_CASE("Level Zero: zero-copy needs an integrated device with shared-system access",
          "[level-zero][strict]") {
    const bool integrated = GENERATE(false, true);
    const bool system = GENERATE(false, true);
    const bool forced = GENERATE(false, true);
    CAPTURE(integrated, system, forced);
    machine m({.integrated = integrated,
               .system = system ? simulator::full_access : simulator::no_access});
    const queue on = m.make_queue();
    const auto heap = m.make_heap<umem::AutoZeroCopy>(
        {.zero_copy = forced ? umem::zero_copy_mode::force : umem::zero_copy_mode::automatic});
    check_memory(m, heap,
                 system && (integrated || forced) ? ZE_MEMORY_TYPE_UNKNOWN : ZE_MEMORY_TYPE_SHARED);

    int own = 1;
    auto* for_kernels = static_cast<int*>(heap.register_range(&own, sizeof own).value());
    CHECK((system || for_kernels != &own));
    add(on, for_kernels, 2).value();
    heap.unregister_range(&own).value();
    CHECK(own == 3);
}

TEST_CASE("Level Zero: relaxed limits allow a block above the device's largest",
          "[level-zero][strict]") {
    const bool relaxed = GENERATE(true, false);
    const umem::usm_kind kind =
        GENERATE(umem::usm_kind::shared, umem::usm_kind::host, umem::usm_kind::device);
    machine m({.max_allocation = 4 * mib, .relaxed_allocation_limits = relaxed});
    const queue on = m.make_queue();
    const auto heap = m.make_heap<umem::USM>({.kind = kind});
    CHECK(heap.allocate(4 * mib));
    const umem::result<void*> large = heap.allocate(9 * mib);
    if (!relaxed) {
        return check_error(large, umem::errc::too_large);
    }
    int* last = static_cast<int*>(large.value()) + (9 * mib / sizeof(int)) - 1;
    on.fill(last, 7, 1).value();
    CHECK(read_back(on, last) == 7);
    check_error(heap.allocate(m.gpu.capabilities().total_bytes + 1), umem::errc::too_large);
}

} // namespace
} // namespace suite::level_zero_cases
