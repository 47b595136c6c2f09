// Streams: what their handles stand for, and how work enters them.
#pragma once

#include "capture.hpp"

namespace strict_hip {

struct stream : std::enable_shared_from_this<stream> {
    stream(int owner, unsigned creation_flags)
        : device{owner}, flags{creation_flags},
          queue{place_of(owner), simulator::queue_order::in_order} {}

    /// Whether it and the null stream wait for each other.
    [[nodiscard]] bool is_blocking() const { return !is_null && flags == hipStreamDefault; }

    int device;
    unsigned flags;
    simulator::queue queue;
    capture_point capturing;
    bool is_null = false;
    bool destroyed = false;
};

using stream_ptr = std::shared_ptr<stream>;

/// hipStreamLegacy, which the headers of ROCm 5 lack.
inline bool is_legacy(hipStream_t handle) {
    return std::bit_cast<std::uintptr_t>(handle) == 1;
}

hipStream_t create_stream(unsigned flags);
/// Blocks until the stream is idle, as AMD's runtime does.
hipError_t destroy_stream(hipStream_t handle);

/// A breach, and null, unless the handle is live or special. Does not create the null stream.
stream_ptr find_stream(hipStream_t handle);
void note_use(const stream& target);

/// enter(), for a call on a stream.
hipError_t enter_stream(const char* call, hipStream_t handle,
                        const std::function<hipError_t(stream&)>& work);

/// The ends of the work on every stream of the device.
std::vector<simulator::command_ptr> ends_of_device(int device);
/// The ends of the work on the other streams that `target` implicitly waits for.
std::vector<simulator::command_ptr> implicit_waits(const stream& target);

/// For calls whose work AMD's runtime does on its one thread for callbacks.
void await_running_callbacks();

/// For the null stream, the capture that one of its blocking streams is in, if any.
capture* capture_tied_to(const stream& target);
/// For calls that cannot be captured: invalidates a capture that the stream is in or tied to.
hipError_t require_no_capture(const stream& target);

/// Runs the work, whatever is being captured. Null if it breaks a rule.
simulator::command_ptr submit(stream& target, simulator::work what,
                              std::vector<simulator::command_ptr> waits = {});
/// Runs the work, or captures it if the stream is capturing.
hipError_t enqueue(stream& target, simulator::work what);

} // namespace strict_hip
