#pragma once

#include "objects.hpp"

namespace strict::level_zero {

/// What every device reports as its memory. Relaxed limits allow no more.
inline constexpr std::size_t device_memory_bytes = std::size_t{16} << 30;

ze_device_handle_t device_handle(std::size_t device);
/// Refuses the call unless the handle is a device's.
std::size_t device_index(ze_device_handle_t handle);
simulator::place place_of(ze_context_handle_t owner, ze_device_handle_t device);

struct queue_group {
    bool computes = false;
    std::size_t max_fill_pattern = 0;
};

/// Refuses the call unless the device has a group of that ordinal.
queue_group group_of(std::size_t device, std::uint32_t ordinal);

inline constexpr std::uint32_t queues_in_group = 4;

} // namespace strict::level_zero
