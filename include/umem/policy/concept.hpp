#pragma once

#include <umem/backend/concept.hpp>
#include <umem/heap_options.hpp>
#include <umem/memory_plan.hpp>

#include <concepts>

namespace umem {

/// Turns what a device offers into a plan, or an error that names what the device lacks.
template <class P>
concept policy = backend<typename P::backend_type> &&
                 requires(const capabilities& offered, const heap_options& options) {
                     { P::plan(offered, options) } -> std::same_as<result<memory_plan>>;
                 };

} // namespace umem
