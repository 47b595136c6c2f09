// Lists the Level Zero GPUs and picks the one to run on.
#pragma once

#include "../wanted_device.hpp"
#include "handles.hpp"

#include <umem/backend/level_zero/finder.hpp>

#include <algorithm>
#include <optional>
#include <vector>

namespace support::level_zero {

struct device_info {
    /// The first group of queues that runs kernels, or the first that does not.
    [[nodiscard]] std::optional<std::uint32_t> first_group(bool computes) const {
        for (std::uint32_t ordinal = 0; ordinal < groups.size(); ++ordinal) {
            const auto flags = groups[ordinal].flags;
            if (((flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE) != 0) == computes) {
                return ordinal;
            }
        }
        return std::nullopt;
    }

    [[nodiscard]] bool has(ze_device_property_flag_t flag) const {
        return (properties.flags & flag) != 0;
    }

    ze_driver_handle_t driver = nullptr;
    ze_device_handle_t handle = nullptr;
    std::uint32_t api_minor_version = 0; ///< What both the headers and the driver have.
    std::string name{};
    ze_device_properties_t properties =
        typed<ze_device_properties_t>(ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES);
    ze_device_memory_access_properties_t access = typed<ze_device_memory_access_properties_t>(
        ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES);
    std::vector<ze_command_queue_group_properties_t> groups{};
};

inline device_info describe(ze_driver_handle_t driver, ze_device_handle_t handle) {
    device_info device{driver, handle};
    ze_api_version_t version{};
    check(zeDriverGetApiVersion(driver, &version), "zeDriverGetApiVersion");
    device.api_minor_version = ZE_MINOR_VERSION(std::min(version, ZE_API_VERSION_CURRENT));
    check(zeDeviceGetProperties(handle, &device.properties), "zeDeviceGetProperties");
    device.name = device.properties.name;
    check(zeDeviceGetMemoryAccessProperties(handle, &device.access),
          "zeDeviceGetMemoryAccessProperties");
    umem::detail::ze_facts facts{.devices = {handle}};
    umem::detail::ze_read_groups(handle, facts).value();
    device.groups = facts.groups;
    return device;
}

/// Every GPU of every driver.
inline std::vector<device_info> list_devices() {
    std::vector<device_info> devices;
    for (const auto& found : find_devices<umem::level_zero>()) {
        devices.push_back(describe(found.platform, found.id));
    }
    return devices;
}

/// Throws, listing the devices, if none matches.
inline device_info choose_device(std::string_view wanted = wanted_device()) {
    const auto found = find_device<umem::level_zero>(wanted);
    return describe(found.platform, found.id);
}

} // namespace support::level_zero
