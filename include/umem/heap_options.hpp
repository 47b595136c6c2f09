#pragma once

#include <cstddef>
#include <limits>

namespace umem {

inline constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

struct heap_options {
    /// The most that the heap may hold from the driver. At least 64 KiB.
    std::size_t max_bytes = unlimited;

    /// A submit takes this heap only if its use list names the heap or one of its blocks.
    bool named_only = false;

    /// Unused memory over this amount goes back to the driver at the next wait that remaps
    /// and leaves the device idle. Without it, unused memory is kept up to 1.25 times the peak plus
    /// 8 MiB.
    std::size_t max_cached_bytes = unlimited;
};

} // namespace umem
