// Running code on other threads, and seeing that a call waits.
#pragma once

#include "catch.hpp"

#include <chrono>
#include <future>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

namespace suite {

#if __has_feature(thread_sanitizer)
inline constexpr bool under_tsan = true;
#else
inline constexpr bool under_tsan = false;
#endif

/// `std::async` on each lambda would be a third of the suite's compile time, and libc++ 19 has no
/// `std::move_only_function`.
template <class Outcome>
struct erased_action {
    Outcome operator()() const { return run(action.get()); }

    std::unique_ptr<void, void (*)(void*)> action;
    Outcome (*run)(void*);
};

/// Runs `action` on a new thread. `get()` rethrows, since Catch2's assertions are not thread-safe.
template <class Action>
auto elsewhere(Action action) {
    using outcome = std::invoke_result_t<Action&>;
    const auto run = [](void* erased) -> outcome { return (*static_cast<Action*>(erased))(); };
    const auto drop = [](void* erased) { delete static_cast<Action*>(erased); };
    return std::async(std::launch::async,
                      erased_action<outcome>{{new Action(std::move(action)), +drop}, run});
}

/// An assertion for other threads.
inline void expect(bool holds, const char* claim) {
    if (!holds) {
        throw std::runtime_error(std::string("expected that ") + claim);
    }
}

/// Runs `body(index)` on each of `count` threads, and passes on what they throw.
inline void run_threads(std::size_t count, const auto& body) {
    std::vector<std::future<void>> threads;
    threads.reserve(count);
    for (std::size_t index = 0; index < count; ++index) {
        threads.push_back(elsewhere([&body, index] { body(index); }));
    }
    for (std::future<void>& thread : threads) {
        CHECK_NOTHROW(thread.get());
    }
}

/// Whether `call` is blocked. A slow machine can hide a fault here, but cannot invent one.
template <class T>
bool is_blocked(const std::future<T>& call) {
    return call.wait_for(std::chrono::milliseconds(30)) == std::future_status::timeout;
}

/// Checks that `action` returns only once the gate opens, opens it, and gives the result.
inline auto check_waits_for(auto& held, auto action) {
    auto call = elsewhere(std::move(action));
    CHECK(is_blocked(call));
    held.open();
    return call.get();
}

} // namespace suite
