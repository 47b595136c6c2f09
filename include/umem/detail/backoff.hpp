#pragma once

#include <algorithm>
#include <thread> // With its clocks and durations. <chrono> would add calendars to every compile.

namespace umem::detail {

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
            std::this_thread::sleep_for(std::chrono::microseconds(pauses_ - yields));
        }
    }

private:
    unsigned pauses_ = 0;
};

} // namespace umem::detail
