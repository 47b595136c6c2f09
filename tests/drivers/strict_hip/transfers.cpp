// Copies and fills.
#include "streams.hpp"

namespace strict_hip {
namespace {

bool is_pageable(const void* pointer) {
    return !simulator::find_allocation(pointer);
}

bool is_on_device(const void* pointer) {
    const auto holder = simulator::find_allocation(pointer);
    return holder && holder->kind == simulator::memory_kind::device;
}

bool fits_direction(const simulator::copy& what, hipMemcpyKind direction) {
    const auto fits = [](const void* side, bool said_device) {
        return said_device ? !is_pageable(side) : !is_on_device(side);
    };
    const bool both = direction == hipMemcpyDeviceToDevice;
    return direction == hipMemcpyDefault ||
           (fits(what.source, both || direction == hipMemcpyDeviceToHost) &&
            fits(what.target, both || direction == hipMemcpyHostToDevice));
}

/// From ROCm 6 on, a copy blocks even between pinned or managed memory.
bool blocks_caller(const simulator::copy& what) {
    return is_pageable(what.source) || is_pageable(what.target) ||
           (version() >= rocm::v6_4 && !is_on_device(what.source) && !is_on_device(what.target));
}

hipError_t copy_on(stream& target, const simulator::copy& what, hipMemcpyKind direction) {
    if (what.width == 0 || what.rows == 0) {
        return hipSuccess;
    }
    if (!fits_direction(what, direction)) {
        return refuse(hipErrorInvalidMemcpyDirection, breach_kind::invalid_call,
                      "names a direction that does not fit its pointers");
    }
    const hipError_t error = enqueue(target, what);
    if (error != hipSuccess || target.capturing.open() != nullptr || !blocks_caller(what)) {
        return error;
    }
    const simulator::command_ptr end = target.queue.end_of_work();
    if (is_pageable(what.target)) {
        return wait_for({end});
    }
    // The runtime may stage a source instead, so returning proves nothing about the stream.
    ++strict::state().counts.blocking_calls;
    simulator::stall(end);
    return hipSuccess;
}

template <class Element>
hipError_t fill_on(stream& target, void* start, Element value, std::size_t count) {
    if (count == 0) {
        return hipSuccess;
    }
    if (!simulator::require_range(this_thread().call, nullptr, start, count * sizeof value)) {
        return hipErrorInvalidValue;
    }
    if (std::bit_cast<std::uintptr_t>(start) % sizeof value != 0) {
        return refuse(hipErrorInvalidValue, breach_kind::bad_fill_pattern,
                      "has a target that is not aligned to its value");
    }
    const auto pattern = std::as_bytes(std::span{&value, 1});
    return enqueue(target,
                   simulator::fill{start, count * sizeof value, {pattern.begin(), pattern.end()}});
}

template <class Element>
hipError_t enter_fill(const char* call, hipStream_t handle, void* start, Element value,
                      std::size_t count) {
    return enter_stream(call, handle,
                        [&](stream& target) { return fill_on(target, start, value, count); });
}

/// For the calls without a stream, which no capture allows.
hipError_t enter_on_null_stream(const char* call, const std::function<hipError_t(stream&)>& work) {
    return enter_stream(call, nullptr, [&](stream& target) {
        return ruins_every_capture() ? hipErrorStreamCaptureImplicit : work(target);
    });
}

} // namespace
} // namespace strict_hip

using namespace strict_hip;

hipError_t hipMemcpyAsync(void* to, const void* from, size_t size, hipMemcpyKind direction,
                          hipStream_t handle) {
    return enter_stream(__func__, handle, [&](stream& target) {
        return copy_on(target, {to, from, size}, direction);
    });
}

hipError_t hipMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                            size_t width, size_t rows, hipMemcpyKind direction,
                            hipStream_t handle) {
    return enter_stream(__func__, handle, [&](stream& target) {
        if (to_pitch < width || from_pitch < width) {
            return refuse(hipErrorInvalidPitchValue, breach_kind::bad_pitch,
                          "has a pitch below its width");
        }
        if (std::max(to_pitch, from_pitch) >= pitch_limit(target.device)) {
            return refuse(hipErrorInvalidValue, breach_kind::bad_pitch,
                          "has a pitch that is not below memPitch");
        }
        return copy_on(target, {to, from, width, rows, 1, {to_pitch}, {from_pitch}}, direction);
    });
}

hipError_t hipMemcpy(void* to, const void* from, size_t size, hipMemcpyKind direction) {
    return enter_on_null_stream(__func__, [&](stream& target) {
        const hipError_t error = copy_on(target, {to, from, size}, direction);
        if (error != hipSuccess || is_pageable(to) || (is_on_device(to) && is_on_device(from))) {
            return error;
        }
        return wait_for({target.queue.end_of_work()});
    });
}

// Returns early for device memory, as the real one may.
hipError_t hipMemset(void* start, int value, size_t size) {
    return enter_on_null_stream(__func__, [&](stream& target) {
        const hipError_t error = fill_on(target, start, static_cast<std::uint8_t>(value), size);
        return error != hipSuccess || is_on_device(start) ? error
                                                          : wait_for({target.queue.end_of_work()});
    });
}

hipError_t hipMemsetAsync(void* start, int value, size_t size, hipStream_t handle) {
    return enter_fill(__func__, handle, start, static_cast<std::uint8_t>(value), size);
}

hipError_t hipMemsetD8Async(void* start, unsigned char value, size_t count, hipStream_t handle) {
    return enter_fill(__func__, handle, start, value, count);
}

hipError_t hipMemsetD16Async(void* start, unsigned short value, size_t count, hipStream_t handle) {
    return enter_fill(__func__, handle, start, value, count);
}

hipError_t hipMemsetD32Async(void* start, int value, size_t count, hipStream_t handle) {
    return enter_fill(__func__, handle, start, value, count);
}
