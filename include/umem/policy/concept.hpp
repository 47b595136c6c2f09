#pragma once

#include <umem/backend/concept.hpp>

#include <concepts>

namespace umem {

/// What a policy decides. Pooling, map state and release follow from it.
struct memory_plan {
    memory_kind kind;

    /// The host and the device take turns: a submit unmaps, and a wait maps again.
    bool changes_hands;
};

/// Turns what a device offers into a plan, or an error that names what the device lacks.
template <class P>
concept policy = backend<typename P::backend_type> && requires(const capabilities& offered) {
    { P::plan(offered) } -> std::same_as<result<memory_plan>>;
};

} // namespace umem
