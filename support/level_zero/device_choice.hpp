// Lists the Level Zero GPUs and picks the one to run on.
#pragma once

#include "../wanted_device.hpp"
#include "handles.hpp"

#include <optional>
#include <vector>

namespace support::level_zero {

/// The items of a query that gives a count first. `blank` is what each holds beforehand.
template <class Item>
std::vector<Item> list_of(const char* call, Item blank, auto query, auto... keys) {
    std::uint32_t count = 0;
    check(query(keys..., &count, nullptr), call);
    std::vector<Item> items(count, blank);
    if (count != 0) {
        check(query(keys..., &count, items.data()), call);
    }
    return items;
}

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
    device.groups = list_of("zeDeviceGetCommandQueueGroupProperties",
                            typed<ze_command_queue_group_properties_t>(
                                ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES),
                            zeDeviceGetCommandQueueGroupProperties, handle);
    return device;
}

/// Every GPU of every driver.
inline std::vector<device_info> list_devices() {
    std::vector<device_info> devices;
    if (zeInit(ZE_INIT_FLAG_GPU_ONLY) != ZE_RESULT_SUCCESS) {
        return devices;
    }
    for (auto* driver : list_of("zeDriverGet", ze_driver_handle_t{}, zeDriverGet)) {
        for (auto* handle : list_of("zeDeviceGet", ze_device_handle_t{}, zeDeviceGet, driver)) {
            devices.push_back(describe(driver, handle));
        }
    }
    return devices;
}

/// Throws, listing the devices, if none matches.
inline device_info choose_device(std::string_view wanted = wanted_device()) {
    const std::vector<device_info> devices = list_devices();
    std::vector<std::string> names(devices.size());
    std::ranges::transform(devices, names.begin(), &device_info::name);
    return devices[choose_by_name("Level Zero", names, wanted)];
}

} // namespace support::level_zero
