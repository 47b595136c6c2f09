// Carries a page fault from a signal handler to a thread that may take locks and call the driver.
#pragma once

#if defined(__linux__)

#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstddef>
#include <cstdint>

#endif

namespace umem::detail {

enum class fault_verdict : unsigned char {
    retry,   ///< The page is open now.
    foreign, ///< umem did not cause the fault.
    fatal,   ///< The cause has been printed.
};

#if defined(__linux__)

/// A flag that one thread waits for. Async-signal-safe, which `std::atomic::wait` need not be.
/// The waiter announces its sleep with the exchange that tests the flag, and the kernel tests it
/// again, so no wake is lost. A `set` after that exchange stays for the next wait.
class wake_flag {
public:
    /// The waiter may destroy the flag as soon as it is set.
    void set() {
        if (state_.exchange(is_set) == is_asleep) {
            syscall(SYS_futex, &state_, FUTEX_WAKE_PRIVATE, 1);
        }
    }

    /// Waking a thread takes longer than mapping a piece, so it yields for a while first.
    void wait_and_clear() {
        constexpr unsigned yields = 400;
        for (unsigned turn = 0; turn < yields && state_.load() != is_set; ++turn) {
            sched_yield();
        }
        while (state_.exchange(is_asleep) != is_set) {
            syscall(SYS_futex, &state_, FUTEX_WAIT_PRIVATE, is_asleep, nullptr);
        }
        std::uint32_t unchanged = is_asleep;
        state_.compare_exchange_strong(unchanged, is_clear);
    }

private:
    static constexpr std::uint32_t is_clear = 0;
    static constexpr std::uint32_t is_asleep = 1;
    static constexpr std::uint32_t is_set = 2;

    std::atomic<std::uint32_t> state_{is_clear};
};

/// Any number of threads ask, and one answers. Requests form a stack that is only pushed to or
/// emptied whole, so a reused address cannot confuse it. The bell rings after each push, and is
/// cleared before the stack is emptied, so no request is left behind.
class fault_mailbox {
public:
    /// Blocks until it is answered. Async-signal-safe.
    fault_verdict ask(std::byte* address) {
        request mine{address, newest_.load()};
        while (!newest_.compare_exchange_weak(mine.older, &mine)) {
        }
        bell_.set();
        mine.answered.wait_and_clear();
        return mine.verdict;
    }

    /// Calls `answer(address)` for each request, until `close`.
    template <class Answer>
    void serve(Answer answer) {
        while (!closed_.load()) {
            bell_.wait_and_clear();
            for (request* next = newest_.exchange(nullptr); next != nullptr;) {
                request& current = *next;
                next = current.older;
                current.verdict = answer(current.address);
                current.answered.set();
            }
        }
    }

    /// Once nobody asks.
    void close() {
        closed_.store(true);
        bell_.set();
    }

private:
    struct request {
        std::byte* address;
        request* older;
        fault_verdict verdict = fault_verdict::foreign;
        wake_flag answered{};
    };

    std::atomic<request*> newest_{nullptr};
    std::atomic<bool> closed_{false};
    wake_flag bell_;
};

#endif

} // namespace umem::detail
