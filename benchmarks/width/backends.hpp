#pragma once

#include <string>

namespace bench::width {

// Each registers a backend's benchmarks and returns its device's name, or throws if it has none.
std::string enter_opencl();
std::string enter_hip();
std::string enter_level_zero();

} // namespace bench::width
