// The caller's Level Zero handles, with what the oldest API cannot tell about them.
#pragma once

#include <level_zero/ze_api.h>

#include <cstdint>
#include <string_view> // For std::hash, at less cost than <functional>.

namespace umem {

/// A context. Give its driver too in a program that starts with `zeInitDrivers`, where
/// `zeDriverGet` is not allowed.
struct level_zero_context {
    level_zero_context(ze_context_handle_t handle = nullptr) : context(handle) {}
    level_zero_context(ze_driver_handle_t owner, ze_context_handle_t handle)
        : driver(owner), context(handle) {}

    ze_driver_handle_t driver = nullptr;
    ze_context_handle_t context;
};

/// An asynchronous immediate command list, or a command queue that executes regular lists.
struct level_zero_queue {
    level_zero_queue(ze_command_list_handle_t immediate = nullptr) : list(immediate) {}

    /// A list made with `ZE_COMMAND_QUEUE_FLAG_IN_ORDER`, which needs no barriers. From API 1.17
    /// umem asks the driver.
    static level_zero_queue in_order(ze_command_list_handle_t immediate) {
        level_zero_queue made(immediate);
        made.is_in_order = true;
        return made;
    }

    /// A callable executes the caller's own lists on it. `on` is needed only among several devices.
    static level_zero_queue regular(ze_command_queue_handle_t handle, std::uint32_t group_ordinal,
                                    ze_device_handle_t on = nullptr) {
        level_zero_queue made;
        made.queue = handle;
        made.ordinal = group_ordinal;
        made.device = on;
        return made;
    }

    bool operator==(const level_zero_queue& other) const {
        return list == other.list && queue == other.queue;
    }

    ze_command_list_handle_t list;
    ze_command_queue_handle_t queue = nullptr;
    ze_device_handle_t device = nullptr;
    std::uint32_t ordinal = 0;
    bool is_in_order = false;
};

} // namespace umem

template <>
struct std::hash<umem::level_zero_queue> {
    std::size_t operator()(const umem::level_zero_queue& of) const noexcept {
        return std::hash<const void*>{}(of.list) ^ std::hash<const void*>{}(of.queue);
    }
};
