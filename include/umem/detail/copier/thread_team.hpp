#pragma once

#include <umem/detail/errors.hpp>
#include <umem/detail/threads.hpp>
#include <umem/detail/unless_forked.hpp>

#include <cstddef>
#include <functional>
#include <mutex>
#include <vector>

namespace umem::detail {

/// Threads that sleep between jobs and end with their owner. One caller at a time.
class sleeping_threads {
public:
    sleeping_threads() = default;
    sleeping_threads(const sleeping_threads&) = delete;
    sleeping_threads& operator=(const sleeping_threads&) = delete;

    ~sleeping_threads() {
        {
            const std::lock_guard lock(mutex_);
            ending_ = true;
        }
        work_.notify_all();
        for (std::thread& thread : threads_) {
            thread.join();
        }
    }

    /// Calls `job(index)` for each index below `count`. The caller takes part, so a thread that is
    /// slow to wake, or that the host refuses, holds nothing up.
    void run(std::size_t count, const std::function<void(std::size_t)>& job) {
        while (threads_.size() + 1 < count && add_thread()) {
        }
        std::unique_lock lock(mutex_);
        job_ = &job;
        unstarted_ = count;
        unfinished_ = count;
        lock.unlock();
        for (std::size_t helper = 1; helper < count; ++helper) {
            work_.notify_one();
        }
        lock.lock();
        run_unstarted(lock);
        finished_.wait(lock, [&] { return unfinished_ == 0; });
    }

private:
    result<void> add_thread() {
        return attempt([this] {
            threads_.emplace_back([this] { serve(); });
            return result<void>{};
        });
    }

    void serve() {
        std::unique_lock lock(mutex_);
        while (!ending_) {
            run_unstarted(lock);
            work_.wait(lock, [&] { return ending_ || unstarted_ != 0; });
        }
    }

    void run_unstarted(std::unique_lock<std::mutex>& lock) {
        while (unstarted_ != 0) {
            const std::size_t index = --unstarted_;
            lock.unlock();
            (*job_)(index);
            lock.lock();
            if (--unfinished_ == 0) {
                finished_.notify_one();
            }
        }
    }

    std::mutex mutex_;
    std::condition_variable work_;
    std::condition_variable finished_;
    const std::function<void(std::size_t)>* job_ = nullptr;
    std::size_t unstarted_ = 0;
    std::size_t unfinished_ = 0;
    bool ending_ = false;
    std::vector<std::thread> threads_;
};

/// `sleeping_threads` that a child of `fork` can drop.
class thread_team {
public:
    void run(std::size_t count, const std::function<void(std::size_t)>& job) {
        threads_.value.run(count, job);
    }

private:
    unless_forked<sleeping_threads> threads_;
};

} // namespace umem::detail
