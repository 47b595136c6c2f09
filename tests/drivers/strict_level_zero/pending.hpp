// The commands that still need an object, and the host's waits for them.
#pragma once

#include "entry.hpp"

#include <simulator/queue.hpp>

#include <deque>

namespace strict::level_zero {

/// A submitted command. It is over once the host has seen it end, not when it happens to end.
struct job {
    simulator::command_ptr command;
    /// Shared by its queue's jobs. Set if that was destroyed on a lost device, where no wait works.
    std::shared_ptr<const bool> written_off;

    [[nodiscard]] bool over() const { return *written_off || simulator::host_has_seen(command); }
};

class pending_jobs {
public:
    void add(job added) {
        forget_leading();
        jobs_.push_back(std::move(added));
    }

    /// Records a breach unless all are over, and forgets them.
    void expect_none(const char* object) {
        forget_leading();
        if (!jobs_.empty()) {
            complain(breach_kind::destroyed_in_use, "was given ", object,
                     " whose commands the host has not seen end");
        }
        jobs_.clear();
    }

private:
    void forget_leading() {
        while (!jobs_.empty() && jobs_.front().over()) {
            jobs_.pop_front();
        }
    }

    std::deque<job> jobs_;
};

/// Waits, with the mutex released, until the command ends, `timeout` nanoseconds pass or the device
/// is lost. A timeout of zero only looks.
ze_result_t await(const simulator::command_ptr& target, simulator::scope seen,
                  std::uint64_t timeout);

} // namespace strict::level_zero
