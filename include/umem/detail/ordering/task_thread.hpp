// The thread that runs a queue's host tasks. Driver callbacks must return promptly, so a task
// cannot run in one.
#pragma once

#include <umem/detail/release/teardown.hpp>
#include <umem/detail/threads.hpp>

#include <exception>
#include <list>

namespace umem::detail {

/// Lets the queue go on, even on a lost device, where a wait might otherwise hang. Nothing else can
/// do that, so it tries for as long as the device answers.
template <backend B>
void release_hold(device_state<B>& device, typename B::hold_type& hold) {
    const auto let_go = [&] {
        return device.calls.call_even_if_lost(
            [&](backend_calls<B>& calls) { return calls.let_go(hold); });
    };
    for (backoff pace; !persist(let_go) && device.calls.require_usable();) {
        pace.pause();
    }
}

inline result<void> run_body(task_body& body) {
#if defined(__cpp_exceptions)
    try {
        body.run();
    } catch (const std::exception& thrown) {
        return fail(errc::work_failed, "a host task threw: ", thrown.what());
    } catch (...) {
        return fail(errc::work_failed, "a host task threw");
    }
#else
    body.run();
#endif
    return {};
}

/// A task behind failed work is skipped, since its memory may not be mapped.
template <backend B>
result<void> run_when_ready(device_state<B>& device, queued_task<B>& task) {
    const std::unique_ptr<task_body> body = std::move(task.body);
    for (backoff pace; capturing_backend<B> && failed_by_capture(task.ready->wait());) {
        pace.pause();
    }
    UMEM_TRY(persist([&] { return task.ready->wait(); }));
    UMEM_TRY(task.ready->outcome());
    UMEM_TRY(device.calls.require_usable());
    return run_body(*body);
}

/// Takes the device's lock only to keep a failure, which the queue's waits must not overtake.
template <backend B>
void run_task(device_state<B>& device, queue_state<B>& queue, queued_task<B>& task) {
    if (const result<void> ran = task.body ? run_when_ready(device, task) : result<void>{}; !ran) {
        const std::lock_guard lock(device.mutex);
        queue.unreported.note(ran);
    }
    release_hold(device, task.hold);
}

template <backend B>
void run_tasks(device_state<B>& device, queue_state<B>& queue) {
    const unsigned slot = device.slabs.slots.mine();
    device_lock lock(device.mutex, std::defer_lock);
    if (!thread_slots::is_exclusive(slot)) {
        lock.lock();
    }
    // There is nobody to tell of a failure, and the queue waits for its tasks.
    for (backoff pace; !fits_in_memory([&] { device.callers.enter(slot); });) {
        device.pause(lock, pace);
    }
    // It ends only under the lock, so that no task is left behind.
    for (backoff pace;;) {
        std::list<queued_task<B>> tasks = queue.tasks.take_all();
        if (tasks.empty() && lock.owns_lock()) {
            break;
        }
        if (lock.owns_lock()) {
            lock.unlock();
        }
        if (tasks.empty() && !lock.try_lock()) {
            pace.pause();
        }
        for (; !tasks.empty(); tasks.pop_front()) {
            run_task(device, queue, tasks.front());
            pace = {};
        }
    }
    device.callers.leave(slot);
    queue.runs_tasks = false;
    if (device.teardown_owed && !runs_tasks(device)) {
        device.teardown_owed = false;
        shut_down_unattended(device, lock);
    }
}

/// The thread ends when it runs out of tasks, so it never outlives the code that started it.
template <backend B>
void ensure_task_thread(device_state<B>& device, queue_state<B>& queue) {
    if (queue.runs_tasks) {
        return;
    }
    if (queue.task_thread.joinable()) {
        queue.task_thread.join();
    }
    queue.task_thread = std::thread([owner = ref(&device), &queue] { run_tasks(*owner, queue); });
    queue.runs_tasks = true;
    device.busy_queues.add(queue);
}

} // namespace umem::detail
