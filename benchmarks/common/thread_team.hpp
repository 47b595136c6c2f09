#pragma once

#include <common/sampling.hpp>

#include <algorithm>
#include <atomic>
#include <barrier>
#include <cstddef>
#include <exception>
#include <functional>
#include <thread>
#include <utility>
#include <vector>

namespace bench {

/// Threads that last from sample to sample, so that a pool's per-thread caches stay warm.
/// Member 0 is the caller.
class thread_team {
public:
    explicit thread_team(std::size_t size)
        : turns_(size), barrier_(static_cast<std::ptrdiff_t>(size)) {
        for (std::size_t member = 1; member < size; ++member) {
            threads_.emplace_back([this, member] {
                for (barrier_.arrive_and_wait(); job_; barrier_.arrive_and_wait()) {
                    take_part(member);
                }
            });
        }
    }
    thread_team(const thread_team&) = delete;
    thread_team& operator=(const thread_team&) = delete;
    ~thread_team() {
        job_ = nullptr;
        barrier_.arrive_and_wait();
    }

    /// Runs `job(member)` on all members at once. Returns the nanoseconds from the first start to
    /// the last end, or throws what a member threw.
    double run(std::function<void(std::size_t)> job) {
        job_ = std::move(job);
        awake_ = 0;
        barrier_.arrive_and_wait();
        take_part(0);

        for (turn& each : turns_) {
            if (each.failure) {
                std::rethrow_exception(std::exchange(each.failure, nullptr));
            }
        }
        return nanoseconds(std::ranges::max(turns_, {}, &turn::end).end -
                           std::ranges::min(turns_, {}, &turn::start).start);
    }

private:
    struct turn {
        clock::time_point start;
        clock::time_point end;
        std::exception_ptr failure;
    };

    void take_part(std::size_t member) {
        // Threads leave a barrier far apart. Without this, early ones would meet no contention.
        for (++awake_; awake_ < turns_.size();) {
            std::this_thread::yield();
        }
        turns_[member].start = clock::now();
        try {
            job_(member);
        } catch (...) {
            turns_[member].failure = std::current_exception();
        }
        turns_[member].end = clock::now();
        barrier_.arrive_and_wait();
    }

    std::vector<turn> turns_;
    std::barrier<> barrier_;
    std::atomic<std::size_t> awake_{0};
    std::function<void(std::size_t)> job_;
    std::vector<std::jthread> threads_; ///< Last, so that they are joined first.
};

} // namespace bench
