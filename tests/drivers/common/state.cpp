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
                                         std::int32_t own_out_of_host_memory) {
    planned_failure& failure = state().settings.failure;
    const bool counts = failure.function.empty() || failure.function == function;
    if (failure.countdown == 0 || !counts) {
        return std::nullopt;
    }
    if (--failure.countdown != 0) {
        return std::nullopt;
    }
    return failure.code == out_of_host_memory ? own_out_of_host_memory : failure.code;
}

} // namespace strict
