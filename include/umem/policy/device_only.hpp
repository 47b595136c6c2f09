#pragma once

#include <umem/policy/first_kind.hpp>

namespace umem {

/// Memory that the host never touches, except through `queue::copy` and `queue::fill`. Nothing is
/// mapped, and a freed block can be reused on its queue while work is pending.
template <backend Backend>
struct DeviceOnly {
    using backend_type = Backend;
    static constexpr const char* name = "DeviceOnly";

    static result<memory_plan> plan(const capabilities& offered, const heap_options& options) {
        return plan_first_kind(name, {memory_kind::device}, offered, options);
    }
};

} // namespace umem
