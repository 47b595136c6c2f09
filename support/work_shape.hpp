#pragma once

#include <cstddef>

namespace support {

/// The work items of a launch on HIP or Level Zero. A plain count means groups of one.
struct work_shape {
    work_shape(std::size_t count, unsigned each = 1)
        : groups(static_cast<unsigned>(count / each)), group_size(each) {}

    unsigned groups;
    unsigned group_size;
};

} // namespace support
