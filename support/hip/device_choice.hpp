// Lists the HIP devices and picks the one to run on.
#pragma once

#include "../wanted_device.hpp"
#include "handles.hpp"

#include <umem/backend/hip/finder.hpp>

#include <string_view>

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
    return find_device<umem::hip>(wanted).id;
}

} // namespace support::hip
