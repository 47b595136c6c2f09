#pragma once

#include <umem/detail/errors.hpp>
#include <umem/policy/concept.hpp>

namespace umem {

/// One address on the host and the device. The host has it while the device is idle; a submit
/// takes it and a wait gives it back.
template <backend Backend>
struct CoarseGrainMapped {
    using backend_type = Backend;

    static result<memory_plan> plan(const capabilities& offered) {
        if (!offered.coarse_grain) {
            return detail::fail(errc::unsupported, "CoarseGrainMapped needs coarse-grained shared ",
                                "virtual memory (SVM), which ", offered.name, " lacks");
        }
        return memory_plan{.kind = memory_kind::coarse_grain, .changes_hands = true};
    }
};

} // namespace umem
