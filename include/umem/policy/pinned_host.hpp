#pragma once

#include <umem/policy/first_kind.hpp>

namespace umem {

/// Host memory that the device reaches where it is, so nothing is ever mapped or moved. With
/// `.copies_only`, kernels cannot use it, but every device has it.
template <backend Backend>
struct PinnedHost {
    using backend_type = Backend;
    static constexpr const char* name = "PinnedHost";

    static result<memory_plan> plan(const capabilities& offered, const heap_options& options) {
        if (options.copies_only) {
            return plan_first_kind(name, {memory_kind::staging}, offered, options);
        }
        return plan_host_kind(name, {memory_kind::usm_host, memory_kind::fine_grain}, offered,
                              options);
    }
};

} // namespace umem
