// Decides when a command runs, once all before it have ended. See `schedule` in control.hpp.
#pragma once

#include "worker_pool.hpp"

#include <chrono>
#include <set>

namespace strict::scheduler {

/// A command that something waits for.
struct goal {
    const void* command;
    std::function<bool()> ended;
};

struct ready_command {
    std::function<void()> run;
    /// Whether that command is this one, or cannot end before it.
    std::function<bool(const void*)> leads_to;
};

/// False under schedule::threads, where none of the rest has any effect but `start`.
bool is_steering();
void choose(schedule order, std::uint64_t seed);

/// Runs the command now on `workers`, or later on a thread that calls the driver.
void start(worker_pool& workers, ready_command ready);

/// At the start of each driver call. Like those below, it may release the mutex.
void before_call();
/// The host asks after a command. Asking often enough ends it, if nothing holds it.
void poll(const goal& asked, std::size_t& polls);
/// Runs commands until `awaited` ends. False if the time ran out first.
bool advance_to(const goal& awaited, std::optional<std::chrono::nanoseconds> timeout = {});

/// A command has ended or gained a follower, so a waiting thread may have something to do.
void note_change();

/// `ready_command::leads_to` for a graph in which `followers` lists what waits for a command.
template <class Command, class Followers>
bool leads_to(const Command& first, const void* last, Followers Command::* followers) {
    std::set<const Command*> seen;
    for (std::vector<const Command*> open{&first}; !open.empty();) {
        const Command* next = open.back();
        open.pop_back();
        if (next == last) {
            return true;
        }
        for (const auto& later : next->*followers) {
            if (seen.insert(later.get()).second) {
                open.push_back(later.get());
            }
        }
    }
    return false;
}

} // namespace strict::scheduler
