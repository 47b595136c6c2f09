// Lists the HIP devices and picks the one to run on.
#pragma once

#include "../wanted_device.hpp"
#include "handles.hpp"

#include <string>
#include <vector>

namespace support::hip {

inline hipDeviceProp_t properties_of(int ordinal) {
    hipDeviceProp_t properties{};
    check(hipGetDeviceProperties(&properties, ordinal), "hipGetDeviceProperties");
    return properties;
}

/// Zero if there is no device or no driver.
inline int count_devices() {
    int count = 0;
    return hipGetDeviceCount(&count) == hipSuccess ? count : 0;
}

/// The ordinal of the device that UMEM_DEVICE picks. Throws if there is none.
inline int choose_device(std::string_view wanted = wanted_device()) {
    std::vector<std::string> names(static_cast<std::size_t>(count_devices()));
    for (int ordinal = 0; std::string & name : names) {
        name = properties_of(ordinal++).name;
    }
    return static_cast<int>(choose_by_name("HIP", names, wanted));
}

} // namespace support::hip
