// Threads that run tasks, each with the mutex held.
#pragma once

#include "state.hpp"

#include <deque>
#include <functional>
#include <thread>

namespace strict {

/// Grows while every thread is busy, so a long kernel or a stalled callback delays no other.
/// Must be immortal: its threads never end.
class worker_pool {
public:
    explicit worker_pool(std::size_t max_threads = 8) : max_threads_{max_threads} {}

    void post(std::function<void()> task) {
        tasks_.push_back(std::move(task));
        if (tasks_.size() > idle_ && threads_ < max_threads_) {
            ++threads_;
            ++idle_;
            std::thread{[this] { work(); }}.detach();
        }
        posted_.notify_one();
    }

private:
    [[noreturn]] void work() {
        const std::lock_guard lock{state().mutex};
        for (;;) {
            sleep_until(posted_, [this] { return !tasks_.empty(); });
            const auto task = std::move(tasks_.front());
            tasks_.pop_front();
            --idle_;
            task();
            ++idle_;
        }
    }

    std::size_t max_threads_;
    std::deque<std::function<void()>> tasks_;
    std::condition_variable posted_;
    std::size_t threads_ = 0;
    std::size_t idle_ = 0;
};

} // namespace strict
