#pragma once

#include "event_store.hpp"

#include <atomic>

namespace support::level_zero {

/// An event that holds work until it is opened. Opens on destruction, so that a failed test does
/// not hang: declare it after anything whose destructor waits.
class gate {
public:
    explicit gate(event_store& events) : event_(events.make()) {}
    gate(const gate&) = delete;
    gate& operator=(const gate&) = delete;
    ~gate() { open(); }

    /// Holds everything appended to `list` from now on.
    [[nodiscard]] ze_result_t hold(ze_command_list_handle_t list) const {
        ze_event_handle_t awaited = event_;
        return zeCommandListAppendWaitOnEvents(list, 1, &awaited);
    }

    /// Only the first call counts, and returns true. Any thread may make it.
    bool open() {
        const bool first = !opened_.exchange(true);
        if (first) {
            despite_planned_failure([this] { return zeEventHostSignal(event_); });
        }
        return first;
    }

    [[nodiscard]] ze_event_handle_t event() const { return event_; }

private:
    ze_event_handle_t event_;
    std::atomic<bool> opened_{false};
};

} // namespace support::level_zero
