#pragma once

#include <umem/detail/pool/size_class.hpp>

#include <algorithm>
#include <cstdint>

namespace umem::detail {

/// Slabs are grouped in tiers. Small blocks within a factor of four share a tier, so each costs at
/// most four table words. A heap's first slabs take any small size instead, so that a small heap
/// changes hands in few driver calls.
namespace tier {
inline constexpr std::uint8_t sized_count = 8;
inline constexpr std::uint8_t mixed = sized_count;
inline constexpr std::uint8_t large = mixed + 1;
inline constexpr std::uint8_t unformatted = large + 1; ///< Empty, and for small blocks.
inline constexpr std::uint8_t count = unformatted + 1;

constexpr std::uint8_t of(const request& wanted) {
    return wanted.is_large() ? large : static_cast<std::uint8_t>((floor_log2(wanted.size) - 4) / 2);
}
} // namespace tier

/// The usual bound on a slab's blocks, and so on the cost of searching its holes.
inline constexpr std::size_t max_cells = 4096;

inline constexpr std::size_t max_mixed_bytes = 1 * mib;
inline constexpr std::size_t max_mixed_block = 64 * kib;

/// How a slab is cut up.
struct slab_format {
    std::uint8_t tier;
    std::uint8_t cell_log2;
    std::size_t smallest_block;
};

constexpr slab_format sized_format(const request& wanted) {
    const std::uint8_t sized = tier::of(wanted);
    const auto cell_log2 = static_cast<std::uint8_t>(4 + (2 * sized));
    return {sized, cell_log2, std::size_t{1} << cell_log2};
}

constexpr slab_format mixed_format(std::size_t slab_bytes) {
    const std::size_t cell_bytes = std::max<std::size_t>(64, std::bit_ceil(slab_bytes) / max_cells);
    return {tier::mixed, static_cast<std::uint8_t>(floor_log2(cell_bytes)), cell_bytes};
}

/// Naming a block moves its whole slab, so there it is at least this share of a large one.
inline constexpr std::size_t max_named_split = 8;

constexpr slab_format large_format(std::size_t slab_bytes, unsigned max_cell_log2) {
    constexpr std::size_t max_split = 256;
    const std::size_t smallest = std::max(max_small_size, std::bit_floor(slab_bytes) / max_split);
    return {tier::large, static_cast<std::uint8_t>(std::min(floor_log2(smallest), max_cell_log2)),
            smallest};
}

} // namespace umem::detail
