// Which heaps are due to the host, and the steps that give them back.
#pragma once

#include <umem/detail/map_state/on_touch.hpp>
#include <umem/detail/release/reclaim.hpp>

#include <algorithm>
#include <vector>

namespace umem::detail {

/// A heap that is due to the host, once its work up to `as_of` has ended.
template <backend B>
struct owed_heap {
    ref<heap_state<B>> heap;
    tick as_of;
};

template <backend B>
bool can_be_owed(const heap_state<B>& heap) {
    return heap.changes_hands && !heap.dropped.load(std::memory_order_acquire);
}

/// Returns finished memory to every active heap, and adds those that are idle to `owed`.
template <backend B>
result<void> add_idle_heaps(device_state<B>& device, std::vector<owed_heap<B>>& owed) {
    for (heap_state<B>* active : device.active_heaps) {
        heap_state<B>& heap = *active;
        UMEM_TRY(poll_users(heap));
        forget_ended_users(heap);
        if (heap.users.empty()) {
            UMEM_TRY(settle(heap));
        }
        release_finished(device, heap);
        const bool parked =
            std::any_of(heap.lanes.begin(), heap.lanes.end(),
                        [&](const auto& lane) { return lane.queue != device.own_queue; });
        if (!heap.users.empty() || parked) {
            continue;
        }
        if (heap.held.empty() && heap.retired.empty()) {
            device.active_heaps.remove(heap);
        } else if (can_be_owed(heap)) {
            owed.push_back({ref(&heap), device.clock});
        }
    }
    return {};
}

template <backend B>
std::vector<slab*> owed_slabs(const heap_state<B>& heap) {
    std::vector<slab*> slabs;
    for (const held_slab<B>& held : heap.held) {
        // One that another thread is only extending is the host's already.
        if (held.taken || held.awaits == nullptr) {
            slabs.push_back(held.record);
        }
    }
    return slabs;
}

/// One step towards the host having these heaps. Adds nothing to `waits` once it has.
template <backend B>
result<void> step_back(device_state<B>& device, const std::vector<owed_heap<B>>& owed,
                       fence_list<B>& waits) {
    for (const auto& [heap, as_of] : owed) {
        if (!can_be_owed(*heap) || heap->held.empty()) {
            continue;
        }
        UMEM_TRY(settle(*heap));
        release_finished(device, *heap);
        const std::vector<slab*> slabs =
            heap->lazy ? close_due_slabs(*heap, as_of) : owed_slabs(*heap);
        UMEM_TRY(step_back(device, *heap, slabs, as_of, waits));
    }
    return {};
}

/// Ends the queue's claim on heaps that have been given back since it used them.
template <backend B>
void clear_unwaited(queue_state<B>& queue, tick until) {
    std::erase_if(queue.unwaited, [until](heap_use<B>* use) {
        use->unwaited = std::max(use->last, use->last_followed) > until;
        return !use->unwaited;
    });
}

} // namespace umem::detail
