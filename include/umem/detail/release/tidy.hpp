// Returns memory to the driver during ordinary calls, since a free or a dropped handle cannot.
#pragma once

#include <umem/detail/release/budget.hpp>
#include <umem/detail/release/free_slabs.hpp>
#include <umem/detail/release/reclaim.hpp>
#include <umem/detail/release/sweep.hpp>

#include <vector>

namespace umem::detail {

template <backend B>
void forget_heap(device_state<B>& device, heap_state<B>& heap) {
    for (auto& [queue, use] : heap.uses) {
        queue->uses.remove(use);
        if (use.unwaited) {
            std::erase(queue->unwaited, &use);
        }
    }
    heap.uses.clear();
    heap.held.clear();
    heap.taken_below = 0;
    if (heap.side_queue) {
        heap.side_queue->release_queue();
    }
    std::erase(heap.family->members, &heap);
    if (heap.ranges && heap.companion) {
        heap.companion->mirrored = nullptr;
        heap.companion->mark_dropped(); // No work uses the mirrors any more.
        device.untidy_heaps.add(*heap.companion);
    }
    for (auto* list : {&device.wanted_heaps, &device.range_heaps, &device.checked_heaps}) {
        std::erase(*list, &heap);
    }
    device.active_heaps.remove(heap);
    device.untidy_heaps.remove(heap);
    device.heap_drops.remove(heap.drop_notice);
    heap.mail_board->remove(heap.mail_notice);
    remove_from(device.heaps, heap);
}

/// Whether a driver free now would find no kernel to wait for. If not, a later call may.
template <backend B>
result<bool> poll_idle(device_state<B>& device) {
    for (queue_state<B>* queue : device.busy_queues) {
        UMEM_TRY(queue->watch(queue->submitted()));
        UMEM_TRY(queue->poll());
    }
    return is_idle(device);
}

/// While the device is busy, memory due to the driver is kept until there is this much of it.
inline constexpr std::size_t max_postponed_bytes = 256 * mib;

/// When `tidy` may free memory although that could wait for a running kernel. A driver whose free
/// waits even for work that umem never saw frees only under `always`.
enum class stall : std::uint8_t { never, past_limit, always };

/// Frees do not say when they empty a slab, so such a heap stays untidy.
template <backend B>
bool may_exceed_cache_limit(const heap_state<B>& heap) {
    return heap.counters.reserved_bytes > heap.options.max_cached_bytes;
}

/// Frees what is due from one heap. True if nothing more will be.
template <backend B>
result<bool> tidy_heap(device_state<B>& device, device_lock& lock, heap_state<B>& heap,
                       bool may_free) {
    const bool dropped = heap.dropped.load(std::memory_order_acquire);
    // Since the caller listed it, another thread may have begun to free it, or have forgotten it.
    // Its slabs' records then serve other heaps.
    if (!device.untidy_heaps.contains(heap) || (dropped && heap.resizing != 0)) {
        return false;
    }
    if (!dropped) {
        const std::size_t due = surplus(heap);
        if (due != 0 && may_free) {
            UMEM_TRY(free_spares(device, lock, heap, due));
        }
        return (due == 0 || may_free) && !may_exceed_cache_limit(heap);
    }
    UMEM_TRY(watch_users(heap));
    UMEM_TRY(poll_heap(device, heap));
    if ((may_free || !heap.holds_driver_memory()) && heap.users.empty() && heap.lanes.empty() &&
        heap.resizing == 0 && heap.graph_holds.empty()) {
        // Nothing may lead another thread to its slabs while they are being freed.
        heap.flush_caches();
        collect_frees(device, heap);
        device.public_heaps.remove(heap);
        device.active_heaps.remove(heap);
        heap.retired.clear();
        heap.quarantine.clear();
        UMEM_TRY(free_heap(device, lock, heap));
        forget_heap(device, heap);
    }
    return false;
}

template <backend B>
result<void> tidy(device_state<B>& device, device_lock& lock, stall allowed) {
    UMEM_TRY(sweep(device));
    if (device.untidy_heaps.empty() ||
        (B::traits.free_waits_for_device && allowed != stall::always)) [[likely]] {
        return {};
    }
    std::vector<ref<heap_state<B>>> untidy;
    std::size_t due = 0;
    for (heap_state<B>* heap : device.untidy_heaps) {
        untidy.emplace_back(heap);
        due += heap->dropped.load() ? heap->counters.reserved_bytes + 1 : surplus(*heap);
    }
    bool may_free =
        allowed == stall::always || (allowed == stall::past_limit && due > max_postponed_bytes);
    if (due != 0 && !may_free) {
        const result<bool> idle = poll_idle(device);
        UMEM_TRY(idle);
        may_free = idle.value();
    }
    for (const ref<heap_state<B>>& heap : untidy) {
        const result<bool> done = tidy_heap(device, lock, *heap, may_free);
        UMEM_TRY(done);
        if (done.value() && !heap->dropped.load()) {
            device.untidy_heaps.remove(*heap);
        }
    }
    return {};
}

/// Returns every finished, empty slab of `heap` to the driver.
template <backend B>
result<void> trim(device_state<B>& device, device_lock& lock, heap_state<B>& heap) {
    collect_frees(device, heap);
    shorten_quarantine(device, heap, 0);
    UMEM_TRY(watch_users(heap));
    UMEM_TRY(poll_heap(device, heap));
    return free_spares(device, lock, heap, unlimited);
}

} // namespace umem::detail
