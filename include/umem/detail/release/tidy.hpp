// Clean-up that ordinary calls do in passing, since a free or a dropped handle cannot.
#pragma once

#include <umem/detail/release/budget.hpp>
#include <umem/detail/release/free_slabs.hpp>
#include <umem/detail/release/retire.hpp>

#include <vector>

namespace umem::detail {

/// Lets go of the driver's queue, leaving a marker behind its work. No submit on it is open.
template <backend B>
result<void> detach(device_state<B>& device, queue_state<B>& queue) {
    if (!queue.is_attached()) {
        return {};
    }
    for (const ref<heap_state<B>>& heap : device.heaps) {
        collect_frees(device, *heap); // A queue-ordered free may name it.
    }
    if (device.calls.status() != device_status::lost) {
        UMEM_TRY(queue.is_idle() ? result<void>{} : queue.require_not_capturing());
        UMEM_TRY(queue.is_idle() ? result<void>{} : queue.keep_order());
        UMEM_TRY(queue.cover(queue.submitted()));
    }
    device.attached.erase(queue.native());
    if (device.default_queue == &queue) {
        device.default_queue = nullptr;
    }
    queue.release_queue();
    return {};
}

template <backend B>
void forget_queue(device_state<B>& device, queue_state<B>& queue) {
    if (queue.task_thread.joinable()) {
        queue.task_thread.join();
    }
    for (const ref<heap_state<B>>& heap : device.heaps) {
        collect_frees(device, *heap);
    }
    for (const ref<heap_state<B>>& heap : device.heaps) {
        forget_ended_users(*heap);
        heap->uses.erase(&queue);
        heap->latest_use = nullptr;
    }
    device.orphaned.note(queue.unreported.take());
    queue.unwaited.clear();
    queue.latest_buffers.clear();
    std::erase(device.busy_queues, &queue);
    std::erase_if(device.queues, [&](const auto& next) { return next.get() == &queue; });
}

template <backend B>
void forget_heap(device_state<B>& device, heap_state<B>& heap) {
    for (auto& [queue, use] : heap.uses) {
        std::erase(queue->unwaited, &use);
        --queue->heaps_known;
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
        enlist(device.untidy_heaps, *heap.companion, heap.companion->listed_untidy);
    }
    for (auto* list : {&device.active_heaps, &device.untidy_heaps, &device.wanted_heaps,
                       &device.range_heaps, &device.limited_heaps, &device.checked_heaps}) {
        std::erase(*list, &heap);
    }
    std::erase_if(device.heaps, [&](const auto& next) { return next.get() == &heap; });
}

/// Notices dropped handles, and forgets dropped queues once their work has ended. Never blocks.
template <backend B>
result<void> sweep(device_state<B>& device) {
    if (device.handles_dropped.load(std::memory_order_relaxed) &&
        device.handles_dropped.exchange(false, std::memory_order_acquire)) {
        for (const ref<heap_state<B>>& heap : device.heaps) {
            if (heap->dropped.load(std::memory_order_acquire)) {
                std::erase(device.public_heaps, heap.get());
                enlist(device.untidy_heaps, *heap, heap->listed_untidy);
            }
        }
        for (const ref<queue_state<B>>& queue : device.queues) {
            if (queue->handles.load(std::memory_order_acquire) == 0) {
                enlist(device.dropped_queues, *queue, queue->listed_dropped);
            }
        }
    }
    for (std::size_t index = device.dropped_queues.size(); index-- > 0;) {
        queue_state<B>& queue = *device.dropped_queues[index];
        const bool adopted_again = queue.handles.load(std::memory_order_acquire) != 0;
        if (!adopted_again) {
            device.mutex.collect_receipt(); // Its last submit may have ended since the lock.
            if (const result<void> detached = detach(device, queue); !failed_by_capture(detached)) {
                UMEM_TRY(detached);
            }
            UMEM_TRY(queue.poll());
        }
        if (adopted_again) {
            queue.listed_dropped = false;
        } else if (!queue.is_attached() && queue.is_idle() && !queue.runs_tasks) {
            forget_queue(device, queue);
        } else {
            continue;
        }
        device.dropped_queues[index] = device.dropped_queues.back();
        device.dropped_queues.pop_back();
    }
    return {};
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

/// Frees what is due from one heap. True if nothing more will be.
template <backend B>
result<bool> tidy_heap(device_state<B>& device, device_lock& lock, heap_state<B>& heap,
                       bool may_free) {
    if (!heap.dropped.load(std::memory_order_acquire)) {
        const std::size_t due = surplus(heap);
        if (due != 0 && may_free) {
            UMEM_TRY(free_spares(device, lock, heap, due));
        }
        return (due == 0 || may_free) && heap.options.max_cached_bytes == unlimited;
    }
    UMEM_TRY(watch_users(heap));
    UMEM_TRY(poll_heap(device, heap));
    if ((may_free || !heap.holds_driver_memory()) && heap.users.empty() && heap.lanes.empty() &&
        heap.resizing == 0 && heap.graph_holds.empty()) {
        std::erase(device.public_heaps, &heap);
        std::erase(device.active_heaps, &heap);
        std::erase(device.limited_heaps, &heap);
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
        if (heap->resizing != 0 && heap->dropped.load()) {
            continue; // Another thread is freeing it.
        }
        const result<bool> done = tidy_heap(device, lock, *heap, may_free);
        UMEM_TRY(done);
        if (done.value() && !heap->dropped.load() && std::exchange(heap->listed_untidy, false)) {
            std::erase(device.untidy_heaps, heap.get());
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
