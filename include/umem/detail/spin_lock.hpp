#pragma once

#include <umem/detail/backoff.hpp>
#include <umem/detail/hot_path.hpp>

#include <atomic>

namespace umem::detail {

/// For short sections. It makes one atomic exchange where `std::mutex` makes two, and those are
/// most of what an allocation or a submit costs. Only an exchange that reads false takes it, and
/// that acquires the last `unlock`. A waiter soon sleeps, so a preempted holder gets to run.
class spin_lock {
public:
    UMEM_HOT void lock() noexcept {
        if (locked_.exchange(true, std::memory_order_acquire)) [[unlikely]] {
            lock_contended();
        }
    }

    bool try_lock() noexcept { return !locked_.exchange(true, std::memory_order_acquire); }

    void unlock() noexcept { locked_.store(false, std::memory_order_release); }

private:
    [[gnu::cold, gnu::noinline]] void lock_contended() noexcept {
        constexpr unsigned spins_before_pausing = 4096;
        backoff pace;
        for (unsigned spins = 0; locked_.load(std::memory_order_relaxed) ||
                                 locked_.exchange(true, std::memory_order_acquire);
             ++spins) {
            if (spins >= spins_before_pausing) {
                pace.pause();
            }
        }
    }

    std::atomic<bool> locked_{false};
};

/// For the fast paths. In a large file, g++ stops inlining `std::lock_guard`.
class spin_guard {
public:
    UMEM_HOT explicit spin_guard(spin_lock& lock) noexcept : lock_(&lock) { lock.lock(); }
    spin_guard(const spin_guard&) = delete;
    spin_guard& operator=(const spin_guard&) = delete;
    UMEM_HOT ~spin_guard() { lock_->unlock(); }

private:
    spin_lock* lock_;
};

} // namespace umem::detail
