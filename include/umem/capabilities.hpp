#pragma once

#include <umem/block_info.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

namespace umem {

/// What a device can do with one kind of memory.
struct kind_support {
    bool available = false;
    bool concurrent = false; ///< The host may touch an allocation while the device uses it.
    bool atomics = false;    ///< The host and a running kernel can exchange values atomically.

    /// There are several devices, and only one at a time may use an allocation.
    bool devices_take_turns = false;
};

/// When a driver lets the host's pages of its allocations be protected.
enum class page_protection : std::uint8_t {
    never,      ///< Or it is not known.
    while_idle, ///< Kernels or maps may touch them.
    always,     ///< The device has its own copy of coarse memory, and its maps write by DMA.
};

/// What a device offers. Fixed when the device is adopted.
struct capabilities {
    [[nodiscard]] kind_support& operator[](memory_kind kind) {
        return kinds[static_cast<std::size_t>(kind)];
    }

    [[nodiscard]] const kind_support& operator[](memory_kind kind) const {
        return kinds[static_cast<std::size_t>(kind)];
    }

    /// Whether the driver takes that kind for a device's own memory, whose copies do not block.
    [[nodiscard]] bool is_on_device(memory_kind kind) const {
        return is_device_only(kind) && !device_kind_is_shared;
    }

    std::string name;
    std::size_t max_allocation_bytes = 0;
    std::size_t total_bytes = 0;
    bool integrated = false; ///< It shares physical memory with the host.
    std::array<kind_support, memory_kind_count> kinds{};
    page_protection protection = page_protection::never;
    /// `memory_kind::device` is managed or pinned memory, so that several devices reach it.
    bool device_kind_is_shared = false;
    /// No other thread may hand the driver a pointer while it allocates or frees.
    bool allocates_alone = false;
    /// A copy may read ordinary host memory before earlier copies have written it.
    bool reads_host_early = false;
};

} // namespace umem
