#pragma once

#include <umem/capabilities.hpp>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>

namespace umem {

inline constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

/// Which memory `USM` gives.
enum class usm_kind : std::uint8_t { shared, host, device };

/// When coarse-grained memory comes back to the host.
enum class remap : std::uint8_t {
    eager,    ///< All of it, at each wait.
    on_touch, ///< Each piece when the host first touches it, through page protection.
};

/// What a heap does about `heap_options::remap`, and why.
struct remap_decision {
    remap mode = remap::eager;
    std::string reason;
};

/// When `AutoZeroCopy` uses ordinary host memory.
enum class zero_copy_mode : std::uint8_t {
    automatic, ///< On if the device is integrated and can reach ordinary host memory.
    force,     ///< On if the device can reach it, like LLVM's `OMPX_APU_MAPS`.
    require,   ///< The same, but an error if it cannot, like `requires unified_shared_memory`.
    forbid,
};

/// The options of `make_heap`. A policy ignores those of the others, so that its name is all that a
/// program changes.
struct heap_options {
    /// The most that the heap may hold from the driver. At least 64 KiB.
    std::size_t max_bytes = unlimited;

    /// A submit takes this heap only if its use list names the heap or one of its blocks.
    bool named_only = false;

    /// Where `on_touch` cannot be safe, the heap remaps eagerly and `heap.remap()` says why.
    umem::remap remap = umem::remap::eager;

    /// For debugging: a host access to a block that the device holds, or that was freed, stops the
    /// program with a report. Each block then takes whole pages.
    bool checked = false;

    /// Unused memory over this amount goes back to the driver at the next wait that remaps
    /// and leaves the device idle. Without it, unused memory is kept up to 1.25 times the peak plus
    /// 8 MiB, and more if more was in flight at once.
    std::size_t max_cached_bytes = unlimited;

    /// The host and a running kernel must be able to exchange values atomically. Any policy fails
    /// if its memory cannot do that.
    bool atomics = false;

    /// For `USM`.
    usm_kind kind = usm_kind::shared;

    /// For `PinnedHost`: memory that only copies use, which any device can pin.
    bool copies_only = false;

    /// For `PinnedHost` and host `USM`. If false, and the driver has such memory, the device may
    /// cache it. It then changes hands, though nothing is mapped.
    bool coherent = true;

    /// For `AutoZeroCopy`.
    zero_copy_mode zero_copy = zero_copy_mode::automatic;

    /// For `AutoZeroCopy`: other devices that must agree. Read only while the heap is made.
    std::span<const capabilities> group{};

    /// Names the heap in traces and leak reports. The heap copies it, and `heap.options()` gives a
    /// view of that copy.
    std::string_view label{};
};

} // namespace umem
