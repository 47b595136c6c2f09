// Chooses the size of a new slab.
#pragma once

#include <umem/detail/release/budget.hpp>

#include <algorithm>

namespace umem::detail {

/// A named launch moves a whole slab. On an H100 this much takes under three times as long as
/// 4 KiB alone, and 1 MiB does not.
inline constexpr std::size_t max_shared_mapped_slab = 832 * kib;
inline constexpr std::size_t max_shared_slab = 64 * mib;

inline std::size_t least_slab_size(const request& wanted) {
    return std::max(min_slab_size, round_up(wanted.padded_size(), slab_alignment));
}

/// The size for a heap that has already grown by `grown` bytes.
template <backend B>
std::size_t slab_size(const heap_state<B>& heap, const request& wanted, std::size_t grown) {
    std::size_t most = max_shared_mapped_slab;
    if (heap.solitary || (heap.needs_maps && wanted.is_large())) {
        most = 0; // On its own, so that naming it moves nothing else.
    } else if (!heap.needs_maps) {
        most = std::clamp(heap.counters.reserved_bytes / 16, most, max_shared_slab);
    }
    const std::size_t cell_bytes =
        wanted.is_large() ? wanted.size : sized_format(wanted).smallest_block;
    most = std::min({most, cell_bytes * (wanted.is_large() ? 32 : max_cells), heap.max_slab,
                     heap.options.max_bytes / 16});
    const std::size_t blocks = std::min(most, 3 * std::min(grown, most)) / wanted.size;
    return std::max(least_slab_size(wanted), round_up(blocks * wanted.size, slab_alignment));
}

/// While the device holds part of a heap, the next submit will take the new slab too, perhaps with
/// one block in it, so growth starts again from the smallest size.
template <backend B>
std::size_t next_slab_size(heap_state<B>& heap, unsigned slot, const request& wanted) {
    if (heap.changes_hands && !heap.users.empty()) {
        return slab_size(heap, wanted, heap.grown_since_take);
    }
    constexpr std::size_t first_slab = 256 * kib;
    const std::size_t grown =
        heap.inspect(slot, [](const arena& space) { return space.reserved_bytes(); });
    return slab_size(heap, wanted, std::max(grown, (first_slab + 2) / 3));
}

/// Large blocks of ever new sizes fit each other's slabs badly, and each misfit costs milliseconds
/// in the driver. So a heap that has freed many, and whose launches would gain nothing from
/// keeping them apart, trades its empty slabs for one in which they coalesce. 0 for other heaps.
template <backend B>
std::size_t shared_slab_size(heap_state<B>& heap, const request& wanted, std::size_t budget_bytes) {
    constexpr std::uint64_t many_frees = 128;
    constexpr std::size_t most_blocks = 16;
    if (!wanted.is_large() || heap.solitary || heap.moves_by_name.load(std::memory_order_relaxed)) {
        return 0;
    }
    const pool::usage now = heap.measure();
    const std::size_t affordable =
        excess(budget_bytes + now.spare_bytes, heap.counters.reserved_bytes);
    const std::size_t bytes = std::min({affordable, wanted.size * most_blocks, heap.max_slab});
    return now.large_frees >= many_frees ? bytes / slab_alignment * slab_alignment : 0;
}

} // namespace umem::detail
