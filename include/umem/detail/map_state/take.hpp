// Takes slabs from the host for a submit.
#pragma once

#include <umem/detail/map_state/give_back.hpp>

#include <vector>

namespace umem::detail {

/// Slabs that were the host's before a submit began to unmap them.
template <backend B>
struct taken_slabs {
    ref<heap_state<B>> heap;
    std::vector<slab*> slabs;
};

/// True if `record`, or with none the whole heap, is already the device's.
template <backend B>
bool is_taken(heap_state<B>& heap, const slab* record) {
    if (record == nullptr) {
        return heap.taken_below == heap.held.size() && !heap.may_have_open_blocks();
    }
    const held_slab<B>* held = heap.held_as(*record);
    return held != nullptr && held->taken && !held->returning && record->mapped.empty();
}

template <backend B>
bool must_take(heap_state<B>& heap) {
    return heap.wanted_whole
               ? !is_taken(heap, nullptr)
               : !std::all_of(heap.wanted_slabs.begin(), heap.wanted_slabs.end(),
                              [&](const slab* record) { return is_taken(heap, record); });
}

/// Withdraws the slabs that the submit wants, and returns them. Of a whole heap, it leaves out
/// those that are held before `first`.
template <backend B>
std::vector<slab*> hold_wanted(device_state<B>& device, heap_state<B>& heap,
                               std::size_t first = 0) {
    if (heap.wanted_whole) {
        if (heap.may_have_open_blocks()) {
            heap.withdraw_all_in_use([&](slab& record) { hold(device, heap, record); });
        }
        return held_in_use(heap, first);
    }
    heap.moves_by_name.store(heap.needs_maps, std::memory_order_relaxed);
    std::vector<slab*> slabs = heap.wanted_slabs;
    std::sort(slabs.begin(), slabs.end());
    slabs.erase(std::unique(slabs.begin(), slabs.end()), slabs.end());
    ensure_held(device, heap, slabs);
    return slabs;
}

/// An unmap on the submitting queue saves a dependency between queues, 3 µs on an H200. But that
/// queue may hold work that umem never saw, so only the device's one queue gets its own unmaps.
template <backend B>
queue_state<B>& unmap_lane(device_state<B>& device, const heap_use<B>& use) {
    const bool direct = B::traits.maps == map_style::required && device.attached.size() == 1 &&
                        use.queue->is_idle() && use.last != 0 && use.heap->lanes.empty();
    return direct ? *use.queue : *device.own_queue;
}

template <backend B>
result<void> unmap_slabs(heap_state<B>& heap, queue_state<B>& lane,
                         const std::vector<slab*>& slabs) {
    transfer_builder<B> unmaps(heap, lane, direction::to_device);
    for (slab* record : slabs) {
        while (!record->mapped.empty()) {
            UMEM_TRY(unmaps.move(*heap.held_as(*record), record->mapped.back()));
        }
    }
    return {};
}

/// True for a mirrored range whose copy to the host has not ended, so that the mirror is still the
/// only side that may have been used. Copying it back would also be wrong where the driver
/// `reads_host_early`.
template <backend B>
bool has_current_mirror(const heap_state<B>& heap, const held_slab<B>& held) {
    return heap.holds_mirrored_ranges() && held.awaits != nullptr && !held.awaits->windows.empty();
}

/// Enqueues the unmaps for the slabs that the submit wants. Adds those that the host must get back
/// if the submit then fails to `undo`.
template <backend B>
[[gnu::noinline]] result<void> take(device_state<B>& device, heap_use<B>& use,
                                    std::vector<taken_slabs<B>>& undo) {
    heap_state<B>& heap = *use.heap;
    UMEM_TRY(settle(heap));
    const std::vector<slab*> wanted = hold_wanted(device, heap, heap.taken_below);
    std::vector<slab*>& ready = undo.emplace_back(taken_slabs<B>{ref(&heap), {}}).slabs;
    std::vector<slab*> parked; // Behind a pending wait or host task.
    for (slab* record : wanted) {
        const held_slab<B>& held = *heap.held_as(*record);
        if (!record->mapped.empty() && !has_current_mirror(heap, held)) {
            if (B::traits.maps == map_style::ordering && !heap.holds_mirrored_ranges()) {
                device.to_prefetch.push_back({record, record->mapped.hull()});
            }
            const bool waits =
                held.awaits != nullptr && held.awaits->lane != device.own_queue.get();
            (waits ? parked : ready).push_back(record);
        }
    }
    UMEM_TRY(unmap_slabs(heap, unmap_lane(device, use), ready));
    if (!parked.empty()) {
        UMEM_TRY(ensure_own_queue(device, heap.side_queue, own_queue_role::waiting));
        UMEM_TRY(order_after_transfers(heap, *heap.side_queue));
        UMEM_TRY(unmap_slabs(heap, *heap.side_queue, parked));
    }
    for (slab* record : wanted) {
        held_slab<B>& held = *heap.held_as(*record);
        record->mapped.clear(); // Only a range with a current mirror has any left.
        held.taken = true;
        held.returning = false;
    }
    heap.taken_below = heap.wanted_whole ? heap.held.size() : heap.taken_below;
    heap.grown_since_take = 0;
    return {};
}

/// Once the submit is counted, so that its end covers them. They are hints, and may fail.
template <backend B>
UMEM_HOT void prefetch_taken(device_state<B>& device, queue_state<B>& queue) {
    for (const block& taken : device.to_prefetch) {
        static_cast<void>(queue.run([&](backend_calls<B>& calls, B::queue_type native) {
            return calls.migrate(native, operand_in(*taken.home, taken.address()),
                                 taken.bytes.size(), location::device);
        }));
    }
}

} // namespace umem::detail
