#pragma once

#include "options.hpp"
#include "report.hpp"

namespace info {

/// Examines the devices that `chosen` picks. A driver's failure goes into the report. Throws a
/// `usage_error` if the backend or the device that was asked for is not there.
report survey(const options& chosen);

} // namespace info
