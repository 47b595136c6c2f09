// Taking turns on a queue that is not thread-safe.
#pragma once

#include <umem/detail/map_state/transfers.hpp>
#include <umem/detail/state/device_state.hpp>
#include <umem/detail/threads.hpp>

#include <algorithm>

namespace umem::detail {

/// True if the thread that has `queue` waits, perhaps through others, for one that this thread has.
template <backend B>
bool waits_for_this_thread(const device_state<B>& device, const queue_state<B>* queue) {
    for (std::size_t steps = device.awaited_turns.size(); steps > 0; --steps) {
        const auto awaited = device.awaited_turns.find(queue->borrower());
        if (awaited == device.awaited_turns.end() || !awaited->second->has_open_submit()) {
            return false;
        }
        queue = awaited->second;
        if (queue->borrower() == std::this_thread::get_id()) {
            return true;
        }
    }
    return false;
}

/// The queue whose host task this thread is running, or null.
template <backend B>
const queue_state<B>* queue_of_this_task(const device_state<B>& device) {
    const auto found =
        std::find_if(device.queues.begin(), device.queues.end(), [](const auto& queue) {
            return queue->runs_tasks && queue->task_thread.get_id() == std::this_thread::get_id();
        });
    return found != device.queues.end() ? found->get() : nullptr;
}

/// True if new commands on `queue` come after the task that `running` is held for: it is that
/// queue, or has a submit on a heap that the task has.
template <backend B>
bool is_behind_task(const queue_state<B>& queue, const queue_state<B>& running) {
    return &queue == &running ||
           std::any_of(queue.unwaited.begin(), queue.unwaited.end(), [&](const heap_use<B>* use) {
               const transfer_lane<B>* lane = find_lane(*use->heap, running);
               return lane != nullptr && use->ordered_after >= lane->pending.front().number;
           });
}

[[gnu::cold]] inline error blocked_by_this_task() {
    return fail(errc::inside_callable, "this would deadlock: a command blocks until its queue ",
                "reaches it, and that queue is waiting for this host task");
}

/// Waits until no other thread is in a callable on `queue`, if it takes one thread at a time.
template <backend B>
result<void> await_turn(device_state<B>& device, device_lock& lock, const queue_state<B>& queue) {
    if (!queue.is_lent()) [[likely]] {
        return {};
    }
    if (B::traits.commands_block_queue && device.callers.includes_this_thread()) {
        const queue_state<B>* running = queue_of_this_task(device);
        if (running != nullptr && queue.blocking_commands.load() != 0 &&
            is_behind_task(queue, *running)) {
            return blocked_by_this_task();
        }
    }
    device.awaited_turns[std::this_thread::get_id()] = &queue;
    device.await(lock, [&] {
        return !queue.is_lent() || (queue.takes_turns() && waits_for_this_thread(device, &queue));
    });
    device.awaited_turns.erase(std::this_thread::get_id());
    if (queue.is_lent()) {
        return fail(errc::inside_callable,
                    "this would deadlock: another thread's callable has the ",
                    "command list, and waits for one that this thread's callable has");
    }
    return {};
}

} // namespace umem::detail
