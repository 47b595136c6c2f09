#include "devices.hpp"

#include <array>

namespace strict::level_zero {
namespace {

std::array<std::max_align_t, 64> device_addresses;

/// One compute group, and two of copy engines that take only short fill patterns.
std::array<queue_group, 3> groups_of(std::size_t device) {
    return {{{true, simulator::profile_of(device).max_fill_pattern}, {false, 4}, {false, 1}}};
}

ze_memory_access_cap_flags_t flags_of(simulator::capabilities offered) {
    const auto flag = [](bool set, ze_memory_access_cap_flags_t value) { return set ? value : 0U; };
    return flag(offered.access, ZE_MEMORY_ACCESS_CAP_FLAG_RW) |
           flag(offered.atomic, ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC) |
           flag(offered.concurrent, ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT) |
           flag(offered.concurrent_atomic, ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT_ATOMIC);
}

void get_devices(ze_driver_handle_t /*driver*/, std::uint32_t* count, ze_device_handle_t* found) {
    enumerate(simulator::device_count(), count, found,
              [](std::size_t index, ze_device_handle_t& handle) { handle = device_handle(index); });
}

void get_sub_devices(ze_device_handle_t handle, std::uint32_t* count,
                     ze_device_handle_t* /*found*/) {
    device_index(handle);
    *count = 0;
}

void get_properties(ze_device_handle_t handle, ze_device_properties_t* properties) {
    const std::size_t device = device_index(handle);
    const simulator::device_profile& profile = simulator::profile_of(device);
    clear(*properties, ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES);
    properties->type = ZE_DEVICE_TYPE_GPU;
    properties->maxMemAllocSize = simulator::max_allocation(device);
    profile.name.copy(properties->name, sizeof properties->name - 1);
    if (profile.integrated) {
        properties->flags |= ZE_DEVICE_PROPERTY_FLAG_INTEGRATED;
    }
    if (profile.on_demand_paging) {
        properties->flags |= ZE_DEVICE_PROPERTY_FLAG_ONDEMANDPAGING;
    }
}

void get_memories(ze_device_handle_t handle, std::uint32_t* count,
                  ze_device_memory_properties_t* memories) {
    device_index(handle);
    enumerate(1, count, memories, [](std::size_t, ze_device_memory_properties_t& memory) {
        clear(memory, ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES);
        memory.totalSize = device_memory_bytes;
    });
}

void get_access(ze_device_handle_t handle, ze_device_memory_access_properties_t* offered) {
    const simulator::device_profile& profile = simulator::profile_of(device_index(handle));
    clear(*offered, ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES);
    offered->hostAllocCapabilities = flags_of(profile.host);
    offered->deviceAllocCapabilities = flags_of(profile.device);
    offered->sharedSingleDeviceAllocCapabilities = flags_of(profile.shared);
    offered->sharedCrossDeviceAllocCapabilities = flags_of(profile.cross_device_shared);
    offered->sharedSystemAllocCapabilities = flags_of(profile.system);
}

void get_groups(ze_device_handle_t handle, std::uint32_t* count,
                ze_command_queue_group_properties_t* described) {
    const auto groups = groups_of(device_index(handle));
    enumerate(groups.size(), count, described, [&](std::size_t ordinal, auto& group) {
        clear(group, ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES);
        group.flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
        if (groups[ordinal].computes) {
            group.flags |= ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE;
        }
        group.maxMemoryFillPatternSize = groups[ordinal].max_fill_pattern;
        group.numQueues = queues_in_group;
    });
}

void can_access_peer(ze_device_handle_t first, ze_device_handle_t second, ze_bool_t* answer) {
    *answer = device_index(first) == device_index(second) ? 1 : 0;
}

void get_status(ze_device_handle_t handle) {
    device_index(handle);
}

} // namespace

ze_device_handle_t device_handle(std::size_t device) {
    return reinterpret_cast<ze_device_handle_t>(&device_addresses.at(device));
}

std::size_t device_index(ze_device_handle_t handle) {
    if (handle == nullptr) {
        throw refusal{ZE_RESULT_ERROR_INVALID_NULL_HANDLE};
    }
    for (std::size_t device = 0; device < device_addresses.size(); ++device) {
        if (handle == device_handle(device)) {
            return device;
        }
    }
    refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, breach_kind::released_handle, "was given ", handle,
           ", which is no device");
}

simulator::place place_of(ze_context_handle_t owner, ze_device_handle_t device) {
    find<context>(owner);
    return {device_index(device), owner};
}

queue_group group_of(std::size_t device, std::uint32_t ordinal) {
    const auto groups = groups_of(device);
    if (ordinal >= groups.size()) {
        refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, breach_kind::invalid_call, "names group ", ordinal,
               " of ", groups.size());
    }
    return groups[ordinal];
}

STRICT_ZE_TABLE(Device, ze_device_dditable_t) {
    STRICT_ZE_CALL(Device, Get, get_devices, host_only, many);
    STRICT_ZE_CALL(Device, GetSubDevices, get_sub_devices, host_only, many);
    STRICT_ZE_CALL(Device, GetProperties, get_properties, host_only, many);
    STRICT_ZE_CALL(Device, GetMemoryProperties, get_memories, host_only, many);
    STRICT_ZE_CALL(Device, GetMemoryAccessProperties, get_access, host_only, many);
    STRICT_ZE_CALL(Device, GetCommandQueueGroupProperties, get_groups, host_only, many);
    STRICT_ZE_CALL(Device, CanAccessPeer, can_access_peer, host_only, many);
    STRICT_ZE_CALL(Device, GetStatus, get_status, fallible, many);
}

} // namespace strict::level_zero
