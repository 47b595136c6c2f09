#pragma once

#include <umem/detail/spin_lock.hpp>
#include <umem/detail/state/fence.hpp>

#include <list>
#include <memory>
#include <mutex>

namespace umem::detail {

/// A host task's callable, which may be move-only.
struct task_body {
    task_body() = default;
    task_body(const task_body&) = delete;
    task_body& operator=(const task_body&) = delete;
    virtual ~task_body() = default;
    virtual void run() = 0;
};

template <backend B>
struct queued_task {
    fence<B> ready;                  ///< Ends when the task may run.
    B::hold_type hold;               ///< Let go once it has run.
    std::unique_ptr<task_body> body; ///< Null if it failed to start, and only has to let go.
};

/// A queue's host tasks that have not begun. It has a lock of its own: a driver whose queue is
/// full blocks the thread that has the device's, until a task has run.
template <backend B>
class task_list {
public:
    /// Takes a list, so that it needs no memory.
    void append(std::list<queued_task<B>>& more) noexcept {
        const std::lock_guard lock(lock_);
        tasks_.splice(tasks_.end(), more);
    }

    std::list<queued_task<B>> take_all() {
        const std::lock_guard lock(lock_);
        return std::exchange(tasks_, {});
    }

private:
    spin_lock lock_;
    std::list<queued_task<B>> tasks_;
};

} // namespace umem::detail
