// Records which queues have unfinished work on which heaps.
#pragma once

#include <umem/detail/list_room.hpp>
#include <umem/detail/map_state/holding.hpp>

#include <vector>

namespace umem::detail {

template <backend B>
[[gnu::noinline]] heap_use<B>& look_up_use(heap_state<B>& heap, queue_state<B>& queue) {
    reserve_for(heap.users, heap.uses.size() + 1);
    reserve_for(queue.unwaited, queue.uses.size() + 1);
    heap.latest_use = &heap.uses.try_emplace(&queue, heap_use<B>{&heap, &queue}).first->second;
    queue.uses.add(*heap.latest_use);
    return *heap.latest_use;
}

template <backend B>
heap_use<B>& use_of(heap_state<B>& heap, queue_state<B>& queue) {
    heap_use<B>* latest = heap.latest_use;
    return latest != nullptr && latest->queue == &queue ? *latest : look_up_use(heap, queue);
}

template <backend B>
tick count_submit(device_state<B>& device, queue_state<B>& queue) {
    device.busy_queues.add(queue);
    const tick at = ++device.clock;
    queue.count_submit(at);
    return at;
}

template <backend B>
[[gnu::noinline]] void note_first_use(device_state<B>& device, heap_use<B>& use, tick at) {
    heap_state<B>& heap = *use.heap;
    use.first = at;
    enlist(heap.users, use, use.pending);
    heap.update_deferral();
    mark_active(device, heap);
}

/// The submit at `at` may use the heap: any block of it if `whole`, else those that it names.
template <backend B>
void note_use(device_state<B>& device, heap_use<B>& use, tick at, bool whole) {
    heap_state<B>& heap = *use.heap;
    if (!use.pending) [[unlikely]] {
        note_first_use(device, use, at);
    }
    enlist(use.queue->unwaited, use, use.unwaited);
    use.last = at;
    heap.last_submit = at;
    if (whole) {
        use.last_whole = at;
        heap.last_whole = at;
    }
}

template <backend B>
void note_named(const heap_state<B>& heap, slab& record, const queue_state<B>& queue, tick at) {
    const std::uint64_t earlier = record.named.last > heap.idle_until ? record.named.queues : 0;
    record.named = {at, earlier | queue.bit};
}

template <backend B>
void forget_ended_users(heap_state<B>& heap) {
    std::erase_if(heap.users, [](heap_use<B>* user) {
        user->pending = !user->has_ended();
        return !user->pending;
    });
    if (heap.users.empty()) {
        if (std::exchange(heap.idle_until, heap.last_submit) != heap.last_submit && heap.checks) {
            heap.checks->seal();
            heap.outlasted_patience = false;
        }
        heap.update_deferral();
    }
}

template <backend B>
void forget_idle_queues(device_state<B>& device) {
    for (queue_state<B>* queue : device.busy_queues) {
        if (!queue->needs_finish()) {
            device.busy_queues.remove(*queue);
        }
    }
}

/// True if no queue is known to have unfinished work.
template <backend B>
bool is_idle(device_state<B>& device) {
    forget_idle_queues(device);
    for (const queue_state<B>* queue : device.busy_queues) {
        if (!queue->is_idle()) {
            return false;
        }
    }
    return true;
}

/// The blocking queues that a command on the default queue would now wait for. One counts until its
/// heaps are given back, since a wait on the default queue owes them.
template <backend B>
std::vector<queue_state<B>*> busy_blocking_queues(device_state<B>& device) {
    forget_idle_queues(device);
    std::vector<queue_state<B>*> blocking;
    for (queue_state<B>* queue : device.busy_queues) {
        if (queue->is_blocking() && (!queue->is_idle() || !queue->unwaited.empty())) {
            blocking.push_back(queue);
        }
    }
    return blocking;
}

/// Calls `visit(heap)` for what other queues have used in work that the driver puts before a new
/// command on `queue`.
template <backend B, class Visit>
void for_each_implied_heap(device_state<B>& device, const queue_state<B>& queue, Visit visit) {
    if (queue.is_default()) {
        for (const queue_state<B>* blocking : busy_blocking_queues(device)) {
            for (const heap_use<B>* use : blocking->unwaited) {
                visit(*use->heap);
            }
        }
    } else if (queue.is_blocking() && device.default_queue != nullptr) {
        for (const heap_use<B>* use : device.default_queue->unwaited) {
            if (!use->has_ended()) {
                visit(*use->heap);
            }
        }
    }
}

} // namespace umem::detail
