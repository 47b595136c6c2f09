#pragma once

#include <cstddef>
#include <string>

namespace umem {

/// What a device offers. Fixed when the device is adopted.
struct capabilities {
    std::string name;
    std::size_t max_allocation_bytes = 0;
    std::size_t total_bytes = 0;
    bool coarse_grain = false;  ///< It has `memory_kind::coarse_grain`.
    bool device_memory = false; ///< It has `memory_kind::device`.
};

} // namespace umem
