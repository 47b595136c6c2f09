// What each backend's file gives to main.
#pragma once

#include "options.hpp"
#include "report.hpp"

#include <umem/detail/device_choice.hpp>

#include <functional>

namespace info {

/// A device that has been listed and not yet opened.
struct candidate {
    umem::detail::device_description description;
    std::function<void(const options&, device_report&)> examine;
};

// Each throws or is empty if there is no driver, and is defined only if its backend was built.
std::vector<candidate> list_opencl();
std::vector<candidate> list_level_zero();
std::vector<candidate> list_hip();

/// The work items in a group. Every launch of `add` has a whole number of groups.
inline constexpr unsigned group_size = 128;

} // namespace info
