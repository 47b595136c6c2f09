#include "events.hpp"

#include "handle_table.hpp"
#include "hooks.hpp"
#include "query.hpp"

#include <bit>

namespace strict {
namespace {

/// A loop that asks this often about an unflushed command is taken never to end.
constexpr std::size_t endless_polls = 1000;

struct event_record {
    command_ptr source;
    std::size_t unflushed_polls = 0;
};

auto& events() {
    return immortal<handle_table<cl_event, event_record, &counters::live_events>>();
}

cl_event create_user_event(cl_context context, cl_int* error) {
    if (context == nullptr) {
        set_error(error, CL_INVALID_CONTEXT);
        return nullptr;
    }
    set_error(error, CL_SUCCESS);
    return publish_event(
        std::make_shared<command>(command_origin{.context = context}, operation{}));
}

cl_int set_user_event_status(cl_event event, cl_int status) {
    const command_ptr source = find_event("clSetUserEventStatus", event);
    if (!source || source->origin().queue) {
        return CL_INVALID_EVENT;
    }
    if (status > CL_COMPLETE) {
        return CL_INVALID_VALUE;
    }
    if (source->ended()) {
        return CL_INVALID_OPERATION;
    }
    source->signal(status);
    return CL_SUCCESS;
}

cl_int retain_event(cl_event event) {
    return events().retain("clRetainEvent", event) ? CL_SUCCESS : CL_INVALID_EVENT;
}

cl_int release_event(cl_event event) {
    return events().release("clReleaseEvent", event) ? CL_SUCCESS : CL_INVALID_EVENT;
}

cl_int wait_for_events(cl_uint count, const cl_event* list) {
    const char* const call = "clWaitForEvents";
    if (count == 0 || list == nullptr) {
        return CL_INVALID_VALUE;
    }
    std::vector<command_ptr> awaited;
    for (cl_event event : std::span{list, count}) {
        awaited.push_back(find_event(call, event));
        if (!awaited.back()) {
            return CL_INVALID_EVENT;
        }
        if (awaited.back()->origin().context != awaited.front()->origin().context) {
            report(breach_kind::wrong_context, call, " mixes events of two contexts");
            return CL_INVALID_CONTEXT;
        }
    }
    ++state().counts.blocking_calls;
    forbid_in_callback(call);
    for (const command_ptr& source : awaited) {
        if (source->origin().queue) {
            source->origin().queue->flush();
        }
    }
    bool succeeded = true;
    for (const command_ptr& source : awaited) {
        succeeded = source->wait() && succeeded;
    }
    return succeeded ? CL_SUCCESS : CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
}

// A driver need not start an unflushed command, so none appears to have started.
cl_int poll(event_record& event) {
    const command_ptr kept = event.source; // The record may go while the mutex is released.
    command& source = *kept;
    if (source.flushed() || source.waited_for()) {
        source.note_poll();
        source.note_seen();
        return source.status();
    }
    if (++event.unflushed_polls == endless_polls) {
        report(breach_kind::unflushed_poll, "clGetEventInfo keeps polling a ", source.origin().call,
               " whose queue was not flushed");
        source.origin().queue->flush(); // Let the test reach its verdict.
    }
    return CL_QUEUED;
}

cl_int get_event_info(cl_event event, cl_event_info name, std::size_t size, void* value,
                      std::size_t* size_out) {
    auto* const entry = events().find("clGetEventInfo", event);
    if (entry == nullptr) {
        return CL_INVALID_EVENT;
    }
    const command_origin& origin = entry->object.source->origin();
    const query asked{size, value, size_out};
    switch (name) {
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
        return asked.answer(poll(entry->object));
    case CL_EVENT_COMMAND_QUEUE:
        return asked.answer<void*>(origin.queue ? origin.queue->handle : nullptr);
    case CL_EVENT_CONTEXT:
        return asked.answer<void*>(origin.context);
    case CL_EVENT_COMMAND_TYPE:
        return asked.answer(origin.type);
    case CL_EVENT_REFERENCE_COUNT:
        return asked.answer(entry->references);
    default:
        return CL_INVALID_VALUE;
    }
}

cl_int get_profiling_info(cl_event /*event*/, cl_profiling_info /*name*/, std::size_t /*size*/,
                          void* /*value*/, std::size_t* /*size_out*/) {
    return CL_PROFILING_INFO_NOT_AVAILABLE;
}

// Callbacks for the earlier stages come as late as they may: when the command has ended.
cl_int set_event_callback(cl_event event, cl_int stage,
                          void(CL_CALLBACK* notify)(cl_event, cl_int, void*), void* data) {
    const command_ptr source = find_event("clSetEventCallback", event);
    if (!source) {
        return CL_INVALID_EVENT;
    }
    if (notify == nullptr || stage < CL_COMPLETE || stage > CL_SUBMITTED) {
        return CL_INVALID_VALUE;
    }
    events().pin(event); // The callback may use the handle after the application's last release.
    source->when_ended([=](cl_int status) {
        run_callback([&] { notify(event, status < 0 ? status : stage, data); });
        events().unpin(event);
    });
    return CL_SUCCESS;
}

} // namespace

cl_event publish_event(command_ptr source) {
    // Handles are numbers that never recur, so that every use of a released one is caught.
    static std::uintptr_t last_handle = 0;
    last_handle += alignof(std::max_align_t);
    auto* const event = std::bit_cast<cl_event>(last_handle);
    events().add(event, {std::move(source)});
    return event;
}

command_ptr find_event(const char* call, cl_event event) {
    const auto* const entry = events().find(call, event);
    return entry != nullptr ? entry->object.source : nullptr;
}

void hook_events(cl_icd_dispatch& table) {
    STRICT_HOOK(clCreateUserEvent, create_user_event, fallible);
    STRICT_HOOK(clSetUserEventStatus, set_user_event_status, host_only);
    STRICT_HOOK(clRetainEvent, retain_event, infallible);
    STRICT_HOOK(clReleaseEvent, release_event, infallible);
    STRICT_HOOK(clWaitForEvents, wait_for_events, fallible);
    STRICT_HOOK(clGetEventInfo, get_event_info, fallible);
    STRICT_HOOK(clGetEventProfilingInfo, get_profiling_info, fallible);
    STRICT_HOOK(clSetEventCallback, set_event_callback, fallible);
}

} // namespace strict
