// What a simulated device can do.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace simulator {

/// How a device may use one kind of memory. The steps of Level Zero's access capabilities.
struct capabilities {
    bool access = false;
    bool atomic = false;
    bool concurrent = false; ///< Without this, the host and the device take turns.
    bool concurrent_atomic = false;
};

inline constexpr capabilities no_access{};
inline constexpr capabilities exclusive_access{true, true, false, false};
inline constexpr capabilities full_access{true, true, true, true};

struct device_profile {
    std::string name = "simulated GPU";
    std::string architecture{}; ///< HIP's gcnArchName.
    bool integrated = false;
    bool on_demand_paging = false;
    bool managed_memory = true; ///< HIP's HMM: advice and prefetches work.
    capabilities host = full_access;
    capabilities device = exclusive_access;
    capabilities shared = exclusive_access;
    capabilities cross_device_shared = no_access;
    capabilities system = no_access; ///< Memory from malloc.
    std::size_t max_allocation = std::size_t{2} << 30;
    std::size_t max_fill_pattern = 128;
    std::uint32_t api_minor_version = 99;  ///< Level Zero 1.x, as far as the headers go.
    bool relaxed_allocation_limits = true; ///< Whether Level Zero offers that extension.
    /// Level Zero queues of one ordinal and index hold each other up, as on Intel GPUs.
    bool shares_engines = false;
};

/// Ends the process if `name` is none of these:
///   discrete       shared memory is not concurrent, and pointers need residency
///   minimal        nothing is concurrent or atomic, and fill patterns have up to 4 bytes
///   integrated     host and shared memory are concurrent
///   paging         on-demand paging, with full access to everything, malloc memory too
///   mi300a         an APU with XNACK
///   mi300x         a discrete card with HMM, without XNACK
///   mi300x-xnack   the same with XNACK
///   radeon         a discrete card without HMM
device_profile profile_named(std::string_view name);

} // namespace simulator
