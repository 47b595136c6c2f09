// Racing threads against each other. Data that a structure must order is plain, so that TSan
// reports a missing acquire or release even on a CPU that would hide it.
#pragma once

#include "interruptions.hpp"

#include <suite/threads.hpp>

#include <umem/detail/backoff.hpp>
#include <umem/detail/on_exit.hpp>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <string>
#include <thread>

namespace lock_free {

using namespace umem::detail;
using suite::expect;
using umem::detail::on_exit;

/// `usual` times UMEM_STRESS, which lengthens a run. TSan is slow, and needs no lucky timing.
inline std::size_t rounds(std::size_t usual) {
    usual = suite::under_tsan ? std::min(usual, 10 + (usual / 50)) : usual;
    static const char* const factor = std::getenv("UMEM_STRESS"); // NOLINT(concurrency-mt-unsafe)
    return factor != nullptr ? usual * std::stoul(factor) : usual;
}

/// Runs `body(index)` on each of `count` threads, which are often interrupted.
inline void run_threads(std::size_t count, const auto& body) {
    suite::run_threads(count, [&](std::size_t index) {
        const interruptions often;
        body(index);
    });
}

/// Runs `lead()` once, and `follow(index)` on `followers` threads again and again until then.
inline void race(const auto& lead, std::size_t followers, const auto& follow) {
    std::atomic<std::size_t> started{0};
    std::atomic<bool> ended{false};
    run_threads(followers + 1, [&](std::size_t index) {
        const on_exit stop_the_rest([&] { ended.store(true, std::memory_order_relaxed); });
        started.fetch_add(1, std::memory_order_relaxed);
        while (started.load(std::memory_order_relaxed) <= followers) {
            std::this_thread::yield();
        }
        if (index == followers) {
            lead();
            return;
        }
        do {
            follow(index);
        } while (!ended.load(std::memory_order_relaxed));
    });
}

/// Lets two threads take turns without ordering their memory, which is left to the code under test.
class unordered_turns {
public:
    void await(std::size_t turn) const {
        for (backoff pace; turn_.load(std::memory_order_relaxed) != turn;) {
            pace.pause();
        }
    }

    void pass() { turn_.fetch_add(1, std::memory_order_relaxed); }

private:
    std::atomic<std::size_t> turn_{0};
};

} // namespace lock_free
