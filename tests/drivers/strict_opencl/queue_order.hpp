// The order that a queue itself puts on its commands.
#pragma once

#include "command.hpp"

#include <algorithm>

namespace strict {

class queue_order {
public:
    explicit queue_order(bool in_order) : in_order_{in_order} {}

    /// Makes `next` follow whichever earlier commands it must.
    void append(const command_ptr& next, bool has_wait_list) {
        const cl_command_type type = next->origin().type;
        const bool follows_all =
            !has_wait_list && (type == CL_COMMAND_MARKER || type == CL_COMMAND_BARRIER);
        if (barrier_) {
            next->follow(barrier_);
        }
        if (in_order_ || type == CL_COMMAND_BARRIER) {
            barrier_ = next;
        }
        if (in_order_) {
            return;
        }
        if (follows_all) {
            for (const command_ptr& earlier : loose_) {
                next->follow(earlier);
            }
            loose_.clear();
        }
        if (type != CL_COMMAND_BARRIER) {
            keep_loose(next);
        }
    }

private:
    void keep_loose(const command_ptr& next) {
        if (loose_.size() >= next_sweep_) {
            std::erase_if(loose_, [](const command_ptr& earlier) { return earlier->waited_for(); });
            next_sweep_ = std::max(first_sweep, 2 * loose_.size());
        }
        loose_.push_back(next);
    }

    static constexpr std::size_t first_sweep = 64;

    bool in_order_;
    command_ptr barrier_;            ///< Every later command follows this one.
    std::vector<command_ptr> loose_; ///< With `barrier_`, these cover every earlier command.
    std::size_t next_sweep_ = first_sweep;
};

} // namespace strict
