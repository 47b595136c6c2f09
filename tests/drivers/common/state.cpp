#include "state.hpp"

#include "scheduler.hpp"

namespace strict {

driver_state& state() {
    return immortal<driver_state>();
}

void count_call(std::string_view function) {
    scheduler::before_call();
    ++state().counts.calls;
    ++state().calls[function];
}

std::optional<std::int32_t> take_failure(std::string_view function,
                                         std::int32_t own_out_of_host_memory,
                                         std::int32_t own_device_lost) {
    planned_failure& failure = state().settings.failure;
    const bool counts = failure.function.empty() || failure.function == function;
    std::size_t& left = failure.countdown != 0 ? failure.countdown : failure.repeats;
    if (left == 0 || !counts) {
        return std::nullopt;
    }
    --left;
    if (failure.countdown != 0) {
        return std::nullopt;
    }
    if (failure.loses_device) {
        note_loss();
        return own_device_lost;
    }
    return failure.code == out_of_host_memory ? own_out_of_host_memory : failure.code;
}

void note_loss() {
    state().settings.lost = true;
    ++state().losses;
}

bool take_work_failure() {
    std::size_t& countdown = state().settings.failure.work_countdown;
    if (countdown == 0) {
        return false;
    }
    return --countdown == 0;
}

} // namespace strict
