// Command queues, which execute regular lists, and their fences.
#include "devices.hpp"
#include "lists.hpp"

namespace strict::level_zero {
namespace {

struct queue {
    using handle = ze_command_queue_handle_t;

    engine runner;
    std::shared_ptr<execution_log> log = std::make_shared<execution_log>();
    std::size_t children = 0;
};

struct fence {
    using handle = ze_fence_handle_t;

    std::shared_ptr<queue> parent;
    simulator::command_ptr signal = simulator::make_signal();
    bool claimed = false;
    pending_jobs users{};
};

void create_queue(ze_context_handle_t owner, ze_device_handle_t device,
                  const ze_command_queue_desc_t* description, ze_command_queue_handle_t* made) {
    if ((description->flags & in_order_queue_flag) != 0) {
        refuse(ZE_RESULT_ERROR_INVALID_ENUMERATION, breach_kind::invalid_call,
               "was given IN_ORDER, which is only for immediate lists");
    }
    *made = add(queue{.runner = engine(place_of(owner, device), *description)});
}

void destroy_queue(ze_command_queue_handle_t handle) {
    remove<queue>(handle)->runner.stop("a queue");
}

void validate_list(const list& checked, const engine& on) {
    if (checked.immediate || !checked.closed) {
        refuse(ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE, breach_kind::invalid_call,
               "was given a list that is immediate or still open");
    }
    require_context(on.where().context, checked.where.context, "a list");
    if (checked.where.device != on.where().device || checked.ordinal != on.description().ordinal) {
        refuse(ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE, breach_kind::invalid_call,
               "was given a list of another device or group");
    }
    for (const step& next : checked.steps) {
        validate(next, on.where());
    }
}

void run_list(list& running, queue& on) {
    running.expect_finished();
    running.latest = std::make_shared<execution>();
    running.latest_log = on.log;
    for (const step& next : running.steps) {
        running.latest->jobs.push_back(on.runner.run(next));
    }
    on.log->add(running.latest);
}

void signal_fence(fence& signalled, queue& on) {
    if (std::exchange(signalled.claimed, true)) {
        complain(breach_kind::invalid_call, "signals a fence again without a reset");
    }
    const job end = on.runner.end_of_work();
    signalled.users.add(end);
    simulator::raise_after(signalled.signal, end.command);
}

ze_result_t execute(ze_command_queue_handle_t handle, std::uint32_t count,
                    ze_command_list_handle_t* handles, ze_fence_handle_t fence_handle) {
    const auto on = find<queue>(handle);
    const std::span lists(handles, count);
    if (lists.empty()) {
        throw refusal{ZE_RESULT_ERROR_INVALID_SIZE};
    }
    const auto signalled = fence_handle != nullptr ? find<fence>(fence_handle) : nullptr;
    if (signalled && signalled->parent != on) {
        refuse(ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT, breach_kind::invalid_call,
               "was given a fence of another queue");
    }
    for (ze_command_list_handle_t next : lists) {
        validate_list(*find<list>(next), on->runner);
    }
    for (ze_command_list_handle_t next : lists) {
        run_list(*find<list>(next), *on);
    }
    if (signalled) {
        signal_fence(*signalled, *on);
    }
    return on->runner.finish_call();
}

ze_result_t synchronize_queue(ze_command_queue_handle_t handle, std::uint64_t timeout) {
    return find<queue>(handle)->runner.synchronize(timeout);
}

[[maybe_unused]] void get_queue_ordinal(ze_command_queue_handle_t handle, std::uint32_t* answer) {
    *answer = find<queue>(handle)->runner.description().ordinal;
}

[[maybe_unused]] void get_queue_mode(ze_command_queue_handle_t handle,
                                     ze_command_queue_mode_t* answer) {
    *answer = find<queue>(handle)->runner.description().mode;
}

void create_fence(ze_command_queue_handle_t on, const ze_fence_desc_t* description,
                  ze_fence_handle_t* made) {
    require_type(description->stype, ZE_STRUCTURE_TYPE_FENCE_DESC);
    fence added{.parent = new_child_of<queue>(on)};
    if ((description->flags & ZE_FENCE_FLAG_SIGNALED) != 0) {
        added.claimed = true;
        simulator::raise(added.signal);
    }
    *made = add(std::move(added));
}

void destroy_fence(ze_fence_handle_t handle) {
    remove<fence>(handle)->users.expect_none("a fence");
}

void reset_fence(ze_fence_handle_t handle) {
    const auto target = find<fence>(handle);
    target->users.expect_none("a fence");
    target->claimed = false;
    target->signal = simulator::make_signal();
}

ze_result_t synchronize_fence(ze_fence_handle_t handle, std::uint64_t timeout) {
    const simulator::command_ptr signal = find<fence>(handle)->signal;
    return await(signal, simulator::scope::host, timeout);
}

ze_result_t query_fence(ze_fence_handle_t handle) {
    return synchronize_fence(handle, 0);
}

} // namespace

STRICT_ZE_TABLE(CommandQueue, ze_command_queue_dditable_t) {
    STRICT_ZE_CALL(CommandQueue, Create, create_queue, fallible, many);
    STRICT_ZE_CALL(CommandQueue, Destroy, destroy_queue, infallible, one);
    STRICT_ZE_CALL(CommandQueue, ExecuteCommandLists, execute, fallible, many);
    STRICT_ZE_CALL(CommandQueue, Synchronize, synchronize_queue, fallible, many);
    STRICT_ZE_NEWER_CALL(9, CommandQueue, GetOrdinal, get_queue_ordinal, host_only);
    STRICT_ZE_NEWER_CALL(17, CommandQueue, GetMode, get_queue_mode, host_only);
}

STRICT_ZE_TABLE(Fence, ze_fence_dditable_t) {
    STRICT_ZE_CALL(Fence, Create, create_fence, fallible, many);
    STRICT_ZE_CALL(Fence, Destroy, destroy_fence, infallible, one);
    STRICT_ZE_CALL(Fence, Reset, reset_fence, host_only, many);
    STRICT_ZE_CALL(Fence, HostSynchronize, synchronize_fence, fallible, many);
    STRICT_ZE_CALL(Fence, QueryStatus, query_fence, fallible, many);
}

} // namespace strict::level_zero
