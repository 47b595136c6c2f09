#pragma once

#include "helpers.hpp"

namespace suite::hip_cases {

/// One stream capture and the graph that it gives. It does not tell umem.
class graph {
public:
    explicit graph(hipStream_t stream, hipStreamCaptureMode mode = hipStreamCaptureModeGlobal)
        : stream_(stream) {
        must_succeed(hipStreamBeginCapture(stream, mode));
    }
    graph(const graph&) = delete;
    graph& operator=(const graph&) = delete;

    ~graph() {
        if (capturing_) {
            std::ignore = end_capture();
        }
    }

    /// Fails if anything has invalidated the capture.
    [[nodiscard]] status end_capture() {
        capturing_ = false;
        hipGraph_t captured = nullptr;
        status outcome = hipStreamEndCapture(stream_, &captured);
        if (outcome == success) {
            const support::hip::owned<hipGraph_t> cleanup(captured);
            hipGraphExec_t made = nullptr;
            outcome = hipGraphInstantiate(&made, captured, nullptr, nullptr, 0);
            executable_.reset(made);
        }
        return outcome;
    }

    [[nodiscard]] status launch(const queue& on) const {
        return hipGraphLaunch(executable_.get(), on.native());
    }

private:
    hipStream_t stream_;
    bool capturing_ = true;
    support::hip::owned<hipGraphExec_t> executable_;
};

} // namespace suite::hip_cases
