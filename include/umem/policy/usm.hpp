#pragma once

#include <umem/policy/first_kind.hpp>

namespace umem {

/// Unified shared memory of the `.kind` asked for: shared, host or device. Where the device allows
/// no concurrent access, shared and host memory change hands as coarse memory does.
template <backend Backend>
struct USM {
    using backend_type = Backend;
    static constexpr const char* name = "USM";

    static result<memory_plan> plan(const capabilities& offered, const heap_options& options) {
        if (options.kind == usm_kind::device) {
            return plan_first_kind(name, {memory_kind::usm_device, memory_kind::device}, offered,
                                   options);
        }
        if (options.kind == usm_kind::host) {
            return plan_host_kind(name, {memory_kind::usm_host}, offered, options);
        }
        return plan_first_kind(name, {memory_kind::usm_shared}, offered, options);
    }
};

} // namespace umem
