#pragma once

#include "runtime.hpp"

namespace suite::programs {

/// Makes each public call, and ends the process if one gives a wrong result.
void use_whole_interface(const device_arguments& chosen, queue_handle native);

/// Calls `value()` on an error.
void take_missing_value();

} // namespace suite::programs
