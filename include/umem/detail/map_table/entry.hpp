#pragma once

#include <umem/detail/pool/thread_slots.hpp>
#include <umem/detail/spin_lock.hpp>
#include <umem/map_flags.hpp>

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>

namespace umem::detail {

/// The host addresses [begin, end).
struct host_range {
    [[nodiscard]] std::size_t size() const { return end - begin; }
    [[nodiscard]] void* pointer() const { return reinterpret_cast<void*>(begin); }

    /// An empty range is inside if its address is.
    [[nodiscard]] bool contains(const host_range& other) const {
        return begin <= other.begin && other.begin < end && other.end <= end;
    }

    [[nodiscard]] host_range clipped_to(const host_range& other) const {
        return {std::max(begin, other.begin), std::min(end, other.end)};
    }

    std::uintptr_t begin = 0;
    std::uintptr_t end = 0;
};

/// One mapped range, guarded by its own lock. Entries are recycled but not freed while their table
/// lives, so a thread may lock one through a stale hint.
struct alignas(cache_line) map_entry {
    enum class phase : std::uint8_t {
        unused,
        changing, ///< One thread is making or removing it, and others wait.
        present,
    };

    /// `address` may lie outside, as an implicit range's can.
    [[nodiscard]] void* device_address(std::uintptr_t address) const {
        return reinterpret_cast<void*>(device_begin + (address - host.begin));
    }

    std::uint64_t& count(map flags) { return has(flags, map::hold) ? hold_count : dynamic_count; }

    [[nodiscard]] map_info info() const {
        return {host.pointer(), host.size(), device_address(host.begin),
                dynamic_count,  hold_count,  associated};
    }

    spin_lock lock;
    phase state = phase::unused;
    bool associated = false;
    std::uint32_t copies = 0; ///< Under way. They keep it from being removed.
    host_range host;
    std::uintptr_t device_begin = 0;
    std::uint64_t dynamic_count = 0;
    std::uint64_t hold_count = 0;

    /// Where attached pointers are on the host, and the value of each on the device.
    std::unique_ptr<std::map<std::uintptr_t, void*>> attached;
};

} // namespace umem::detail
