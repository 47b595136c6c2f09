#pragma once

#include "engine.hpp"
#include "objects.hpp"

namespace strict::level_zero {

/// One run of a regular list on a command queue.
struct execution {
    std::vector<job> jobs;
    bool overtaken = false; ///< The host has seen a command of a later list of the queue end.
};

/// The executions of one command queue, oldest first.
class execution_log {
public:
    void add(std::shared_ptr<execution> added) { log_.push_back(std::move(added)); }

    /// Whether the host has seen all of its commands end, or one of a later list.
    bool finished(const execution& asked);

private:
    std::deque<std::shared_ptr<execution>> log_;
};

struct list {
    using handle = ze_command_list_handle_t;

    /// Runs the step on an immediate list, or keeps it for later.
    ze_result_t append(step added);
    /// Records a breach if a regular list may still be running.
    void expect_finished();

    simulator::place where;
    std::uint32_t ordinal = 0;
    std::optional<engine> immediate{};
    ze_command_list_flags_t flags = 0;

    bool closed = false;
    std::vector<step> steps{};
    std::shared_ptr<execution> latest{};
    std::shared_ptr<execution_log> latest_log{};
};

void install_appends(ze_command_list_dditable_t& table);

} // namespace strict::level_zero
