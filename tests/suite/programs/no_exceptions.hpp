#pragma once

#include "../platform/backend.hpp"

// Both end the process if they fail.
namespace suite::programs {

void round_trip(const device_arguments& chosen, queue_handle native);

/// Exits with 0 if `value()` on an error aborts.
void check_value_aborts();

} // namespace suite::programs
