#include "scheduler.hpp"
#include "state.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>

namespace strict {
namespace {

// A library destructor runs after the program's static destructors, so it sees their breaches too.
[[gnu::destructor]] void fail_on_untaken_breaches() {
    const auto untaken = take_breaches();
    for (const breach& found : untaken) {
        std::fprintf(stderr, "strict driver: %s\n", found.text.c_str());
    }
    if (!untaken.empty()) {
        std::fflush(nullptr);
        std::_Exit(EXIT_FAILURE);
    }
}

} // namespace

std::vector<breach> take_breaches() {
    const std::lock_guard lock{state().mutex};
    return std::exchange(state().breaches, {});
}

counters counts() {
    const std::lock_guard lock{state().mutex};
    return state().counts;
}

std::size_t calls(std::string_view function) {
    const std::lock_guard lock{state().mutex};
    const auto found = state().calls.find(function);
    return found == state().calls.end() ? 0 : found->second;
}

void fail_call(std::size_t n, std::int32_t code) {
    fail_call({}, n, code);
}

void fail_call(std::string_view function, std::size_t n, std::int32_t code) {
    const std::lock_guard lock{state().mutex};
    state().settings.failure = {std::string{function}, n, code};
}

void fail_calls(std::size_t n, std::size_t count, std::int32_t code) {
    const std::lock_guard lock{state().mutex};
    state().settings.failure = {.countdown = n, .code = code, .repeats = count - 1};
}

void lose_device_at_call(std::size_t n) {
    const std::lock_guard lock{state().mutex};
    state().settings.failure = {.countdown = n, .loses_device = true};
}

void fail_work(std::size_t n) {
    const std::lock_guard lock{state().mutex};
    state().settings.failure = {.work_countdown = n};
}

bool failure_pending() {
    const std::lock_guard lock{state().mutex};
    return state().settings.failure.countdown + state().settings.failure.work_countdown != 0;
}

void clear_failure() {
    const std::lock_guard lock{state().mutex};
    state().settings.failure = {};
}

void lose_device() {
    const std::lock_guard lock{state().mutex};
    note_loss();
}

void restore_device() {
    const std::lock_guard lock{state().mutex};
    state().settings.lost = false;
}

void set_memory_limit(std::size_t bytes) {
    const std::lock_guard lock{state().mutex};
    state().settings.memory_limit = bytes;
}

void set_max_alloc_size(std::size_t bytes) {
    const std::lock_guard lock{state().mutex};
    state().settings.max_alloc_size = std::min(bytes, device_settings::largest_allocation);
}

void recycle_addresses(std::size_t bytes) {
    const std::lock_guard lock{state().mutex};
    state().settings.recycled_bytes = bytes;
}

void set_schedule(schedule order, std::uint64_t seed) {
    const std::lock_guard lock{state().mutex};
    scheduler::choose(order, seed);
}

void reset() {
    const std::lock_guard lock{state().mutex};
    state().settings = {};
    scheduler::choose(schedule::threads, 0);
    reset_own_settings();
}

} // namespace strict
