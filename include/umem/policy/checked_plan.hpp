#pragma once

#include <umem/policy/first_kind.hpp>

namespace umem::detail {

/// A policy may be the user's. This refuses a plan that the driver could not serve, or under which
/// stores would be lost.
inline result<memory_plan> checked_plan(result<memory_plan> planned, const capabilities& offered,
                                        const heap_options& options) {
    UMEM_TRY(planned);
    const memory_plan& plan = planned.value();
    if (const auto index = static_cast<std::size_t>(plan.kind); index >= memory_kind_count) {
        return fail(errc::invalid_argument, "the policy's kind, ", index, ", is not a memory_kind");
    }
    if (options.atomics && !plan.atomics) {
        return fail(errc::unsupported, "the policy's plan has no atomics");
    }
    const result<memory_plan> usual =
        plan_first_kind("the policy", {plan.kind}, offered, {.atomics = plan.atomics});
    UMEM_TRY(usual);
    const auto refuse = [&](const char* what) {
        return fail(errc::invalid_argument, "a plan for ", describe(plan.kind), " on ",
                    offered.name, " must ", what);
    };
    if (plan.needs_maps != usual.value().needs_maps) {
        return refuse(plan.needs_maps ? "not set needs_maps" : "set needs_maps");
    }
    // A block with an allocation to itself can be either side's, if nothing has to move.
    const bool needs_turns = usual.value().changes_hands && (plan.needs_maps || !plan.solitary);
    if (needs_turns && !plan.changes_hands) {
        return refuse("set changes_hands");
    }
    return planned;
}

} // namespace umem::detail
