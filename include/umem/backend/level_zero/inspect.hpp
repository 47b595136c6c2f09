// What a Level Zero driver and its devices offer.
#pragma once

#include <umem/backend/common_capabilities.hpp>
#include <umem/backend/level_zero/api.hpp>

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace umem::detail {

/// What the backend's calls need to know, for all of its devices together.
struct ze_facts {
    ze_context_handle_t context = nullptr;
    std::vector<ze_device_handle_t> devices{};
    std::uint32_t version = 0;
    bool relaxes_limits = false;
    bool pages_on_demand = true;
    std::size_t strict_limit = SIZE_MAX; ///< On an allocation whose limits are not relaxed.
    std::vector<ze_command_queue_group_properties_t> groups{}; ///< The first device's.
    std::size_t max_fill_pattern = 128;                        ///< In any group.
    capabilities offered{};
};

/// Reads a list through `get(count*, items*)`.
template <class Item, class Get>
result<std::vector<Item>> ze_list(const char* call, Item blank, Get get) {
    std::uint32_t count = 0;
    UMEM_TRY(ze_checked(call, get(&count, static_cast<Item*>(nullptr))));
    std::vector<Item> items(count, blank);
    UMEM_TRY(count != 0 ? ze_checked(call, get(&count, items.data())) : result<void>{});
    items.resize(count);
    return items;
}

inline result<std::vector<ze_device_handle_t>> ze_devices_of(ze_driver_handle_t driver) {
    return ze_list("zeDeviceGet", ze_device_handle_t{},
                   [&](auto* count, auto* items) { return zeDeviceGet(driver, count, items); });
}

inline result<bool> ze_has_device(ze_driver_handle_t driver, ze_device_handle_t wanted) {
    auto found = ze_devices_of(driver);
    UMEM_TRY(found);
    for (std::vector<ze_device_handle_t>& unseen = found.value(); !unseen.empty();) {
        ze_device_handle_t next = unseen.back();
        if (next == wanted) {
            return true;
        }
        unseen.pop_back();
        const auto parts =
            ze_list("zeDeviceGetSubDevices", ze_device_handle_t{}, [&](auto* count, auto* items) {
                return zeDeviceGetSubDevices(next, count, items);
            });
        UMEM_TRY(parts);
        unseen.insert(unseen.end(), parts.value().begin(), parts.value().end());
    }
    return false;
}

inline error ze_foreign(const char* what) {
    constexpr int code = ZE_RESULT_ERROR_INVALID_ARGUMENT;
    return {errc::invalid_argument, join(what, ": ", ze_code_name(code), " (", code, ")"), code};
}

/// `known`, or else the driver that has `device`.
inline result<ze_driver_handle_t> ze_driver_of(ze_device_handle_t device,
                                               ze_driver_handle_t known) {
    const result<std::vector<ze_driver_handle_t>> drivers =
        known != nullptr ? std::vector{known} : ze_list("zeDriverGet", known, zeDriverGet);
    UMEM_TRY(drivers);
    for (ze_driver_handle_t driver : drivers.value()) {
        const result<bool> has = ze_has_device(driver, device);
        UMEM_TRY(has);
        if (has.value()) {
            return driver;
        }
    }
    return ze_foreign("the device is not one of the driver's");
}

inline result<void> ze_read_driver(ze_driver_handle_t driver, ze_facts& facts) {
    ze_api_version_t version{};
    UMEM_TRY(ze_checked("zeDriverGetApiVersion", zeDriverGetApiVersion(driver, &version)));
    facts.version = version;
    const auto extensions =
        ze_list("zeDriverGetExtensionProperties", ze_driver_extension_properties_t{},
                [&](auto* count, auto* items) {
                    return zeDriverGetExtensionProperties(driver, count, items);
                });
    UMEM_TRY(extensions);
    facts.relaxes_limits =
        std::any_of(extensions.value().begin(), extensions.value().end(), [](const auto& next) {
            return std::string_view(next.name) == ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME;
        });
    return {};
}

inline result<void> ze_read_groups(ze_device_handle_t device, ze_facts& facts) {
    const auto groups =
        ze_list("zeDeviceGetCommandQueueGroupProperties",
                ze_blank<ze_command_queue_group_properties_t>(
                    ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES),
                [&](auto* count, auto* items) {
                    return zeDeviceGetCommandQueueGroupProperties(device, count, items);
                });
    UMEM_TRY(groups);
    for (const ze_command_queue_group_properties_t& group : groups.value()) {
        facts.max_fill_pattern = std::min(facts.max_fill_pattern, group.maxMemoryFillPatternSize);
    }
    if (device == facts.devices.front()) {
        facts.groups = groups.value();
    }
    return {};
}

inline result<void> ze_read_kinds(ze_device_handle_t device, bool alone, capabilities& offered) {
    auto access = ze_blank<ze_device_memory_access_properties_t>(
        ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES);
    UMEM_TRY(ze_checked("zeDeviceGetMemoryAccessProperties",
                        zeDeviceGetMemoryAccessProperties(device, &access)));
    const auto support = [](ze_memory_access_cap_flags_t bits) {
        return kind_support{(bits & ZE_MEMORY_ACCESS_CAP_FLAG_RW) != 0,
                            (bits & ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT) != 0,
                            (bits & ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT_ATOMIC) != 0};
    };
    const kind_support host = support(access.hostAllocCapabilities);
    const kind_support shared = support(alone ? access.sharedSingleDeviceAllocCapabilities
                                              : access.sharedCrossDeviceAllocCapabilities);
    offered[memory_kind::usm_host] = host;
    offered[memory_kind::staging] = {host.available, host.concurrent};
    offered[memory_kind::usm_shared] = shared;
    offered[memory_kind::coarse_grain].available = shared.available;
    offered[memory_kind::system] = support(access.sharedSystemAllocCapabilities);
    offered[memory_kind::usm_device].available =
        alone && support(access.deviceAllocCapabilities).available;
    offered[memory_kind::device].available =
        alone ? offered[memory_kind::usm_device].available : host.available;
    return {};
}

inline result<capabilities> ze_read_device(ze_device_handle_t device, ze_facts& facts) {
    auto properties = ze_blank<ze_device_properties_t>(ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES);
    UMEM_TRY(ze_checked("zeDeviceGetProperties", zeDeviceGetProperties(device, &properties)));
    const auto memories =
        ze_list("zeDeviceGetMemoryProperties",
                ze_blank<ze_device_memory_properties_t>(ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES),
                [&](auto* count, auto* items) {
                    return zeDeviceGetMemoryProperties(device, count, items);
                });
    UMEM_TRY(memories);
    std::uint64_t total = 0;
    for (const ze_device_memory_properties_t& memory : memories.value()) {
        total += memory.totalSize;
    }
    const std::size_t limit = clamped_size(properties.maxMemAllocSize);
    capabilities offered{.name = properties.name,
                         .total_bytes = std::max(clamped_size(total), limit),
                         .integrated =
                             (properties.flags & ZE_DEVICE_PROPERTY_FLAG_INTEGRATED) != 0};
    offered.max_allocation_bytes = facts.relaxes_limits ? offered.total_bytes : limit;
    facts.strict_limit = std::min(facts.strict_limit, limit);
    facts.pages_on_demand =
        facts.pages_on_demand && (properties.flags & ZE_DEVICE_PROPERTY_FLAG_ONDEMANDPAGING) != 0;
    UMEM_TRY(ze_read_groups(device, facts));
    UMEM_TRY(ze_read_kinds(device, facts.devices.size() == 1, offered));
    return offered;
}

/// Fine-grained memory is host memory if that is concurrent, else shared memory if that is.
inline memory_kind ze_fine_grain_source(const capabilities& offered, bool atomics) {
    const kind_support& host = offered[memory_kind::usm_host];
    return host.concurrent && (host.atomics || !atomics) ? memory_kind::usm_host
                                                         : memory_kind::usm_shared;
}

/// Without concurrent access, two devices may not use one allocation at once either.
inline void ze_note_turns(capabilities& offered) {
    kind_support& host = offered[memory_kind::usm_host];
    kind_support& shared = offered[memory_kind::usm_shared];
    host.devices_take_turns = !host.concurrent;
    shared.devices_take_turns = !shared.concurrent;
    offered[memory_kind::staging].devices_take_turns = host.devices_take_turns;
    offered[memory_kind::coarse_grain].devices_take_turns = shared.devices_take_turns;
    offered[memory_kind::device].devices_take_turns =
        (shared.available ? shared : host).devices_take_turns;
}

inline result<ze_facts> ze_read_facts(level_zero_context owner,
                                      std::span<const ze_device_handle_t> devices) {
    if (owner.context == nullptr ||
        std::find(devices.begin(), devices.end(), nullptr) != devices.end()) {
        return fail(errc::invalid_argument, "the ", owner.context == nullptr ? "context" : "device",
                    " is null");
    }
    for (ze_device_handle_t device : devices) {
        const result<ze_driver_handle_t> driver = ze_driver_of(device, owner.driver);
        UMEM_TRY(driver);
        owner.driver = driver.value();
    }
    UMEM_TRY(ze_checked("zeContextGetStatus", zeContextGetStatus(owner.context)));
    ze_facts facts{owner.context, {devices.begin(), devices.end()}};
    UMEM_TRY(ze_read_driver(owner.driver, facts));
    result<capabilities> common = common_capabilities(
        devices, [&](ze_device_handle_t device) { return ze_read_device(device, facts); });
    UMEM_TRY(common);
    capabilities& offered = facts.offered = std::move(common).value();
    const bool live = offered[ze_fine_grain_source(offered, false)].concurrent;
    const kind_support& atomic = offered[ze_fine_grain_source(offered, true)];
    offered[memory_kind::fine_grain] = {live, live, atomic.concurrent && atomic.atomics};
    if (devices.size() > 1) {
        ze_note_turns(offered);
    }
    return facts;
}

} // namespace umem::detail
