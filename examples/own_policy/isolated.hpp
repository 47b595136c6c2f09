#pragma once

#include <umem/policy/first_kind.hpp>

/// A policy for a few arrays that kernels use one at a time. It shares them live with a device that
/// has no memory of its own. Elsewhere it gives each a driver allocation to itself, so that naming
/// one moves no neighbour.
template <umem::backend Backend>
struct Isolated {
    using backend_type = Backend;

    static umem::result<umem::memory_plan> plan(const umem::capabilities& offered,
                                                const umem::heap_options& options) {
        using enum umem::memory_kind;
        umem::result<umem::memory_plan> planned =
            offered.integrated
                ? umem::plan_first_kind("Isolated", {fine_grain, coarse_grain}, offered, options)
                : umem::plan_first_kind("Isolated", {coarse_grain}, offered, options);
        if (planned && planned.value().needs_maps) {
            planned.value().solitary = true;
            planned.value().reason += ", one allocation for each block";
        }
        return planned;
    }
};
