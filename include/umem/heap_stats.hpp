#pragma once

#include <cstddef>
#include <cstdint>

namespace umem {

/// A heap's counters. Blocks count at their rounded size. While no other thread uses the heap,
/// `reserved_bytes == live_bytes + pending_bytes + cached_bytes`.
struct heap_stats {
    heap_stats& operator+=(const heap_stats& other) {
        live_bytes += other.live_bytes;
        peak_bytes += other.peak_bytes;
        pending_bytes += other.pending_bytes;
        cached_bytes += other.cached_bytes;
        reserved_bytes += other.reserved_bytes;
        slabs += other.slabs;
        driver_calls += other.driver_calls;
        bytes_to_device += other.bytes_to_device;
        bytes_to_host += other.bytes_to_host;
        return *this;
    }

    std::size_t live_bytes = 0;        ///< Allocated and not freed.
    std::size_t peak_bytes = 0;        ///< The most ever live: exact for one thread, else within
                                       ///< a few MiB a thread.
    std::size_t pending_bytes = 0;     ///< Freed, but work that could use it may not have ended.
    std::size_t cached_bytes = 0;      ///< Held from the driver and unused.
    std::size_t reserved_bytes = 0;    ///< Held from the driver.
    std::size_t slabs = 0;             ///< Driver allocations held.
    std::uint64_t driver_calls = 0;    ///< Driver allocations, frees, maps and unmaps so far.
    std::uint64_t bytes_to_device = 0; ///< Unmapped, or copied up for a buffer, so far.
    std::uint64_t bytes_to_host = 0;   ///< Mapped, or copied down for a buffer, so far.
};

} // namespace umem
