#include "driver_command.hpp"

#include "state.hpp"

namespace strict {
namespace {

struct gated_command {
    cl_event gate = nullptr;
    cl_event done = nullptr;

    /// Runs the command, or drops it if `status` is negative. Returns how it ended.
    [[nodiscard]] cl_int open(cl_int status) const {
        return unlocked([&] {
            driver().clSetUserEventStatus(gate, status);
            const cl_int outcome = driver().clWaitForEvents(1, &done);
            driver().clReleaseEvent(done);
            driver().clReleaseEvent(gate);
            return outcome;
        });
    }
};

} // namespace

cl_int enqueue_on_driver(const request& asked, operation work, const driver_call& call,
                         const run_wrapper& around) {
    return enqueue(asked, std::move(work), [&](cl_context context, operation& accepted) {
        cl_int status = CL_SUCCESS;
        gated_command held{.gate = driver().clCreateUserEvent(context, &status)};
        if (status != CL_SUCCESS) {
            return status;
        }
        status = call(&held.gate, &held.done);
        if (status != CL_SUCCESS) {
            driver().clSetUserEventStatus(held.gate, CL_COMPLETE);
            driver().clReleaseEvent(held.gate);
            return status;
        }
        const auto run = [held] { return held.open(CL_COMPLETE); };
        accepted.run = [run, around] { return around ? around(run) : run(); };
        accepted.cancel = [held] { static_cast<void>(held.open(CL_INVALID_OPERATION)); };
        return status;
    });
}

} // namespace strict
