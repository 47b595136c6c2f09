// Command queues. The layer orders every command itself; behind each handle is an out-of-order
// driver queue, which only runs the commands that the layer cannot.
#pragma once

#include "command.hpp"
#include "control.hpp"

namespace strict {

/// The arguments that all clEnqueue* calls share.
struct request {
    const char* call;
    cl_command_type type;
    cl_command_queue queue;
    cl_uint wait_count = 0;
    const cl_event* wait_list = nullptr;
    cl_event* event_out = nullptr;
    bool blocking = false;
    std::size_t counters::* tally = nullptr; ///< Counts the command, if it is accepted.
};

/// Completes an operation once the rest of its request is known to be valid, or returns an error.
using preparation = std::function<cl_int(cl_context, operation&)>;

cl_int enqueue(const request& asked, operation work, const preparation& prepare = {});

} // namespace strict
