// What all of a strict driver shares. One mutex guards all of its data, here and in every other
// file: driver calls and worker threads hold it unless they say otherwise.
#pragma once

#include "../control.hpp"

#include <condition_variable>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <sstream>

namespace strict {

/// The one T of this library. Never destroyed, since driver calls may come during exit.
template <class T>
T& immortal() {
    static T* const instance = new T;
    return *instance;
}

struct planned_failure {
    std::string function{};    ///< Empty for any.
    std::size_t countdown = 0; ///< Zero for none.
    std::int32_t code = out_of_host_memory;
    std::size_t repeats = 0; ///< How many more calls fail.
    bool loses_device = false;
    std::size_t work_countdown = 0; ///< For fail_work.
};

struct device_settings {
    static constexpr std::size_t largest_allocation = std::size_t{2} << 30;

    planned_failure failure;
    bool lost = false;
    std::size_t memory_limit = SIZE_MAX;
    std::size_t max_alloc_size = largest_allocation;
    std::size_t recycled_bytes = 0;
};

struct driver_state {
    std::mutex mutex;
    device_settings settings;
    std::uint64_t losses = 0; ///< How often the device has been lost.
    counters counts;
    std::map<std::string_view, std::size_t> calls;
    std::vector<breach> breaches;
};

driver_state& state();

/// The part of reset() that the OpenCL layer and the simulator each define.
void reset_own_settings();

/// `function` must be a string that lasts, such as a literal or __func__.
void count_call(std::string_view function);

/// The code that fail_call has planned for this fallible call, if any.
std::optional<std::int32_t> take_failure(std::string_view function,
                                         std::int32_t own_out_of_host_memory,
                                         std::int32_t own_device_lost);

/// `lose_device`, for a caller that has the mutex.
void note_loss();

/// Whether fail_work has planned for this command to fail.
bool take_work_failure();

/// Records a breach whose text is `parts`, streamed. A lost device has no rules left to break.
template <class... Parts>
void report(breach_kind kind, const Parts&... parts) {
    if (!state().settings.lost) {
        std::ostringstream text;
        (text << ... << parts);
        state().breaches.push_back({kind, text.str()});
    }
}

/// Calls `function` with the mutex released.
template <class Function>
auto unlocked(const Function& function) {
    const auto relock = [](std::mutex* mutex) { mutex->lock(); };
    state().mutex.unlock();
    const std::unique_ptr<std::mutex, decltype(relock)> guard{&state().mutex};
    return function();
}

/// Sleeps, with the mutex released, until `done()`.
template <class Predicate>
void sleep_until(std::condition_variable& signal, const Predicate& done) {
    std::unique_lock lock{state().mutex, std::adopt_lock};
    signal.wait(lock, done);
    lock.release();
}

} // namespace strict
