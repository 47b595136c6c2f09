#pragma once

#include <cstddef>
#include <cstdint>

namespace umem {

/// What a heap asks its driver for.
enum class memory_kind : std::uint8_t {
    coarse_grain,     ///< One address on both sides, held by one side at a time.
    fine_grain,       ///< One address on both sides, shared live.
    device,           ///< The host reaches it only through copies and fills.
    usm_host,         ///< Pinned in host memory, where the device reaches it.
    usm_device,       ///< Like `device`, from the driver's USM calls.
    usm_shared,       ///< Moved between the sides by the driver.
    staging,          ///< Pinned in host memory. The device reaches it only through copies.
    system,           ///< Ordinary host memory.
    noncoherent_host, ///< Like `usm_host`, but the device caches it, so the sides take turns.
};

inline constexpr std::size_t memory_kind_count = 9;

/// Whether the host reaches it only through copies and fills.
[[nodiscard]] constexpr bool is_device_only(memory_kind kind) {
    return kind == memory_kind::device || kind == memory_kind::usm_device;
}

/// Tells live heaps apart. A new heap may get the value of one that has ended.
enum class heap_id : std::uintptr_t {};

/// A live block, as `device::find` reports it.
struct block_info {
    void* base;
    std::size_t size; ///< At least what was asked for. All of it is usable.
    memory_kind kind;
    heap_id heap;
};

/// A range of the caller's own memory, as `device::find_registered` reports it.
struct registered_info {
    void* base;
    std::size_t size;
    void* device_base; ///< What kernels use. It differs from `base` if the range is mirrored.
};

} // namespace umem
