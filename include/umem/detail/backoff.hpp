#pragma once

#include <umem/detail/threads.hpp>

#include <algorithm>
#include <mutex>

namespace umem::detail {

/// Sleeps until a deadline. `sleep_for` starts again after each signal, with the kernel's timer
/// slack added, and so never ends under a profiler that interrupts more often than that.
inline void nap(std::chrono::microseconds time) noexcept {
    std::mutex unshared;
    std::unique_lock lock(unshared);
    std::condition_variable().wait_for(lock, time, [] { return false; });
}

/// Paces a thread that waits for something that nobody signals: it yields, then sleeps ever longer.
class backoff {
public:
    void pause() noexcept {
        constexpr unsigned yields = 16;
        constexpr unsigned longest_sleep_us = 200;
        if (++pauses_ <= yields) {
            std::this_thread::yield();
        } else {
            pauses_ = std::min(pauses_, yields + longest_sleep_us);
            nap(std::chrono::microseconds(pauses_ - yields));
        }
    }

private:
    unsigned pauses_ = 0;
};

} // namespace umem::detail
