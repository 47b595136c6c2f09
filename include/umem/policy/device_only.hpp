#pragma once

#include <umem/detail/errors.hpp>
#include <umem/policy/concept.hpp>

namespace umem {

/// Memory that the host never touches, except through `queue::copy` and `queue::fill`. Nothing is
/// mapped, and a freed block can be reused on its queue while work is pending.
template <backend Backend>
struct DeviceOnly {
    using backend_type = Backend;

    static result<memory_plan> plan(const capabilities& offered) {
        if (!offered.device_memory) {
            return detail::fail(errc::unsupported, "DeviceOnly needs device memory that has an ",
                                "address, such as SVM, which ", offered.name, " lacks");
        }
        return memory_plan{.kind = memory_kind::device, .changes_hands = false};
    }
};

} // namespace umem
