// The life of immediate and regular command lists, and the queries on them.
#include "lists.hpp"

#include "devices.hpp"

namespace strict::level_zero {
namespace {

void create_regular(ze_context_handle_t owner, ze_device_handle_t device,
                    const ze_command_list_desc_t* description, ze_command_list_handle_t* made) {
    require_type(description->stype, ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC);
    const simulator::place where = place_of(owner, device);
    group_of(where.device, description->commandQueueGroupOrdinal);
    if ((description->flags & in_order_list_flag) != 0) {
        require_version(in_order_since, "the IN_ORDER flag");
    }
    *made = add(list{.where = where,
                     .ordinal = description->commandQueueGroupOrdinal,
                     .flags = description->flags});
}

void create_immediate(ze_context_handle_t owner, ze_device_handle_t device,
                      const ze_command_queue_desc_t* description, ze_command_list_handle_t* made) {
    const simulator::place where = place_of(owner, device);
    *made = add(list{
        .where = where, .ordinal = description->ordinal, .immediate = engine(where, *description)});
}

void destroy_list(ze_command_list_handle_t handle) {
    const auto target = remove<list>(handle);
    target->expect_finished();
    if (target->immediate) {
        target->immediate->stop("an immediate list");
    }
}

void close_list(ze_command_list_handle_t handle) {
    const auto target = find<list>(handle);
    target->closed = !target->immediate;
}

void reset_list(ze_command_list_handle_t handle) {
    const auto target = find<list>(handle);
    target->expect_finished();
    target->closed = false;
    target->steps.clear();
}

/// Not a breach: this error is how a caller learns that a list is a regular one.
std::shared_ptr<list> find_immediate(ze_command_list_handle_t handle) {
    auto found = find<list>(handle);
    if (!found->immediate) {
        throw refusal{ZE_RESULT_ERROR_INVALID_ARGUMENT};
    }
    return found;
}

// Older headers have no use for these.

[[maybe_unused]] ze_result_t synchronize_list(ze_command_list_handle_t handle,
                                              std::uint64_t timeout) {
    return find_immediate(handle)->immediate->synchronize(timeout);
}

[[maybe_unused]] void is_immediate(ze_command_list_handle_t handle, ze_bool_t* answer) {
    *answer = find<list>(handle)->immediate ? 1 : 0;
}

[[maybe_unused]] void get_context(ze_command_list_handle_t handle, ze_context_handle_t* answer) {
    *answer =
        static_cast<ze_context_handle_t>(const_cast<void*>(find<list>(handle)->where.context));
}

[[maybe_unused]] void get_device(ze_command_list_handle_t handle, ze_device_handle_t* answer) {
    *answer = device_handle(find<list>(handle)->where.device);
}

[[maybe_unused]] void get_ordinal(ze_command_list_handle_t handle, std::uint32_t* answer) {
    *answer = find<list>(handle)->ordinal;
}

[[maybe_unused]] void get_flags(ze_command_list_handle_t handle, ze_command_queue_flags_t* answer) {
    *answer = find_immediate(handle)->immediate->description().flags;
}

[[maybe_unused]] void get_mode(ze_command_list_handle_t handle, ze_command_queue_mode_t* answer) {
    *answer = find_immediate(handle)->immediate->description().mode;
}

} // namespace

bool execution_log::finished(const execution& asked) {
    const auto begun = [](const auto& run) { return std::ranges::any_of(run->jobs, &job::over); };
    while (!asked.overtaken) {
        const auto seen = std::find_if(log_.begin() + 1, log_.end(), begun);
        if (seen == log_.end()) {
            return std::ranges::all_of(asked.jobs, &job::over);
        }
        std::for_each(log_.begin(), seen, [](const auto& earlier) { earlier->overtaken = true; });
        log_.erase(log_.begin(), seen);
    }
    return true;
}

ze_result_t list::append(step added) {
    if (closed) {
        refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, breach_kind::invalid_call,
               "appends to a closed list");
    }
    validate(added, where);
    if (immediate) {
        immediate->run(added);
        return immediate->finish_call();
    }
    if ((flags & in_order_list_flag) != 0 && !steps.empty()) {
        added.after_earlier = true;
    }
    steps.push_back(std::move(added));
    return ZE_RESULT_SUCCESS;
}

void list::expect_finished() {
    if (latest && !latest_log->finished(*latest)) {
        complain(breach_kind::destroyed_in_use, "was given a list that the host has not seen end");
    }
    latest.reset();
    latest_log.reset();
}

STRICT_ZE_TABLE(CommandList, ze_command_list_dditable_t) {
    STRICT_ZE_CALL(CommandList, Create, create_regular, fallible, many);
    STRICT_ZE_CALL(CommandList, CreateImmediate, create_immediate, fallible, many);
    STRICT_ZE_CALL(CommandList, Destroy, destroy_list, infallible, one);
    STRICT_ZE_CALL(CommandList, Close, close_list, fallible, one);
    STRICT_ZE_CALL(CommandList, Reset, reset_list, fallible, one);
    STRICT_ZE_NEWER_CALL(6, CommandList, HostSynchronize, synchronize_list, fallible);
    STRICT_ZE_NEWER_CALL(9, CommandList, IsImmediate, is_immediate, host_only);
    STRICT_ZE_NEWER_CALL(9, CommandList, GetContextHandle, get_context, host_only);
    STRICT_ZE_NEWER_CALL(9, CommandList, GetDeviceHandle, get_device, host_only);
    STRICT_ZE_NEWER_CALL(9, CommandList, GetOrdinal, get_ordinal, host_only);
    STRICT_ZE_NEWER_CALL(17, CommandList, ImmediateGetFlags, get_flags, host_only);
    STRICT_ZE_NEWER_CALL(17, CommandList, ImmediateGetMode, get_mode, host_only);
    install_appends(table);
}

} // namespace strict::level_zero
