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
            common.narrow_to(offered.value());
        }
    }
    return common;
}

} // namespace umem
