// Commands that the real driver runs: kernels, and those on cl_mem buffers.
#pragma once

#include "queues.hpp"

namespace strict {

/// Enqueues on the driver a command that waits for `gate`, and gives its event in `done`.
using driver_call = std::function<cl_int(const cl_event* gate, cl_event* done)>;
/// Surrounds the driver's run of the command, which `run` starts and waits for.
using run_wrapper = std::function<cl_int(const std::function<cl_int()>& run)>;

/// Makes `call` at once, so that the driver checks and captures the arguments, but holds the
/// command behind a gate until the layer's own ordering lets it run.
cl_int enqueue_on_driver(const request& asked, operation work, const driver_call& call,
                         const run_wrapper& around = {});

} // namespace strict
