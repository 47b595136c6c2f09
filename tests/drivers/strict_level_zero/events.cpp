#include "events.hpp"

#include "devices.hpp"

namespace strict::level_zero {
namespace {

void create_pool(ze_context_handle_t owner, const ze_event_pool_desc_t* description,
                 std::uint32_t device_count, ze_device_handle_t* devices,
                 ze_event_pool_handle_t* made) {
    require_type(description->stype, ZE_STRUCTURE_TYPE_EVENT_POOL_DESC);
    find<context>(owner);
    if (description->count == 0) {
        throw refusal{ZE_RESULT_ERROR_INVALID_SIZE};
    }
    std::set<std::size_t> allowed;
    for (ze_device_handle_t device : std::span(devices, device_count)) {
        allowed.insert(device_index(device));
    }
    *made =
        add(event_pool{.owner = owner,
                       .host_visible = (description->flags & ZE_EVENT_POOL_FLAG_HOST_VISIBLE) != 0,
                       .size = description->count,
                       .devices = std::move(allowed)});
}

void destroy_pool(ze_event_pool_handle_t handle) {
    remove<event_pool>(handle);
}

void create_event(ze_event_pool_handle_t from, const ze_event_desc_t* description,
                  ze_event_handle_t* made) {
    require_type(description->stype, ZE_STRUCTURE_TYPE_EVENT_DESC);
    const auto pool = find<event_pool>(from);
    if (description->index >= pool->size || !pool->taken.insert(description->index).second) {
        refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, breach_kind::invalid_call, "names place ",
               description->index, ", which is taken or past the pool's end");
    }
    const bool flushes_for_host = (description->signal & ZE_EVENT_SCOPE_FLAG_HOST) != 0;
    *made = add(event{.index = description->index,
                      .scope = flushes_for_host ? simulator::scope::host : simulator::scope::device,
                      .parent = new_child_of<event_pool>(from)});
    ++state().counts.live_events;
}

void expect_unused(event& target) {
    target.users.expect_none("an event");
    if (target.waiting_threads != 0) {
        complain(breach_kind::destroyed_in_use, "was given an event that a thread waits for");
    }
}

void destroy_event(ze_event_handle_t handle) {
    const auto target = remove<event>(handle);
    expect_unused(*target);
    target->parent->taken.erase(target->index);
    --state().counts.live_events;
}

std::shared_ptr<event> find_for_host(ze_event_handle_t handle) {
    auto found = find<event>(handle);
    if (!found->parent->host_visible) {
        refuse(ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT, breach_kind::invalid_call,
               "was given an event whose pool is not HOST_VISIBLE");
    }
    return found;
}

void signal_from_host(ze_event_handle_t handle) {
    const auto target = find_for_host(handle);
    target->claim();
    simulator::raise(target->signal);
}

void reset_event(ze_event_handle_t handle) {
    const auto target = find_for_host(handle);
    expect_unused(*target);
    if (std::exchange(target->claimed, false)) {
        target->signal = simulator::make_signal();
    }
}

ze_result_t synchronize_event(ze_event_handle_t handle, std::uint64_t timeout) {
    const auto target = find_for_host(handle);
    const simulator::command_ptr signal = target->signal;
    ++target->waiting_threads;
    const ze_result_t result = await(signal, target->scope, timeout);
    --target->waiting_threads;
    return result;
}

ze_result_t query_event(ze_event_handle_t handle) {
    return synchronize_event(handle, 0);
}

} // namespace

// The specification lets this pass without effect. But whoever waits for the second signal is then
// released by the first, so it is always a fault.
void event::claim() {
    if (std::exchange(claimed, true)) {
        complain(breach_kind::invalid_call, "signals an event again without a reset");
    }
}

std::shared_ptr<event> find_event(ze_event_handle_t handle, const simulator::place& there) {
    auto found = find<event>(handle);
    const event_pool& pool = *found->parent;
    require_context(there.context, pool.owner, "an event");
    if (!pool.devices.empty() && !pool.devices.contains(there.device)) {
        refuse(ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT, breach_kind::invalid_call,
               "was given an event whose pool is for other devices");
    }
    return found;
}

STRICT_ZE_TABLE(EventPool, ze_event_pool_dditable_t) {
    STRICT_ZE_CALL(EventPool, Create, create_pool, fallible, many);
    STRICT_ZE_CALL(EventPool, Destroy, destroy_pool, infallible, one);
}

STRICT_ZE_TABLE(Event, ze_event_dditable_t) {
    STRICT_ZE_CALL(Event, Create, create_event, fallible, one);
    STRICT_ZE_CALL(Event, Destroy, destroy_event, infallible, one);
    STRICT_ZE_CALL(Event, HostSignal, signal_from_host, host_only, many);
    STRICT_ZE_CALL(Event, HostReset, reset_event, host_only, many);
    STRICT_ZE_CALL(Event, HostSynchronize, synchronize_event, fallible, many);
    STRICT_ZE_CALL(Event, QueryStatus, query_event, fallible, many);
}

} // namespace strict::level_zero
