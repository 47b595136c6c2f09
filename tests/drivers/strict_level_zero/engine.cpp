#include "engine.hpp"

#include "devices.hpp"
#include "events.hpp"
#include "kernels.hpp"

#include <array>

namespace strict::level_zero {
namespace {

simulator::queue_order order_of(const ze_command_queue_desc_t& described) {
    if ((described.flags & in_order_queue_flag) == 0) {
        return simulator::queue_order::start_in_order;
    }
    require_version(in_order_since, "the IN_ORDER flag");
    return simulator::queue_order::in_order;
}

/// The one stream in which the commands of every queue of that ordinal and index start.
simulator::queue& shared_stream(const simulator::place& where,
                                const ze_command_queue_desc_t& described) {
    using key = std::array<std::size_t, 3>;
    return immortal<std::map<key, simulator::queue>>()
        .try_emplace({where.device, described.ordinal, described.index}, where,
                     simulator::queue_order::in_order)
        .first->second;
}

} // namespace

void validate(const step& checked, const simulator::place& there) {
    for (ze_event_handle_t awaited : checked.waits) {
        find_event(awaited, there);
    }
    if (checked.signal != nullptr) {
        find_event(checked.signal, there);
    }
    if (checked.launched != nullptr) {
        const simulator::place built_for = find<kernel>(checked.launched)->parent->where;
        require_context(there.context, built_for.context, "a kernel");
        if (built_for.device != there.device) {
            refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, breach_kind::invalid_call,
                   "was given a kernel of another device");
        }
    }
    if (!simulator::validate(this_call(), there, checked.what)) {
        throw refusal{ZE_RESULT_ERROR_INVALID_ARGUMENT};
    }
}

engine::engine(const simulator::place& where, const ze_command_queue_desc_t& described)
    : description_(described), queue_(where, order_of(described)) {
    require_type(described.stype, ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC);
    group_of(where.device, described.ordinal);
    if (described.index >= queues_in_group) {
        refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, breach_kind::invalid_call, "names queue ",
               described.index, " of ", queues_in_group);
    }
    ++state().counts.live_queues;
}

job engine::run(const step& next) {
    simulator::ordering order{.after_earlier = next.after_earlier,
                              .before_later = next.before_later};
    for (ze_event_handle_t awaited : next.waits) {
        order.waits.push_back(find<event>(awaited)->signal);
    }
    if (simulator::profile_of(where().device).shares_engines) {
        if (next.after_earlier) {
            order.waits.push_back(queue_.end_of_work());
        }
        order.waits = {
            shared_stream(where(), description_).submit(next.call, simulator::marker{}, order)};
    }
    job made{queue_.submit(next.call, next.what, order), written_off_};
    jobs_.add(made);
    for (ze_event_handle_t awaited : next.waits) {
        find<event>(awaited)->users.add(made);
    }
    if (next.signal != nullptr) {
        const auto signalled = find<event>(next.signal);
        signalled->claim();
        signalled->users.add(made);
        simulator::raise_after(signalled->signal, made.command);
    }
    if (next.launched != nullptr) {
        find<kernel>(next.launched)->users.add(made);
    }
    return made;
}

job engine::end_of_work() {
    return {queue_.end_of_work(), written_off_};
}

ze_result_t engine::finish_call() {
    return description_.mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS ? synchronize(UINT64_MAX)
                                                                  : ZE_RESULT_SUCCESS;
}

ze_result_t engine::synchronize(std::uint64_t timeout) {
    return await(queue_.end_of_work(), simulator::scope::host, timeout);
}

void engine::stop(const char* object) {
    jobs_.expect_none(object);
    *written_off_ = state().settings.lost;
    --state().counts.live_queues;
}

} // namespace strict::level_zero
