// Puts a host function on a queue, with its memory mapped.
#pragma once

#include <umem/detail/ordering/submit.hpp>
#include <umem/detail/ordering/task_thread.hpp>

#include <list>
#include <memory>
#include <vector>

namespace umem::detail {

template <backend B>
bool has_open_submit(const heap_state<B>& heap) {
    return heap.changes_hands &&
           std::any_of(heap.users.begin(), heap.users.end(), [](const heap_use<B>* user) {
               return !user->queue->has_enqueued(user->last) || user->queue->is_lent();
           });
}

/// Resolves `uses` at a moment when no other thread is in a callable on those heaps.
template <backend B>
result<void> resolve_when_enqueued(device_state<B>& device, device_lock& lock,
                                   queue_state<B>& queue, const use_list& uses) {
    for (;;) {
        UMEM_TRY(await_turn(device, lock, queue));
        UMEM_TRY(admit(device, queue, uses));
        group_claims(device);
        const auto is_open = [](const auto& heap) { return has_open_submit(*heap); };
        if (std::none_of(device.wanted_heaps.begin(), device.wanted_heaps.end(), is_open)) {
            return {};
        }
        const std::vector<ref<heap_state<B>>> heaps(device.wanted_heaps.begin(),
                                                    device.wanted_heaps.end());
        for (const ref<heap_state<B>>& heap : heaps) {
            ++heap->starting_tasks;
        }
        device.await(lock, [&] { return std::none_of(heaps.begin(), heaps.end(), is_open); });
        for (const ref<heap_state<B>>& heap : heaps) {
            --heap->starting_tasks;
        }
    }
}

/// Orders the queue behind all work on the heap, and maps there what the task wants.
template <backend B>
result<void> map_for_task(heap_state<B>& heap, queue_state<B>& queue) {
    UMEM_TRY(settle(heap));
    std::vector<typename B::event_type> others;
    for (heap_use<B>* user : heap.users) {
        UMEM_TRY(user->queue->poll());
        if (user->queue != &queue && !user->has_ended()) {
            const result<fence<B>> end = user->queue->marker_for(user->last);
            UMEM_TRY(end);
            UMEM_TRY(user->queue->flush());
            others.push_back(end.value()->native());
        }
    }
    UMEM_TRY(others.empty() ? result<void>{} : queue.barrier(others));
    UMEM_TRY(map_behind_work(use_of(heap, queue),
                             heap.wanted_whole ? held_in_use(heap) : heap.wanted_slabs));
    return {};
}

/// Keeps the task's slabs from the pool, and from later submits, until `done`.
template <backend B>
void hold_for_task(device_state<B>& device, heap_state<B>& heap, queue_state<B>& queue,
                   const fence<B>& done, std::vector<slab*>& held_for_task) {
    transfer_builder<B> task(heap, queue, direction::to_host);
    task.end_with(done);
    for (slab* record : hold_wanted(device, heap)) {
        held_slab<B>& held = *heap.held_as(*record);
        task.attach(held, true);
        held.taken = true;
        mark_untaken(heap, *record);
        held_for_task.push_back(record);
    }
}

template <backend B>
void open_pages_for_task(device_state<B>& device, const std::vector<slab*>& held_for_task) {
    for (heap_state<B>* heap : device.wanted_heaps) {
        if (heap->checks) {
            heap->checks->keep_freed_open();
        }
    }
    for (slab* record : held_for_task) {
        heap_state<B>& heap = heap_of<B>(*record);
        if (heap.lazy) {
            heap.lazy->open_whole(*record);
        } else if (heap.checks) {
            heap.checks->slab_given_back(*record);
        }
    }
}

/// Counts a task for which the queue is held. If this fails, no work is counted.
template <backend B>
result<void> count_task(device_state<B>& device, queue_state<B>& queue) {
    UMEM_TRY(queue.keep_order());
    const result<fence<B>> done = queue.mark();
    UMEM_TRY(done);
    reserve_claims(device, queue);
    queue.reserve_marker();
    std::vector<slab*> held_for_task;
    for (heap_state<B>* heap : device.wanted_heaps) {
        if (heap->changes_hands) {
            hold_for_task(device, *heap, queue, done.value(), held_for_task);
        }
    }
    open_pages_for_task(device, held_for_task);
    note_claims(device, queue, count_submit(device, queue));
    queue.latest_buffers.clear();
    queue.update_plainness();
    queue.use_as_marker(done.value());
    return {};
}

/// It waits for the callables that have its heaps, so one of those may call it only with no uses.
template <backend B>
result<void> append_task(device_state<B>& device, device_lock& lock, queue_state<B>& queue,
                         const use_list& uses, std::unique_ptr<task_body>& body) {
    UMEM_TRY(resolve_when_enqueued(device, lock, queue, uses));
    if (!device.buffer_claims.empty()) {
        return fail(errc::invalid_argument,
                    "a host task cannot name a buffer, but it can open a view");
    }
    if (queue.traits.synchronous) {
        return fail(errc::unsupported, "a host task needs an asynchronous queue");
    }
    UMEM_TRY(queue.require_own_thread());
    UMEM_TRY(queue.require_not_capturing());
    UMEM_TRY(mark_buffers_left_behind(device, queue));
    UMEM_TRY(queue.poll()); // Keeps the markers few in a program that never waits.
    for (heap_state<B>* heap : device.wanted_heaps) {
        UMEM_TRY(reclaim_before_submit(device, *heap));
        UMEM_TRY(heap->changes_hands ? map_for_task(*heap, queue) : result<void>{});
    }
    const result<fence<B>> ready = queue.mark();
    UMEM_TRY(ready);
    std::list<queued_task<B>> task(1);
    ensure_task_thread(device, queue);
    UMEM_TRY(queue.hold(task.front().hold));
    result<void> counted = attempt([&] { return count_task(device, queue); });
    if (counted) {
        task.front().ready = ready.value();
        task.front().body = std::move(body);
        device.observers.tell({.what = activity::host_task, .queue = queue.number});
    }
    queue.tasks.append(task);
    return counted;
}

template <backend B>
result<void> enqueue_task(device_state<B>& device, device_lock& lock, queue_state<B>& queue,
                          const use_list& uses, std::unique_ptr<task_body>& body) {
    UMEM_TRY(device.require_outside_callable("start a host task"));
    return append_task(device, lock, queue, uses, body);
}

} // namespace umem::detail
