// Stream captures, and the calls that they forbid.
#pragma once

#include "entry.hpp"

#include <thread>

namespace strict_hip {

using node_set = std::set<std::size_t>;

struct graph_node {
    simulator::work what;
    node_set after;
};

/// Each node comes after those that it depends on.
using graph = std::vector<graph_node>;

struct stream;

struct capture {
    hipStreamCaptureMode mode = hipStreamCaptureModeGlobal;
    const stream* origin = nullptr;
    std::thread::id thread = std::this_thread::get_id();
    graph nodes{};
    bool invalidated = false;
    bool ended = false;
};

/// Where a stream or an event stands in a capture.
struct capture_point {
    std::shared_ptr<capture> owner;
    node_set frontier;

    /// Null once the capture has ended.
    [[nodiscard]] capture* open() const { return owner && !owner->ended ? owner.get() : nullptr; }
};

/// Reports the running call, and returns `code`.
hipError_t invalidate(capture& ruined, hipError_t code);
void end_capture(capture& finished);

/// Whether the thread's mode forbids calls such as hipMalloc now. If so, that is a breach, and from
/// ROCm 6 on it invalidates the captures that forbid it.
bool unsafe_call_refused();
/// The same for hipMallocManaged and hipMemAdvise, from ROCm 7 on. The relaxed mode only saves the
/// capture: the call still fails.
bool managed_call_refused();
/// For calls that no mode allows: invalidates all captures, and returns whether there were any.
bool ruins_every_capture();
/// Whether a capture forbids the host to wait for, or query, a stream that is not the null stream.
bool host_wait_refused(const stream& target);

} // namespace strict_hip
