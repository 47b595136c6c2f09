#pragma once

#include <umem/basic_heap.hpp>
#include <umem/policy/checked_plan.hpp>

#include <utility>

namespace umem {

/// A heap whose policy is fixed at compile time, from `make_heap`. A cheap shared handle;
/// thread-safe. `basic_heap` says how it ends and how its calls fail.
template <policy Policy>
class heap : public basic_heap<typename Policy::backend_type> {
    using base = basic_heap<typename Policy::backend_type>;

public:
    /// What `make_heap` calls.
    static result<heap> make(const device<typename Policy::backend_type>& owner,
                             const heap_options& options) {
        result<base> made =
            base::make("make_heap", owner, options, [&](const capabilities& offered) {
                return detail::checked_plan(Policy::plan(offered, options), offered, options);
            });
        UMEM_TRY(made);
        return heap(std::move(made).value());
    }

private:
    explicit heap(base made) : base(std::move(made)) {}
};

/// A new heap of `Policy`'s memory. Fails with `errc::unsupported` if the device cannot do that,
/// naming what is missing and what would work.
template <template <class> class Policy, backend Backend>
    requires policy<Policy<Backend>>
result<heap<Policy<Backend>>> make_heap(const device<Backend>& owner,
                                        const heap_options& options = {}) {
    return heap<Policy<Backend>>::make(owner, options);
}

/// @cond
template <template <class> class Policy, backend Backend>
    requires(!policy<Policy<Backend>>)
misuse::not_a_policy make_heap(const device<Backend>&, const heap_options& = {});

template <class Policy, backend Backend>
misuse::policy_is_not_a_template make_heap(const device<Backend>&, const heap_options& = {});
/// @endcond

} // namespace umem
