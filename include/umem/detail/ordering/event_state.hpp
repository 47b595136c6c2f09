// Recording an event, waiting for it and asking after it.
#pragma once

#include <umem/detail/ordering/wait.hpp>

#include <optional>
#include <vector>

namespace umem::detail {

/// Guarded by the device's lock, except that `end` never changes.
template <backend B>
struct event_state : counted {
    fence<B> end;
    tick covers = 0;                       ///< The queue's submits up to here are before it.
    std::vector<ref<heap_state<B>>> heaps; ///< What those could use, and was not yet given back.
    std::vector<owed_heap<B>> idle_heaps;  ///< Others that a status query is giving back.
    bool giving_back = false;
    std::optional<tick> as_of; ///< The work that status queries are waiting out.
};

template <backend B>
result<ref<event_state<B>>> record(device_state<B>& device, device_lock& lock,
                                   queue_state<B>& queue) {
    UMEM_TRY(await_turn(device, lock, queue));
    UMEM_TRY(require_attached(device, queue));
    UMEM_TRY(queue.poll()); // Keeps the markers few in a program that never waits.
    collect_frees_on(device, queue);
    result<fence<B>> end = queue.mark();
    UMEM_TRY(end);
    UMEM_TRY(queue.flush());
    auto event = make_ref<event_state<B>>();
    event->end = std::move(end).value();
    event->covers = queue.enqueued();
    const auto add = [&](heap_state<B>& heap) {
        if (can_be_owed(heap)) {
            event->heaps.emplace_back(&heap);
        }
    };
    for (heap_use<B>* use : queue.unwaited) {
        add(*use->heap);
    }
    for_each_implied_heap(device, queue, add);
    return event;
}

/// A wait on `queue` now also tells that the event's work has ended, so it owes the same heaps.
template <backend B>
void inherit_heaps(queue_state<B>& queue, const event_state<B>& event) {
    for (const ref<heap_state<B>>& heap : event.heaps) {
        if (can_be_owed(*heap)) {
            heap_use<B>& use = use_of(*heap, queue);
            use.last_followed = queue.submitted();
            enlist(queue.unwaited, use, use.unwaited);
        }
    }
}

template <backend B>
result<void> report_end(device_state<B>& device, queue_state<B>& queue,
                        const event_state<B>& event) {
    UMEM_TRY(take_unreported(device, queue));
    return event.end->outcome();
}

template <backend B>
result<void> wait_for_event(device_state<B>& device, device_lock& lock, queue_state<B>& queue,
                            const event_state<B>& event, bool remaps) {
    UMEM_TRY(device.calls.require_open());
    drain<B> wait(device, remaps);
    wait.add_fence(queue, event.covers, event.end);
    for (const ref<heap_state<B>>& heap : event.heaps) {
        wait.add_heap(*heap);
    }
    UMEM_TRY(wait.run(lock));
    if (remaps) {
        clear_unwaited(queue, event.covers);
    }
    return report_end(device, queue, event);
}

/// Starts or goes on giving back the event's heaps. True once they are the host's.
template <backend B>
result<bool> poll_give_back(device_state<B>& device, event_state<B>& event) {
    std::vector<owed_heap<B>> owed;
    // Work submitted after the first query does not count, or the answer might never come.
    const tick as_of = event.as_of.emplace(event.as_of.value_or(device.clock));
    bool all_idle = true;
    for (const ref<heap_state<B>>& heap : event.heaps) {
        if (can_be_owed(*heap)) {
            UMEM_TRY(watch_users(*heap));
            UMEM_TRY(poll_heap(device, *heap));
            all_idle = all_idle && heap->has_ended_until(as_of);
            owed.push_back({heap, as_of});
        }
    }
    if (!all_idle) {
        return false;
    }
    // Chosen once, or other threads' heaps could keep the answer pending for ever.
    if (!event.giving_back) {
        UMEM_TRY(add_idle_heaps(device, event.idle_heaps));
        event.giving_back = true;
    }
    owed.insert(owed.end(), event.idle_heaps.begin(), event.idle_heaps.end());
    fence_list<B> waits;
    UMEM_TRY(step_back(device, owed, waits));
    UMEM_TRY(device.own_queue ? device.own_queue->flush() : result<void>{});
    if (waits.empty()) {
        event.idle_heaps.clear();
        event.giving_back = false;
        event.as_of.reset();
    }
    return waits.empty();
}

/// True once the event's work has ended and, with `remaps`, its memory is back. Never blocks.
template <backend B>
result<bool> poll_event(device_state<B>& device, queue_state<B>& queue, event_state<B>& event,
                        bool remaps) {
    UMEM_TRY(device.calls.require_open());
    UMEM_TRY(event.end->poll());
    if (!event.end->has_ended()) {
        return false;
    }
    queue.complete(event.covers);
    if (remaps) {
        result<bool> back = poll_give_back(device, event);
        if (!back || !back.value()) {
            return back;
        }
        clear_unwaited(queue, event.covers);
    }
    UMEM_TRY(report_end(device, queue, event));
    return true;
}

} // namespace umem::detail
