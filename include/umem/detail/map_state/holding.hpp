// Moves slabs between a heap's pool and its list of held slabs.
#pragma once

#include <umem/detail/state/device_state.hpp>

#include <vector>

namespace umem::detail {

template <backend B>
void mark_active(device_state<B>& device, heap_state<B>& heap) {
    enlist(device.active_heaps, heap, heap.listed_active);
}

/// Starts tracking a slab that is withdrawn from the pool.
template <backend B>
void hold(device_state<B>& device, heap_state<B>& heap, slab& withdrawn) {
    heap.held.push_back({.record = &withdrawn});
    withdrawn.held_index = static_cast<std::uint32_t>(heap.held.size() - 1);
    heap.holds_mapped = true;
    mark_active(device, heap);
}

/// Withdraws and holds those of `slabs` that are not held yet.
template <backend B>
void ensure_held(device_state<B>& device, heap_state<B>& heap, std::vector<slab*> slabs) {
    std::erase_if(slabs, [&](slab* record) { return heap.held_as(*record) != nullptr; });
    if (!slabs.empty()) {
        heap.withdraw(slabs);
        for (slab* record : slabs) {
            hold(device, heap, *record);
        }
    }
}

/// Returns a held slab to the pool. No work can use it, and all its live blocks are mapped.
template <backend B>
void reopen_held(heap_state<B>& heap, slab& record) {
    held_slab<B>& place = heap.held[record.held_index];
    place = heap.held.back();
    place.record->held_index = record.held_index;
    heap.held.pop_back();
    record.held_index = slab::not_held;
    record.named = {};
    heap.reopen(record);
}

/// The held slabs that may have live blocks.
template <backend B>
std::vector<slab*> held_in_use(const heap_state<B>& heap) {
    std::vector<slab*> slabs;
    slabs.reserve(heap.held.size());
    for (const held_slab<B>& held : heap.held) {
        if (!held.retired) {
            slabs.push_back(held.record);
        }
    }
    return slabs;
}

} // namespace umem::detail
