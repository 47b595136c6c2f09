// The way in for every call: lock, count, fail if told to, do the work, note the last error.
#pragma once

#include "../simulator/handle_table.hpp"
#include "../simulator/queue.hpp"
#include "settings.hpp"

#include <hip/hip_runtime_api.h>

#include <algorithm>
#include <functional>

namespace strict_hip {

using strict::breach_kind;

/// Trivially destructible, since calls may come from destructors as a thread or the process ends.
struct thread_state {
    const char* call = nullptr; ///< The function that is running.
    int device = 0;
    hipError_t last_error = hipSuccess;
    hipStreamCaptureMode capture_mode = hipStreamCaptureModeGlobal;
    bool in_callback = false;
};

thread_state& this_thread();

/// The rules in force.
rocm version();

enum class call_kind : std::uint8_t {
    infallible, ///< Destroys and frees.
    host_only,  ///< Works on a lost device, and fails only if fail_call names it.
    fallible,
};

hipError_t enter(const char* call, call_kind kind, const std::function<hipError_t()>& work);

inline hipError_t enter(const char* call, const std::function<hipError_t()>& work) {
    return enter(call, call_kind::fallible, work);
}

/// Reports a breach in the running call, and returns `code`.
inline hipError_t refuse(hipError_t code, breach_kind kind, const char* why) {
    strict::report(kind, this_thread().call, " ", why);
    return code;
}

/// Gives the caller a result.
template <class T, class Value>
hipError_t answer(T* out, const Value& value) {
    if (out == nullptr) {
        return hipErrorInvalidValue;
    }
    *out = value;
    return hipSuccess;
}

/// Removes a handle and returns its object. A breach, and null, unless it was live.
template <class Table, class Handle>
auto take(Table& table, Handle handle) {
    auto object = table.find(this_thread().call, handle);
    table.remove(handle);
    return object;
}

inline bool is_device(int device) {
    return device >= 0 && static_cast<std::size_t>(device) < simulator::device_count();
}

inline simulator::place place_of(int device) {
    return {.device = static_cast<std::size_t>(device)};
}

inline const simulator::device_profile& profile(int device) {
    return simulator::profile_of(place_of(device).device);
}

inline std::size_t pitch_limit(int device) {
    return std::min<std::size_t>(simulator::max_allocation(place_of(device).device), INT32_MAX);
}

hipError_t to_error(simulator::status status);

/// Waits for all of them, and so counts as one blocking call.
hipError_t wait_for(const std::vector<simulator::command_ptr>& ends,
                    simulator::scope seen = simulator::scope::host);

} // namespace strict_hip
