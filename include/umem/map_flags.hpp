#pragma once

#include <cstddef>
#include <cstdint>

namespace umem {

/// OpenMP's map types and modifiers. Combine them with `|`.
enum class map : std::uint8_t {
    alloc = 0,     ///< Copy nothing. On exit, OpenMP's `release`.
    to = 1,        ///< On entry, copy to the device if the range is new.
    from = 2,      ///< On exit, copy to the host if that removes the range.
    tofrom = 3,    ///< Both.
    always = 4,    ///< Copy whether or not the range is new, or removed.
    remove = 8,    ///< On exit, OpenMP's `delete`: the count drops to 0.
    present = 16,  ///< Fail unless the range is mapped already.
    close = 32,    ///< Copy even under `zero_copy_mode::require`.
    hold = 64,     ///< Use the hold count, which a plain `remove` does not clear.
    implicit = 128 ///< A range that overlaps an entry in part uses that entry.
};

constexpr map operator|(map first, map second) {
    return static_cast<map>(static_cast<unsigned>(first) | static_cast<unsigned>(second));
}

/// True if `flags` has all of `wanted`.
constexpr bool has(map flags, map wanted) {
    return (flags | wanted) == flags;
}

/// An entry of a map table, as it was when asked.
struct map_info {
    const void* host_base;
    std::size_t size;
    void* device_base;
    std::uint64_t dynamic_count;
    std::uint64_t hold_count;
    bool associated; ///< Its storage is the caller's, and no exit removes it.
};

} // namespace umem
