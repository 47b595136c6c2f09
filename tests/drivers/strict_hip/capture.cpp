#include "capture.hpp"

#include "graphs.hpp"
#include "streams.hpp"

#include <utility>

namespace strict_hip {
namespace {

std::set<std::shared_ptr<capture>>& open_captures() {
    return strict::immortal<std::set<std::shared_ptr<capture>>>();
}

/// The captures that forbid unsafe calls to this thread, if it is in `mode`.
std::vector<capture*> captures_that_bind(hipStreamCaptureMode mode) {
    std::vector<capture*> binding;
    for (const auto& open : open_captures()) {
        const bool own = open->thread == std::this_thread::get_id();
        const bool relaxed =
            mode == hipStreamCaptureModeRelaxed || open->mode == hipStreamCaptureModeRelaxed;
        const bool global =
            mode == hipStreamCaptureModeGlobal && open->mode == hipStreamCaptureModeGlobal;
        if (!relaxed && (own || global)) {
            binding.push_back(open.get());
        }
    }
    return binding;
}

bool is_mode(hipStreamCaptureMode mode) {
    return mode == hipStreamCaptureModeGlobal || mode == hipStreamCaptureModeThreadLocal ||
           mode == hipStreamCaptureModeRelaxed;
}

bool all_joined(const graph& nodes, node_set reached) {
    for (std::size_t index = nodes.size(); index-- > 0;) {
        if (!reached.contains(index)) {
            return false;
        }
        reached.insert(nodes[index].after.begin(), nodes[index].after.end());
    }
    return true;
}

hipError_t begin(stream& origin, hipStreamCaptureMode mode) {
    if (origin.is_null) {
        return hipErrorStreamCaptureUnsupported;
    }
    if (!is_mode(mode)) {
        return hipErrorInvalidValue;
    }
    if (origin.capturing.open() != nullptr) {
        return hipErrorIllegalState;
    }
    origin.capturing = {std::make_shared<capture>(capture{mode, &origin}), {}};
    open_captures().insert(origin.capturing.owner);
    return hipSuccess;
}

hipError_t finish(const stream& origin, hipGraph_t& made) {
    capture* const open = origin.capturing.open();
    if (open == nullptr) {
        return hipErrorIllegalState;
    }
    if (open->origin != &origin) {
        return hipErrorStreamCaptureUnmatched;
    }
    if (open->mode != hipStreamCaptureModeRelaxed && open->thread != std::this_thread::get_id()) {
        return hipErrorStreamCaptureWrongThread;
    }
    end_capture(*open);
    made = nullptr;
    if (open->invalidated) {
        return hipErrorStreamCaptureInvalidated;
    }
    if (!all_joined(open->nodes, origin.capturing.frontier)) {
        return hipErrorStreamCaptureUnjoined;
    }
    made = add_graph(std::move(open->nodes));
    return hipSuccess;
}

hipStreamCaptureStatus status_of(const capture* open) {
    if (open == nullptr) {
        return hipStreamCaptureStatusNone;
    }
    return open->invalidated ? hipStreamCaptureStatusInvalidated : hipStreamCaptureStatusActive;
}

} // namespace

hipError_t invalidate(capture& ruined, hipError_t code) {
    ruined.invalidated = true;
    return refuse(code, breach_kind::capture_invalidated, "invalidates a stream capture");
}

void end_capture(capture& finished) {
    finished.ended = true;
    std::erase_if(open_captures(), [](const auto& one) { return one->ended; });
}

bool unsafe_call_refused() {
    const auto binding = captures_that_bind(this_thread().capture_mode);
    for (capture* open : binding) {
        open->invalidated = open->invalidated || version() >= rocm::v6_4;
        strict::report(breach_kind::capture_invalidated, this_thread().call,
                       " is unsafe during a stream capture, and the mode is not relaxed");
    }
    return !binding.empty();
}

bool managed_call_refused() {
    return version() >= rocm::v7_0 &&
           (unsafe_call_refused() || !captures_that_bind(hipStreamCaptureModeGlobal).empty());
}

bool ruins_every_capture() {
    for (const auto& open : open_captures()) {
        static_cast<void>(invalidate(*open, hipErrorStreamCaptureUnsupported));
    }
    return !open_captures().empty();
}

bool host_wait_refused(const stream& target) {
    if (version() == rocm::v5_7) { // It ignores the thread's mode, but harms no capture.
        return target.capturing.open() != nullptr ||
               !captures_that_bind(hipStreamCaptureModeGlobal).empty();
    }
    return version() >= rocm::v6_4 && unsafe_call_refused();
}

} // namespace strict_hip

using namespace strict_hip;

hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode* mode) {
    return enter(__func__, call_kind::host_only, [&] {
        if (mode == nullptr || !is_mode(*mode)) {
            return hipErrorInvalidValue;
        }
        std::swap(*mode, this_thread().capture_mode);
        return hipSuccess;
    });
}

hipError_t hipStreamBeginCapture(hipStream_t handle, hipStreamCaptureMode mode) {
    return enter_stream(__func__, handle, [&](stream& origin) { return begin(origin, mode); });
}

hipError_t hipStreamEndCapture(hipStream_t handle, hipGraph_t* made) {
    return enter_stream(__func__, handle, [&](stream& origin) {
        return made == nullptr ? hipErrorInvalidValue : finish(origin, *made);
    });
}

hipError_t hipStreamIsCapturing(hipStream_t handle, hipStreamCaptureStatus* status) {
    return enter_stream(__func__, handle, [&](stream& target) {
        if (capture_tied_to(target) != nullptr) {
            return hipErrorStreamCaptureImplicit;
        }
        return answer(status, status_of(target.capturing.open()));
    });
}
