#include "streams.hpp"

#include <hip/hip_version.h>

namespace strict_hip {
namespace {

hipError_t create_user_stream(hipStream_t* made, unsigned flags) {
    if (made == nullptr || (flags != hipStreamDefault && flags != hipStreamNonBlocking)) {
        return hipErrorInvalidValue;
    }
    ++strict::state().counts.live_queues;
    return answer(made, create_stream(flags));
}

hipError_t check_host_wait(const stream& target) {
    if (const hipError_t error = require_no_capture(target); error != hipSuccess) {
        return error;
    }
    return !target.is_null && host_wait_refused(target) ? hipErrorStreamCaptureUnsupported
                                                        : hipSuccess;
}

/// nullptr covers the blocking streams too. hipStreamLegacy counts as one ordinary stream.
std::vector<simulator::command_ptr> ends_of(hipStream_t handle, stream& target) {
    std::vector<simulator::command_ptr> ends;
    if (handle == nullptr) {
        ends = implicit_waits(target);
    } else {
        note_use(target);
    }
    ends.push_back(target.queue.end_of_work());
    return ends;
}

hipError_t refuse_legacy() {
    return refuse(hipErrorInvalidHandle, breach_kind::invalid_call,
                  "takes hipStreamLegacy for an address, and crashes");
}

/// Each is raised when its callback returns.
std::set<simulator::command_ptr>& running_callbacks() {
    return strict::immortal<std::set<simulator::command_ptr>>();
}

hipError_t add_callback(stream& target, std::function<void(hipError_t)> callback) {
    if (const hipError_t error = require_no_capture(target); error != hipSuccess) {
        return error;
    }
    const simulator::command_ptr returned = simulator::make_signal();
    simulator::call_after(submit(target, simulator::marker{}),
                          [returned, callback = std::move(callback)](simulator::status status) {
                              running_callbacks().insert(returned);
                              this_thread().in_callback = true;
                              const hipError_t outcome = to_error(status);
                              strict::unlocked([&] { callback(outcome); });
                              this_thread().in_callback = false;
                              running_callbacks().erase(returned);
                              simulator::raise(returned);
                          });
    submit(target, simulator::marker{}, {returned});
    return hipSuccess;
}

} // namespace

void await_running_callbacks() {
    while (!running_callbacks().empty()) {
        const simulator::command_ptr returned = *running_callbacks().begin();
        simulator::stall(returned);
    }
}

} // namespace strict_hip

using namespace strict_hip;

hipError_t hipStreamCreate(hipStream_t* made) {
    return enter(__func__, [&] { return create_user_stream(made, hipStreamDefault); });
}

hipError_t hipStreamCreateWithFlags(hipStream_t* made, unsigned flags) {
    return enter(__func__, [&] { return create_user_stream(made, flags); });
}

hipError_t hipStreamCreateWithPriority(hipStream_t* made, unsigned flags, int /*priority*/) {
    return enter(__func__, [&] { return create_user_stream(made, flags); });
}

hipError_t hipStreamDestroy(hipStream_t handle) {
    return enter(__func__, call_kind::infallible, [&] {
        if (handle == nullptr || is_legacy(handle) || handle == hipStreamPerThread) {
            return hipErrorInvalidHandle;
        }
        const hipError_t result = destroy_stream(handle);
        strict::state().counts.live_queues -= result == hipSuccess ? 1 : 0;
        return result;
    });
}

hipError_t hipStreamGetFlags(hipStream_t handle, unsigned* flags) {
    return enter_stream(__func__, handle, [&](const stream& target) {
        if (is_legacy(handle)) {
            return refuse_legacy();
        }
        return target.is_null ? hipErrorInvalidValue : answer(flags, target.flags);
    });
}

int hipGetStreamDeviceId(hipStream_t handle) {
    int device = -1;
    static_cast<void>(enter_stream(
        __func__, handle, [&](const stream& target) { return answer(&device, target.device); }));
    return device;
}

#if HIP_VERSION >= 50'700'000
hipError_t hipStreamGetDevice(hipStream_t handle, hipDevice_t* device) {
    return enter_stream(__func__, handle, [&](const stream& target) {
        return is_legacy(handle) ? refuse_legacy() : answer(device, target.device);
    });
}
#endif

hipError_t hipStreamSynchronize(hipStream_t handle) {
    return enter_stream(__func__, handle, [&](stream& target) {
        const hipError_t error = check_host_wait(target);
        return error != hipSuccess ? error : wait_for(ends_of(handle, target));
    });
}

hipError_t hipStreamQuery(hipStream_t handle) {
    return enter_stream(__func__, handle, [&](stream& target) {
        hipError_t result = check_host_wait(target);
        note_use(target);
        for (const simulator::command_ptr& end : ends_of(handle, target)) {
            if (result == hipSuccess) {
                result = to_error(simulator::query(end, simulator::scope::host));
            }
        }
        return result;
    });
}

hipError_t hipStreamAddCallback(hipStream_t handle, hipStreamCallback_t callback, void* data,
                                unsigned flags) {
    return enter_stream(__func__, handle, [&](stream& target) {
        if (callback == nullptr || flags != 0) {
            return hipErrorInvalidValue;
        }
        return add_callback(target, [=](hipError_t status) { callback(handle, status, data); });
    });
}
