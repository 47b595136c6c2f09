#pragma once

#include <umem/capabilities.hpp>
#include <umem/detail/errors.hpp>

#include <algorithm>
#include <cstdint>
#include <span>

namespace umem {

namespace detail {

inline std::size_t clamped_size(std::uint64_t bytes) {
    return static_cast<std::size_t>(std::min<std::uint64_t>(bytes, SIZE_MAX));
}

/// Keeps only what `other` offers too.
inline void narrow(capabilities& common, const capabilities& other) {
    common.name += " and " + other.name;
    common.max_allocation_bytes = std::min(common.max_allocation_bytes, other.max_allocation_bytes);
    common.total_bytes = std::min(common.total_bytes, other.total_bytes);
    common.protection = std::min(common.protection, other.protection);
    common.integrated &= other.integrated;
    common.device_kind_is_shared |= other.device_kind_is_shared;
    common.allocates_alone |= other.allocates_alone;
    common.reads_host_early |= other.reads_host_early;
    for (std::size_t index = 0; index < common.kinds.size(); ++index) {
        kind_support& ours = common.kinds[index];
        const kind_support& theirs = other.kinds[index];
        ours.available &= theirs.available;
        ours.concurrent &= theirs.concurrent;
        ours.atomics &= theirs.atomics;
        ours.devices_take_turns |= theirs.devices_take_turns;
    }
}

} // namespace detail

/// What all of `devices`, of which there is at least one, offer. `inspect(device)` returns one
/// device's `result<capabilities>`.
template <class Device, std::invocable<Device> Inspect>
result<capabilities> common_capabilities(std::span<const Device> devices, Inspect inspect) {
    capabilities common;
    for (const Device& device : devices) {
        if (std::count(devices.begin(), devices.end(), device) > 1) {
            return detail::fail(errc::invalid_argument, "the list has one device twice");
        }
        const result<capabilities> offered = inspect(device);
        UMEM_TRY(offered);
        if (&device == devices.data()) {
            common = offered.value();
        } else {
            detail::narrow(common, offered.value());
        }
    }
    return common;
}

} // namespace umem
