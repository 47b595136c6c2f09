#include "pending.hpp"

namespace strict::level_zero {

ze_result_t await(const simulator::command_ptr& target, simulator::scope seen,
                  std::uint64_t timeout) {
    using simulator::status;
    constexpr std::uint64_t between_loss_checks = 50'000'000;

    state().counts.blocking_calls += timeout != 0 ? 1 : 0;
    status found = simulator::query(target, seen);
    while (found == status::pending && timeout != 0 && !state().settings.lost) {
        const std::uint64_t step = std::min(timeout, between_loss_checks);
        found = simulator::wait(target, seen, std::chrono::nanoseconds(step));
        timeout -= step;
    }
    // Level Zero has no other way to say that a command failed.
    if (found == status::failed) {
        strict::note_loss();
    }
    if (state().settings.lost) {
        return ZE_RESULT_ERROR_DEVICE_LOST;
    }
    return found == status::complete ? ZE_RESULT_SUCCESS : ZE_RESULT_NOT_READY;
}

} // namespace strict::level_zero
