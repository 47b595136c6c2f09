#pragma once

#include <cstddef>
#include <cstdint>

namespace umem {

/// What a heap asks its driver for.
enum class memory_kind : std::uint8_t {
    coarse_grain, ///< One address on both sides, held by one side at a time.
    device,       ///< The host reaches it only through copies and fills.
};

/// Tells live heaps apart. A new heap may get the value of one that has ended.
enum class heap_id : std::uintptr_t {};

/// A live block, as `device::find` reports it.
struct block_info {
    void* base;
    std::size_t size; ///< At least what was asked for. All of it is usable.
    memory_kind kind;
    heap_id heap;
};

} // namespace umem
