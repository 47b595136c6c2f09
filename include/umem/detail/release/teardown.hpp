// Ends a device: by request, or when its last handle goes.
#pragma once

#include <umem/detail/release/tidy.hpp>

#include <algorithm>

namespace umem::detail {

/// Unlike `device_state::await`, it does not count as a call that a shutdown must let finish.
template <class Ready>
void sleep_until(device_lock& lock, Ready ready) {
    for (backoff pace; !ready(); lock.lock()) {
        lock.unlock();
        pace.pause();
    }
}

template <backend B>
bool runs_tasks(const device_state<B>& device) {
    return std::any_of(device.queues.begin(), device.queues.end(),
                       [](const auto& queue) { return queue->runs_tasks; });
}

template <backend B>
bool has_calls_under_way(device_state<B>& device) {
    return device.threads_away != 0 || device.mutex.receipt_is_out() || runs_tasks(device) ||
           device.host_copies.fetch_add(0, std::memory_order_acq_rel) != 0;
}

template <backend B>
result<void> wait_for_everything(device_state<B>& device, device_lock& lock) {
    fence_list<B> waits;
    for (const ref<heap_state<B>>& heap : device.heaps) {
        collect_frees(device, *heap);
        for (const transfer_lane<B>& lane : heap->lanes) {
            waits.push_back(lane.pending.back().end);
        }
    }
    for (queue_state<B>* queue : device.busy_queues) {
        if (!queue->is_idle()) {
            const result<fence<B>> end = queue->marker_for(queue->submitted());
            UMEM_TRY(end);
            UMEM_TRY(queue->flush());
            waits.push_back(end.value());
        }
    }
    UMEM_TRY(wait_unlocked(device, lock, waits));
    for (const ref<heap_state<B>>& heap : device.heaps) {
        UMEM_TRY(settle(*heap));
    }
    return {};
}

template <backend B>
void release_driver_handles(device_state<B>& device, device_lock& lock) {
    const auto release = [](const ref<queue_state<B>>& queue) {
        if (queue) {
            queue->complete(queue->submitted());
            queue->release_queue();
        }
    };
    for (const ref<heap_state<B>>& heap : device.heaps) {
        heap->held.clear();
        heap->lanes.clear();
        heap->failed_transfers.clear();
        release(heap->side_queue);
    }
    device.uploads.clear();
    std::for_each(device.queues.begin(), device.queues.end(), release);
    release(device.own_queue);
    device.unlocked(lock, [&] {
        device.calls.unless_abandoned([&](backend_calls<B>& calls) {
            calls.close();
            device.owned.destroy();
        });
    });
}

/// Stops owning the task threads. With `join`, they have no task left.
template <backend B>
void let_go_of_task_threads(device_state<B>& device, bool join) {
    for (const ref<queue_state<B>>& queue : device.queues) {
        std::thread& thread = queue->task_thread;
        if (join && thread.joinable() && thread.get_id() != std::this_thread::get_id()) {
            thread.join();
        } else if (thread.joinable()) {
            thread.detach();
        }
    }
}

template <backend B>
result<void> tear_down(device_state<B>& device, device_lock& lock) {
    const auto abandoned = [&] { return device.calls.status() == device_status::abandoned; };
    sleep_until(lock, [&] { return abandoned() || !has_calls_under_way(device); });
    if (result<void> waited = wait_for_everything(device, lock);
        !waited && waited.error().code() != errc::device_lost) {
        return waited;
    }
    for (const ref<heap_state<B>>& heap : device.heaps) {
        if (heap->faults) {
            device.unlocked(lock, [&] { heap->faults->stop(); });
        }
        UMEM_TRY(free_heap(device, lock, *heap));
    }
    result<void> usable = device.calls.require_usable();
    let_go_of_task_threads(device, true);
    device.calls.advance(device_status::shut_down);
    device.observers.tell({.what = activity::shutdown});
    release_driver_handles(device, lock);
    return usable;
}

/// Waits for all work and gives everything back to the driver. If it fails on a device that is not
/// lost, nothing in use was freed and it can be called again.
template <backend B>
result<void> shut_down(device_state<B>& device, device_lock& lock) {
    UMEM_TRY(device.require_outside_callable("shut down"));
    device.calls.advance(device_status::shutting_down);
    sleep_until(lock, [&] { return !device.tearing_down; });
    if (device.calls.status() >= device_status::shut_down) {
        return {};
    }
    device.tearing_down = true;
    result<void> outcome = attempt([&] { return tear_down(device, lock); });
    device.tearing_down = false;
    return outcome;
}

template <backend B>
void abandon(device_state<B>& device) {
    device.calls.advance(device_status::abandoned);
    device.observers.close();
    let_go_of_task_threads(device, false);
}

/// With no caller to tell of a failure, it is better to leak than to free memory in use.
template <backend B>
void shut_down_unattended(device_state<B>& device, device_lock& lock) {
    if (!persist([&] { return shut_down(device, lock); })) {
        abandon(device);
    }
}

} // namespace umem::detail
