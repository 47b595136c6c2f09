// How much a heap holds, and how much it should.
#pragma once

#include <umem/detail/state/heap_state.hpp>

#include <algorithm>

namespace umem::detail {

template <backend B>
heap_stats measure(heap_state<B>& heap) {
    const pool::usage used = heap.measure();
    heap_stats now = heap.counters;
    now.peak_bytes = used.peak_bytes;
    now.live_bytes = std::min(used.live_bytes, now.reserved_bytes);
    now.pending_bytes =
        std::min(used.pending_bytes + heap.retired_bytes, now.reserved_bytes - now.live_bytes);
    now.cached_bytes = now.reserved_bytes - now.live_bytes - now.pending_bytes;
    return now;
}

/// What a heap may hold before it gives empty slabs back to make new ones.
template <backend B>
std::size_t budget(const heap_state<B>& heap, std::size_t peak_bytes) {
    return std::max(heap.kept_bytes, peak_bytes + (peak_bytes / 4) + (8 * mib));
}

constexpr std::size_t excess(std::size_t amount, std::size_t allowed) {
    return amount > allowed ? amount - allowed : 0;
}

/// How much is due to the driver.
template <backend B>
std::size_t surplus(heap_state<B>& heap) {
    const heap_stats now = measure(heap);
    const std::size_t over_cache_limit =
        std::min(excess(now.cached_bytes, heap.options.max_cached_bytes),
                 excess(now.reserved_bytes, heap.kept_bytes));
    return std::max(over_cache_limit,
                    excess(now.reserved_bytes - now.pending_bytes, budget(heap, now.peak_bytes)));
}

} // namespace umem::detail
