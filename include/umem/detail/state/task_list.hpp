#pragma once

#include <umem/detail/spin_lock.hpp>
#include <umem/detail/state/fence.hpp>
#include <umem/detail/task_body.hpp>

#include <list>
#include <memory>
#include <mutex>

namespace umem::detail {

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
