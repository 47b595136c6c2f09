// Allocations, for drivers. `call` names the driver's function in breaches, and must last.
#pragma once

#include "device.hpp"

#include <set>

namespace simulator {

enum class memory_kind : std::uint8_t { host, device, shared, registered };

struct memory_request {
    memory_kind kind = memory_kind::device;
    place owner{};
    std::size_t size = 0;
    std::size_t alignment = 64; ///< A power of two. The address gets this much and no more.
    /// The host and devices take turns with the whole allocation. Devices have it from when a
    /// command that uses it no longer waits for the host, until the host has seen all such commands
    /// end, with scope::host. Meanwhile the host reads zeros and its stores are lost: a breach.
    bool exclusive = false;
    bool all_devices = true;      ///< Otherwise only the kernels of the owner's device reach it.
    void* host_address = nullptr; ///< The caller's bytes, for memory_kind::registered.
};

struct allocation : memory_request {
    std::byte* base = nullptr; ///< What kernels use. For registered memory, not host_address.
    std::uint64_t id = 0;
    std::set<std::size_t> resident_on; ///< The driver keeps this.
};

using allocation_ptr = std::shared_ptr<allocation>;

/// Null if strict::set_memory_limit or the address space forbids it. The size must not be zero.
allocation_ptr allocate(const memory_request& request);

/// Frees at once. A breach unless the host has seen every command that uses it end.
void release(const char* call, const allocation_ptr& target);

/// The live allocation that holds `pointer`, at its base or its host_address, or null.
allocation_ptr find_allocation(const void* pointer);
/// The live allocation that starts at `pointer`. Otherwise a breach (bad_free) and null.
allocation_ptr find_for_free(const char* call, const void* pointer);
std::vector<allocation_ptr> live_allocations();

/// Whether some byte of the range is allocated or registered, or has been allocated.
bool overlaps_known_memory(const void* pointer, std::size_t size);

/// The live allocation of `context` that holds all of the range. Otherwise a breach and null.
allocation_ptr require_range(const char* call, const void* context, const void* pointer,
                             std::size_t size);

} // namespace simulator
