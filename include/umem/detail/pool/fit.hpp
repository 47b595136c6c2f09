// Whether a block should go into a slab that has room for it.
#pragma once

#include <umem/detail/pool/slab.hpp>
#include <umem/detail/pool/slab_format.hpp>

#include <algorithm>
#include <cstdint>

namespace umem::detail {

/// How hard a search tries before the heap grows instead.
enum class effort : std::uint8_t {
    quick,     ///< The block's own tier, and only where little is wasted.
    thorough,  ///< Any tier that can hold it.
    desperate, ///< Whatever the waste, since the heap cannot grow.
};

/// What decides whether a large block may go into a larger slab.
struct tolerance {
    std::size_t peak_bytes;
    bool moves_by_name;
    bool solitary;
};

/// How many slabs of one bin may refuse before a search goes on to the next.
constexpr std::size_t patience(effort how) {
    if (how == effort::desperate) {
        return SIZE_MAX;
    }
    return how == effort::quick ? 4 : 32;
}

/// A large slab cannot be released while it has a block, so a run of poor fits would hold
/// memory that nothing can use.
inline bool wastes_little(std::size_t slab_bytes, std::size_t block_bytes, std::size_t peak_bytes,
                          std::size_t stranded) {
    const std::size_t tolerated = (peak_bytes / 5) + (4 * mib);
    if (stranded + slab_bytes - block_bytes <= tolerated) {
        return true;
    }
    const std::size_t left_over = slab_bytes % block_bytes;
    return left_over <= slab_bytes / 8 || stranded + left_over <= tolerated;
}

/// `stranded` is the unused part of the large slabs that have a block.
inline bool slab_suits(const slab& offered, const request& wanted, effort how, tolerance waste,
                       std::size_t stranded) {
    if (waste.moves_by_name && wanted.is_large() && how != effort::desperate &&
        wanted.size < offered.size() / max_named_split) {
        return false;
    }
    if (!offered.space.all_free()) {
        return !waste.solitary && offered.smallest_block <= wanted.size &&
               wanted.size <= offered.space.longest();
    }
    const slab_layout layout = offered.layout.read();
    const auto base = reinterpret_cast<std::uintptr_t>(layout.base);
    if (round_up(base, wanted.alignment) - base + wanted.size > layout.size) {
        return false;
    }
    if (!wanted.is_large()) {
        return layout.size <= std::max(1 * mib, max_cells << sized_format(wanted).cell_log2);
    }
    return offered.smallest_block <= wanted.size &&
           (how == effort::desperate || layout.size <= wanted.padded_size() ||
            wastes_little(layout.size, wanted.size, waste.peak_bytes, stranded));
}

} // namespace umem::detail
