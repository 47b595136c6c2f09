#pragma once

#include "opencl_handles.hpp"

#include <atomic>

namespace support {

/// Work that stays pending until it is released. Opens on destruction, so that a failed test
/// does not hang: declare it after anything whose destructor waits.
class gate {
public:
    explicit gate(cl_context context) {
        cl_int status = CL_SUCCESS;
        event_.reset(clCreateUserEvent(context, &status));
        check(status, "clCreateUserEvent");
    }
    gate(const gate&) = delete;
    gate& operator=(const gate&) = delete;
    ~gate() { open(); }

    /// Holds everything enqueued on `queue` from now on.
    [[nodiscard]] cl_int hold(cl_command_queue queue) const {
        cl_event event = event_.get();
        return clEnqueueBarrierWithWaitList(queue, 1, &event, nullptr);
    }

    /// Only the first call of open() or fail() counts. Any thread may make it.
    void open() { settle(CL_COMPLETE); }
    void fail(cl_int status = CL_OUT_OF_RESOURCES) { settle(status); }

    [[nodiscard]] cl_event event() const { return event_.get(); }

private:
    void settle(cl_int status) {
        if (!settled_.exchange(true)) {
            clSetUserEventStatus(event_.get(), status);
        }
    }

    owned_event event_;
    std::atomic<bool> settled_{false};
};

} // namespace support
