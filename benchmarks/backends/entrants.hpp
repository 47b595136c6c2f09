#pragma once

#include <common/sampling.hpp>

#include <string>
#include <vector>

namespace bench::backends {

/// One backend's contenders, each named for its work.
struct entrant {
    std::string device;
    std::vector<contender> contenders;
};

// Each throws if its driver has no device.
entrant enter_opencl();
entrant enter_hip();
entrant enter_level_zero();

} // namespace bench::backends
