// Moves slabs between a heap's pool and its list of held slabs.
#pragma once

#include <umem/detail/list_room.hpp>
#include <umem/detail/state/device_state.hpp>

#include <algorithm>
#include <span>
#include <vector>

namespace umem::detail {

template <backend B>
void mark_active(device_state<B>& device, heap_state<B>& heap) {
    device.active_heaps.add(heap);
}

/// Starts tracking a slab that is withdrawn from the pool.
template <backend B>
void hold(device_state<B>& device, heap_state<B>& heap, slab& withdrawn) {
    heap.held.push_back({.record = &withdrawn});
    withdrawn.held_index = static_cast<std::uint32_t>(heap.held.size() - 1);
    mark_active(device, heap);
}

/// Withdraws and holds those of `slabs` that are not held yet.
template <backend B>
void ensure_held(device_state<B>& device, heap_state<B>& heap, std::vector<slab*> slabs) {
    std::erase_if(slabs, [&](slab* record) { return heap.held_as(*record) != nullptr; });
    if (!slabs.empty()) {
        reserve_for(heap.held, heap.held.size() + slabs.size());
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
    // The last one has moved, and may be one that a submit has yet to take.
    const bool all_taken = heap.taken_below == heap.held.size();
    heap.held.pop_back();
    heap.taken_below =
        all_taken ? heap.held.size() : std::min<std::size_t>(heap.taken_below, record.held_index);
    record.held_index = slab::not_held;
    record.named = {};
    if constexpr (residency_backend<B>) {
        heap.device->calls.unless_abandoned(
            [&](backend_calls<B>& calls) { calls.evict(operand_in(record, record.base())); });
    }
    if (heap.checks) [[unlikely]] {
        heap.checks->slab_given_back(record);
    } else if (heap.lazy) [[unlikely]] {
        heap.lazy->note_given_back(record);
    }
    heap.reopen(record);
}

/// A held slab is mapped again, or on its way to the host.
template <backend B>
void mark_untaken(heap_state<B>& heap, const slab& held) {
    heap.taken_below = std::min<std::size_t>(heap.taken_below, held.held_index);
}

/// The held slabs from `first` on that may have live blocks.
template <backend B>
std::vector<slab*> held_in_use(const heap_state<B>& heap, std::size_t first = 0) {
    std::vector<slab*> slabs;
    slabs.reserve(heap.held.size() - first);
    for (const held_slab<B>& held : std::span(heap.held).subspan(first)) {
        if (!held.retired) {
            slabs.push_back(held.record);
        }
    }
    return slabs;
}

} // namespace umem::detail
