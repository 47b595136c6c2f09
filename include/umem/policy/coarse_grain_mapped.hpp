#pragma once

#include <umem/policy/first_kind.hpp>

namespace umem {

/// One address on the host and the device. The host has it while the device is idle; a submit
/// takes it and a wait gives it back.
template <backend Backend>
struct CoarseGrainMapped {
    using backend_type = Backend;
    static constexpr const char* name = "CoarseGrainMapped";

    static result<memory_plan> plan(const capabilities& offered, const heap_options& options) {
        return plan_first_kind(name, {memory_kind::coarse_grain}, offered, options);
    }
};

} // namespace umem
