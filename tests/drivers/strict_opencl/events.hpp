// Events are the layer's own; the driver never sees one.
#pragma once

#include "command.hpp"

namespace strict {

/// Gives the application a handle with one reference.
cl_event publish_event(command_ptr source);
/// Returns null, and reports a breach in `call`, if the handle is dead.
command_ptr find_event(const char* call, cl_event event);

} // namespace strict
