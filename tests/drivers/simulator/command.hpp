// The graph of commands. A command is committed once nothing before it waits for the host: its past
// is then known, and it takes its memory. It starts once all before it have ended.
#pragma once

#include "storage.hpp"

namespace simulator {

struct command {
    work what = marker{};
    place where{};
    stamp_ptr self;                    ///< Null for a mere junction, such as a signal.
    std::vector<storage_ptr> operands; ///< The allocations that `what` names.
    history past;                      ///< With itself.

    // Each starts at one, for allow_commit() and allow_start().
    std::size_t awaited_commits = 1;
    std::size_t awaited_ends = 1;
    std::size_t polls = 0;
    bool raised = false;
    bool ended = false;
    /// Set if it fails. A failure spreads only until the next strict::reset().
    std::optional<std::uint64_t> failed_at_reset;
    std::uint64_t losses_before = strict::state().losses; ///< After one more, it does nothing.

    std::vector<command_ptr> followers;
    std::function<void()> on_end;
    std::condition_variable end_signal;
};

void follow(const command_ptr& later, const command_ptr& earlier);
void allow_commit(const command_ptr& target);
void allow_start(const command_ptr& target);

/// The allocations that valid work names.
std::vector<storage_ptr> operands_of(const work& what);

/// Does the work, and releases the mutex meanwhile.
void execute(command& running);
void run_kernel(command& running, const launch& what);

/// Applies the test's gates and planned failure to a new command.
void apply_controls(const command_ptr& added);

} // namespace simulator
