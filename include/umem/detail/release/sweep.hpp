// Notices dropped queues and heaps, and lets go of the queues.
#pragma once

#include <umem/detail/release/retire.hpp>

#include <algorithm>

namespace umem::detail {

/// Lets go of the driver's queue, leaving a marker behind its work. No submit on it is open.
template <backend B>
result<void> detach(device_state<B>& device, queue_state<B>& queue) {
    if (!queue.is_attached()) {
        return {};
    }
    collect_all_frees(device); // A queue-ordered free may name it.
    if (device.calls.status() != device_status::lost) {
        if (!queue.is_idle()) {
            UMEM_TRY(queue.require_not_capturing());
            UMEM_TRY(queue.keep_order());
        }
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
    collect_all_frees(device);
    for (heap_use<B>* use : queue.uses) {
        heap_state<B>& heap = *use->heap;
        if (use->pending) {
            forget_ended_users(heap);
        }
        queue.uses.remove(*use);
        heap.uses.erase(&queue);
        heap.latest_use = nullptr;
    }
    device.orphaned.note(queue.unreported.take());
    queue.unwaited.clear();
    queue.latest_buffers.clear();
    device.busy_queues.remove(queue);
    device.dropped_queues.remove(queue);
    device.queue_drops.remove(queue.drop_notice);
    remove_from(device.queues, queue);
}

/// Forgets a dropped queue if its work has ended, and else puts it last in line.
template <backend B>
result<void> sweep_queue(device_state<B>& device, queue_state<B>& queue) {
    device.dropped_queues.remove(queue);
    if (queue.handles.load(std::memory_order_acquire) != 0) {
        return {}; // It was adopted again.
    }
    device.dropped_queues.add(queue);
    device.mutex.collect_receipt(); // Its last submit may have ended since the lock.
    if (const result<void> detached = detach(device, queue); !failed_by_capture(detached)) {
        UMEM_TRY(detached);
    }
    UMEM_TRY(queue.poll());
    if (!queue.is_attached() && queue.is_idle() && !queue.runs_tasks) {
        forget_queue(device, queue);
    }
    return {};
}

/// Notices dropped handles, and forgets dropped queues once their work has ended. It asks after
/// at most `most_earlier` of those that it noticed before. Never blocks.
template <backend B>
result<void> sweep(device_state<B>& device, std::size_t most_earlier = unlimited) {
    for (std::size_t left = device.heap_drops.size(); left > 0; --left) {
        heap_state<B>& heap = device.heap_drops.oldest();
        device.heap_drops.remove(heap.drop_notice);
        device.public_heaps.remove(heap);
        device.untidy_heaps.add(heap);
    }
    for (std::size_t left = std::min(most_earlier, device.dropped_queues.size()); left > 0;
         --left) {
        UMEM_TRY(sweep_queue(device, *device.dropped_queues.oldest()));
    }
    for (std::size_t left = device.queue_drops.size(); left > 0; --left) {
        queue_state<B>& queue = device.queue_drops.oldest();
        device.queue_drops.remove(queue.drop_notice);
        UMEM_TRY(sweep_queue(device, queue));
    }
    return {};
}

} // namespace umem::detail
