// What control.hpp and the runtime share.
#pragma once

#include "../simulator/device.hpp"
#include "control.hpp"

#include <set>

namespace strict_hip {

struct hip_settings {
    std::uint64_t made_at_reset = 0;
    std::optional<rocm> version{};
    std::set<int> devices_with_null_stream{};
};

hip_settings& settings();

} // namespace strict_hip
