#include "entry.hpp"

#include <hip/hip_version.h>

#include <cstdlib>

namespace strict_hip {
namespace {

constexpr hipError_t lost_device = hipErrorLaunchFailure;

[[gnu::constructor]] void start_simulator() {
    const std::lock_guard lock{strict::state().mutex};
    simulator::activate("mi300a");
}

rocm default_version() {
    int major = HIP_VERSION_MAJOR;
    int minor = HIP_VERSION_MINOR;
    if (const char* wanted = secure_getenv("UMEM_STRICT_ROCM"); wanted && *wanted != '\0') {
        char dot = 0;
        std::istringstream{wanted} >> major >> dot >> minor;
    }
    if (major >= 6) {
        return major == 6 ? rocm::v6_4 : rocm::v7_0;
    }
    return minor >= 7 ? rocm::v5_7 : rocm::v5_2;
}

hipError_t admit(const char* call, call_kind kind) {
    strict::count_call(call);
    if (this_thread().in_callback) {
        return refuse(hipErrorNotSupported, breach_kind::call_in_callback,
                      "is called inside a stream callback");
    }
    if (kind == call_kind::infallible) {
        return hipSuccess;
    }
    if (simulator::device_count() == 0) {
        return hipErrorNoDevice;
    }
    const strict::device_settings& chosen = strict::state().settings;
    if (kind == call_kind::fallible && chosen.lost) {
        return lost_device;
    }
    if (kind == call_kind::host_only && chosen.failure.function.empty()) {
        return hipSuccess;
    }
    const auto code = strict::take_failure(call, hipErrorOutOfMemory, lost_device);
    return code ? static_cast<hipError_t>(*code) : hipSuccess;
}

/// The two functions that read the last error must not note their own result.
hipError_t read_last_error(const char* call) {
    const std::lock_guard lock{strict::state().mutex};
    this_thread().call = call;
    const hipError_t refusal = admit(call, call_kind::infallible);
    if (refusal != hipSuccess) {
        return refusal;
    }
    return simulator::device_count() == 0 ? hipErrorNoDevice : this_thread().last_error;
}

} // namespace

thread_state& this_thread() {
    thread_local thread_state state;
    return state;
}

rocm version() {
    static const rocm at_start = default_version();
    return settings().version.value_or(at_start);
}

hipError_t enter(const char* call, call_kind kind, const std::function<hipError_t()>& work) {
    const std::lock_guard lock{strict::state().mutex};
    this_thread().call = call;
    const hipError_t refusal = admit(call, kind);
    const hipError_t result = refusal == hipSuccess ? work() : refusal;
    if (version() < rocm::v7_0 || (result != hipSuccess && result != hipErrorNotReady)) {
        this_thread().last_error = result;
    }
    return result;
}

hipError_t to_error(simulator::status status) {
    if (status == simulator::status::pending) {
        return hipErrorNotReady;
    }
    if (status == simulator::status::failed) {
        strict::note_loss(); // As on a GPU, every later call fails too.
        return lost_device;
    }
    return hipSuccess;
}

hipError_t wait_for(const std::vector<simulator::command_ptr>& ends, simulator::scope seen) {
    ++strict::state().counts.blocking_calls;
    hipError_t result = hipSuccess;
    for (const simulator::command_ptr& end : ends) {
        if (const hipError_t error = to_error(simulator::wait(end, seen)); error != hipSuccess) {
            result = error;
        }
    }
    return result;
}

} // namespace strict_hip

hipError_t hipPeekAtLastError() {
    return strict_hip::read_last_error(__func__);
}

hipError_t hipGetLastError() {
    const hipError_t error = strict_hip::read_last_error(__func__);
    strict_hip::this_thread().last_error = hipSuccess;
    return error;
}
