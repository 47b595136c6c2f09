#pragma once

#include <span>

namespace suite::programs {

/// Prints the device that the tests will choose, then becomes `command` if that is not empty. With
/// no device it says why, and exits with the code that Meson takes for a skip.
void run_with_device(std::span<char*> command);

} // namespace suite::programs
