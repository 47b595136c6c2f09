#pragma once

#include <sys/prctl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <ctime>
#include <system_error>

namespace lock_free {

/// While it lives, its thread is stopped every few microseconds, at whatever instruction it has
/// reached, and sleeps. So a window of a few instructions is hit even on one core.
class interruptions {
public:
    interruptions() {
        // Each restart of an interrupted sleep adds the slack, by default more than the time to the
        // next interruption, so that the sleep would never end.
        prctl(PR_SET_TIMERSLACK, 1);

        struct sigaction action{};
        action.sa_handler = doze;
        action.sa_flags = SA_RESTART;
        sigaction(SIGALRM, &action, nullptr);

        sigevent event{};
        event.sigev_notify = SIGEV_THREAD_ID;
        event.sigev_signo = SIGALRM;
        event._sigev_un._tid = gettid(); // glibc has no other name for it.
        if (timer_create(CLOCK_MONOTONIC, &event, &timer_) != 0) {
            throw std::system_error(errno, std::generic_category(), "timer_create");
        }
        arm();
    }

    interruptions(const interruptions&) = delete;
    interruptions& operator=(const interruptions&) = delete;
    ~interruptions() { timer_delete(timer_); }

private:
    static void arm() {
        const itimerspec once{.it_interval = {}, .it_value = {.tv_sec = 0, .tv_nsec = 40'000}};
        timer_settime(timer_, 0, &once, nullptr);
    }

    static void doze(int /*number*/) {
        const int saved_errno = errno;
        const timespec briefly{.tv_sec = 0, .tv_nsec = 50'000};
        nanosleep(&briefly, nullptr);
        arm();
        errno = saved_errno;
    }

    static inline thread_local timer_t timer_{};
};

} // namespace lock_free
