#pragma once

#include <umem/detail/errors.hpp>
#include <umem/heap_options.hpp>

#include <span>
#include <string>

namespace umem {

/// Whether host ranges are used in place, and why.
struct zero_copy_decision {
    bool on = false;
    std::string reason;
};

/// LLVM's rule for OpenMP, over a group in which every device must agree. Fails if the group is
/// empty, or if zero-copy is required and a device cannot do it.
inline result<zero_copy_decision> decide_zero_copy(std::span<const capabilities> group,
                                                   zero_copy_mode mode) {
    if (group.empty()) {
        return detail::fail(errc::invalid_argument, "the group has no device");
    }
    if (mode == zero_copy_mode::forbid) {
        return zero_copy_decision{false, "zero-copy is off: it is forbidden"};
    }
    for (const capabilities& member : group) {
        if (member[memory_kind::system].available) {
            continue;
        }
        const std::string cause = member.name + " cannot reach ordinary host memory";
        if (mode == zero_copy_mode::require) {
            return detail::fail(errc::unsupported, "zero-copy is required, but ", cause);
        }
        return zero_copy_decision{false, "zero-copy is off: " + cause};
    }
    if (mode != zero_copy_mode::automatic) {
        return zero_copy_decision{
            true, detail::join("zero-copy is on: it is ",
                               mode == zero_copy_mode::force ? "forced" : "required",
                               ", and every device can reach ordinary host memory")};
    }
    for (const capabilities& member : group) {
        if (!member.integrated) {
            return zero_copy_decision{false, "zero-copy is off: " + member.name +
                                                 " is not integrated, and it was not forced"};
        }
    }
    return zero_copy_decision{
        true, "zero-copy is on: every device is integrated and can reach ordinary host memory"};
}

} // namespace umem
