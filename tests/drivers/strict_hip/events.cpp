#include "streams.hpp"

namespace strict_hip {
namespace {

struct event {
    int device = 0;
    simulator::scope release = simulator::scope::device;
    simulator::command_ptr marker{}; ///< Null until it is recorded outside a capture.
    stream_ptr last_stream{};        ///< AMD's runtime keeps a raw pointer to this.
    capture_point captured{};
};

using event_table = simulator::handle_table<hipEvent_t, event, simulator::handle_values::recycled>;

event_table& events() {
    return strict::immortal<event_table>();
}

hipError_t with_event(hipEvent_t handle, const std::function<hipError_t(event&)>& work) {
    const auto found = events().find(this_thread().call, handle);
    return found ? work(*found) : hipErrorInvalidHandle;
}

hipError_t create_event(hipEvent_t* made, unsigned flags) {
    constexpr unsigned releases = hipEventReleaseToDevice | hipEventReleaseToSystem;
    constexpr unsigned known = releases | hipEventBlockingSync | hipEventDisableTiming;
    if (made == nullptr || (flags & ~known) != 0 || (flags & releases) == releases) {
        return hipErrorInvalidValue;
    }
    const bool to_system = (flags & hipEventReleaseToSystem) != 0;
    const auto release = to_system ? simulator::scope::host : simulator::scope::device;
    ++strict::state().counts.live_events;
    return answer(made,
                  events().add(std::make_shared<event>(event{this_thread().device, release})));
}

hipError_t record(event& marked, stream& target) {
    if (target.capturing.open() == nullptr) {
        if (marked.device != target.device) {
            return hipErrorInvalidHandle;
        }
        if (const hipError_t error = require_no_capture(target); error != hipSuccess) {
            return error;
        }
        ++strict::state().counts.markers;
        marked.marker = submit(target, simulator::marker{});
    }
    marked.captured = target.capturing;
    marked.last_stream = target.shared_from_this();
    return hipSuccess;
}

/// For the calls in which the runtime follows the event's pointer to its stream.
void check_stream_lives(const event& marked) {
    if (marked.last_stream && marked.last_stream->destroyed) {
        strict::report(breach_kind::released_handle, this_thread().call,
                       " reads the destroyed stream that its event was last recorded on");
    }
}

capture* capture_of_stream(const event& marked) {
    return marked.last_stream ? marked.last_stream->capturing.open() : nullptr;
}

/// From ROCm 6 on, even an event from before its stream's capture counts as captured.
capture* capture_that_hides(const event& marked) {
    return version() >= rocm::v6_4 ? capture_of_stream(marked) : marked.captured.open();
}

hipError_t query_event(const event& marked) {
    if (version() >= rocm::v6_4) {
        check_stream_lives(marked);
    }
    if (capture* open = capture_that_hides(marked)) {
        return invalidate(*open, hipErrorCapturedEvent);
    }
    if (version() >= rocm::v7_0 && this_thread().capture_mode == hipStreamCaptureModeGlobal &&
        unsafe_call_refused()) {
        return hipErrorStreamCaptureUnsupported;
    }
    return marked.marker ? to_error(simulator::query(marked.marker, marked.release)) : hipSuccess;
}

hipError_t synchronize_event(const event& marked) {
    if (version() >= rocm::v5_7) {
        check_stream_lives(marked);
    }
    if (capture* open = capture_that_hides(marked)) {
        return invalidate(*open, hipErrorCapturedEvent);
    }
    const stream_ptr& source = marked.last_stream;
    if (source && !source->is_null && host_wait_refused(*source)) {
        return hipErrorStreamCaptureUnsupported;
    }
    return marked.marker ? wait_for({marked.marker}, marked.release) : hipSuccess;
}

/// Forks the event's capture into the stream, or joins two of its branches.
hipError_t follow_captured(const event& marked, stream& target) {
    capture& open = *marked.captured.open();
    if (target.is_null) {
        return invalidate(open, hipErrorStreamCaptureImplicit);
    }
    if (target.capturing.open() == nullptr) {
        target.capturing = {marked.captured.owner, {}};
    } else if (target.capturing.open() != &open) {
        return invalidate(*target.capturing.open(), hipErrorStreamCaptureMerge);
    }
    const node_set& reached = marked.captured.frontier;
    target.capturing.frontier.insert(reached.begin(), reached.end());
    return hipSuccess;
}

hipError_t wait_on_stream(const event& marked, stream& target) {
    if (marked.captured.open() != nullptr) {
        return follow_captured(marked, target);
    }
    if (version() == rocm::v5_7) {
        check_stream_lives(marked);
    }
    if (version() >= rocm::v5_7 && capture_of_stream(marked) != nullptr) {
        return hipErrorStreamCaptureIsolation;
    }
    ++strict::state().counts.barriers;
    if (marked.marker) { // A capturing stream waits too, but its graph does not.
        submit(target, simulator::marker{}, {marked.marker});
    }
    return hipSuccess;
}

} // namespace
} // namespace strict_hip

using namespace strict_hip;

hipError_t hipEventCreate(hipEvent_t* made) {
    return enter(__func__, [&] { return create_event(made, hipEventDefault); });
}

hipError_t hipEventCreateWithFlags(hipEvent_t* made, unsigned flags) {
    return enter(__func__, [&] { return create_event(made, flags); });
}

hipError_t hipEventDestroy(hipEvent_t handle) {
    return enter(__func__, call_kind::infallible, [&] {
        if (!take(events(), handle)) {
            return hipErrorInvalidHandle;
        }
        --strict::state().counts.live_events;
        return hipSuccess;
    });
}

hipError_t hipEventRecord(hipEvent_t handle, hipStream_t on) {
    return enter_stream(__func__, on, [&](stream& target) {
        return with_event(handle, [&](event& marked) { return record(marked, target); });
    });
}

hipError_t hipEventQuery(hipEvent_t handle) {
    return enter(__func__, [&] { return with_event(handle, query_event); });
}

hipError_t hipEventSynchronize(hipEvent_t handle) {
    return enter(__func__, [&] { return with_event(handle, synchronize_event); });
}

hipError_t hipStreamWaitEvent(hipStream_t on, hipEvent_t handle, unsigned flags) {
    return enter_stream(__func__, on, [&](stream& target) {
        if (flags != 0) {
            return hipErrorInvalidValue;
        }
        return with_event(handle, [&](event& marked) { return wait_on_stream(marked, target); });
    });
}
