#pragma once

#include <atomic>
#include <thread>

namespace umem::detail {

/// For short sections that one thread nearly always has to itself: half the cost of `std::mutex`.
/// Never held across a driver call, so a driver callback may take it.
class spin_lock {
public:
    void lock() noexcept {
        if (locked_.exchange(true, std::memory_order_acquire)) [[unlikely]] {
            lock_contended();
        }
    }

    void unlock() noexcept { locked_.store(false, std::memory_order_release); }

private:
    [[gnu::cold, gnu::noinline]] void lock_contended() noexcept {
        constexpr unsigned spins_before_yield = 256;
        unsigned spins = 0;
        while (locked_.load(std::memory_order_relaxed) ||
               locked_.exchange(true, std::memory_order_acquire)) {
            if (++spins > spins_before_yield) {
                std::this_thread::yield();
            }
        }
    }

    std::atomic<bool> locked_{false};
};

} // namespace umem::detail
