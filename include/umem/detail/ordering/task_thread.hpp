// The thread that runs a queue's host tasks. Driver callbacks must return promptly, so a task
// cannot run in one.
#pragma once

#include <umem/detail/release/teardown.hpp>

#include <exception>
#include <list>
#include <thread>

namespace umem::detail {

/// Lets the queue go on, even on a lost device, where a wait might otherwise hang.
template <backend B>
result<void> release_hold(device_state<B>& device, typename B::hold_type& hold) {
    return persist([&]() -> result<void> {
        driver_status outcome;
        device.calls.unless_abandoned([&](B& calls) { outcome = calls.let_go(hold); });
        return outcome.code == 0 ? result<void>{}
                                 : device.calls.failure(errc::driver_failure, outcome);
    });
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
    const auto keep = [&](const result<void>& outcome) {
        if (!outcome) {
            const std::lock_guard lock(device.mutex);
            queue.unreported.note(outcome);
        }
    };
    keep(run_when_ready(device, task));
    keep(release_hold(device, task.hold));
}

template <backend B>
void run_tasks(device_state<B>& device, queue_state<B>& queue) {
    const unsigned slot = device.slabs.slots.mine();
    device_lock lock(device.mutex, std::defer_lock);
    if (!thread_slots::is_exclusive(slot)) {
        lock.lock();
    }
    device.callers.enter(slot);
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
    if (!runs_tasks(device) && std::exchange(device.teardown_owed, false)) {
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
}

} // namespace umem::detail
