// The thread that runs a queue's host tasks. Driver callbacks must return promptly, so a task
// cannot run in one.
#pragma once

#include <umem/detail/release/teardown.hpp>

#include <exception>
#include <thread>

namespace umem::detail {

/// A driver call that the queue depends on, with no caller to try it again.
template <class Call>
result<void> persist(Call call) {
    constexpr int retries = 2;
    result<void> outcome = call();
    for (int retry = 0; !outcome && retry < retries; ++retry) {
        outcome = call();
    }
    return outcome;
}

/// Lets the queue go on, even on a lost device, where a wait might otherwise hang.
template <backend B>
result<void> release_hold(device_state<B>& device, const fence<B>& hold) {
    return persist([&]() -> result<void> {
        driver_status outcome;
        device.calls.unless_abandoned([&](B& calls) { outcome = calls.signal(hold->native()); });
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
    UMEM_TRY(persist([&] { return task.ready->wait(); }));
    UMEM_TRY(task.ready->outcome());
    UMEM_TRY(device.calls.require_usable());
    return run_body(*body);
}

template <backend B>
void run_tasks(device_state<B>& device, queue_state<B>& queue) {
    const unsigned slot = device.slabs.slots.mine();
    device_lock lock(device.mutex);
    device.callers.enter(slot);
    for (; !queue.tasks.empty(); queue.tasks.pop_front()) {
        queued_task<B>& task = queue.tasks.front();
        queue.unreported.note(device.unlocked(lock, [&] { return run_when_ready(device, task); }));
        queue.unreported.note(
            device.unlocked(lock, [&] { return release_hold(device, task.hold); }));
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
