// What runs commands: a command queue, or the queue inside an immediate list.
#pragma once

#include "pending.hpp"

namespace strict::level_zero {

/// One appended command. It keeps handles, since they must still be live when it is executed.
struct step {
    const char* call = this_call();
    simulator::work what = simulator::marker{};
    ze_event_handle_t signal = nullptr;
    std::vector<ze_event_handle_t> waits{};
    ze_kernel_handle_t launched = nullptr;
    bool after_earlier = false;
    bool before_later = false;
};

/// Refuses the call unless the step could run `there` now.
void validate(const step& checked, const simulator::place& there);

/// Commands start in order, and only barriers and events make one wait for another's end. That
/// holds across the lists of a command queue too.
class engine {
public:
    /// Refuses the call if the description is not valid.
    engine(const simulator::place& where, const ze_command_queue_desc_t& described);

    /// The step has passed validate().
    job run(const step& next);
    /// Ends after all that was run so far.
    job end_of_work();
    /// Waits for all that was run, if the mode is synchronous.
    ze_result_t finish_call();
    ze_result_t synchronize(std::uint64_t timeout);
    /// For when it is destroyed.
    void stop(const char* object);

    [[nodiscard]] const simulator::place& where() const { return queue_.where(); }
    [[nodiscard]] const ze_command_queue_desc_t& description() const { return description_; }

private:
    ze_command_queue_desc_t description_;
    simulator::queue queue_;
    pending_jobs jobs_;
    std::shared_ptr<bool> written_off_ = std::make_shared<bool>(false);
};

/// The flags of API 1.7 that older headers do not name.
inline constexpr std::uint32_t in_order_queue_flag = ZE_BIT(1);
inline constexpr std::uint32_t in_order_list_flag = ZE_BIT(3);
inline constexpr std::uint32_t in_order_since = 7;

} // namespace strict::level_zero
