// Reads which device the user asked for, on any driver.
#pragma once

#include <umem/detail/device_choice.hpp>

#include <cstdlib>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace support {

/// The value of UMEM_DEVICE, or an empty string.
inline std::string wanted_device() {
    const char* wanted = std::getenv("UMEM_DEVICE"); // NOLINT(concurrency-mt-unsafe): never set
    return wanted != nullptr ? wanted : "";
}

/// The device that `umem::open_default` would take. Throws, listing the devices, if there is none.
template <class Backend>
auto find_device(std::string_view wanted) {
    return umem::detail::choose_device<Backend>(wanted).value();
}

/// Every device, usable or not.
template <class Backend>
auto find_devices() {
    using finder = umem::detail::device_finder<Backend>;
    auto found = finder::list();
    const bool has_no_driver = !found && found.error().code() == umem::errc::no_device;
    return has_no_driver ? std::vector<typename finder::found>() : std::move(found).value();
}

} // namespace support
