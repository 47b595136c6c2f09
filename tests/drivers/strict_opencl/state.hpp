// What the whole layer shares. One mutex guards all of the layer's data, here and in every other
// file: intercepted calls and worker threads hold it unless they say otherwise.
#pragma once

#include "control.hpp"
#include "opencl_api.hpp"

#include <condition_variable>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <sstream>

namespace strict {

/// The one T of the process. Never destroyed, since OpenCL calls may come during exit.
template <class T>
T& immortal() {
    static T* const instance = new T;
    return *instance;
}

struct planned_failure {
    std::string function;      ///< Empty for any.
    std::size_t countdown = 0; ///< Zero for none.
    cl_int code = CL_SUCCESS;
};

struct device_settings {
    static constexpr std::size_t largest_allocation = std::size_t{2} << 30;

    planned_failure failure;
    bool lost = false;
    bool svm_hidden = false;
    std::size_t memory_limit = SIZE_MAX;
    std::size_t max_alloc_size = largest_allocation;
};

struct layer_state {
    std::mutex mutex;
    const cl_icd_dispatch* driver = nullptr;
    device_settings settings;
    counters counts;
    std::map<std::string_view, std::size_t> calls;
    std::vector<breach> breaches;
};

inline layer_state& state() {
    return immortal<layer_state>();
}

/// The real driver. Needs no lock.
inline const cl_icd_dispatch& driver() {
    return *state().driver;
}

/// Records a breach whose text is `parts`, streamed. A lost device has no rules left to break.
template <class... Parts>
void report(breach_kind kind, const Parts&... parts) {
    if (!state().settings.lost) {
        std::ostringstream text;
        (text << ... << parts);
        state().breaches.push_back({kind, text.str()});
    }
}

/// Calls `function` with the layer's mutex released.
template <class Function>
auto unlocked(const Function& function) {
    const auto relock = [](std::mutex* mutex) { mutex->lock(); };
    state().mutex.unlock();
    const std::unique_ptr<std::mutex, decltype(relock)> guard{&state().mutex};
    return function();
}

/// Sleeps, with the layer's mutex released, until `done()`.
template <class Predicate>
void sleep_until(std::condition_variable& signal, Predicate done) {
    std::unique_lock lock{state().mutex, std::adopt_lock};
    signal.wait(lock, done);
    lock.release();
}

} // namespace strict
