#pragma once

#include <umem/basic_heap.hpp>

#include <initializer_list>
#include <span>
#include <string>
#include <utility>

namespace umem {

/// A heap whose policy was chosen at run time, from `choose_heap`. It is as fast as any other,
/// since a policy only decides a plan. A cheap shared handle; thread-safe. `basic_heap` says how it
/// ends and how its calls fail.
template <backend Backend>
class any_heap : public basic_heap<Backend> {
    using base = basic_heap<Backend>;

public:
    /// What `choose_heap` calls.
    static result<any_heap> choose(const device<Backend>& owner, std::span<const wish> wishes) {
        if (wishes.empty()) {
            return error(errc::invalid_argument, "choose_heap: the list of wishes is empty");
        }
        std::string refusals;
        const wish* chosen = wishes.data();
        const auto first_plan = [&](const capabilities& offered) -> result<memory_plan> {
            for (;; ++chosen) {
                result<memory_plan> plan = detail::plan_for<Backend>(*chosen, offered);
                if (plan || plan.error().code() != errc::unsupported) {
                    return plan;
                }
                refusals += plan.error().message();
                if (chosen == &wishes.back()) {
                    return error(errc::unsupported, refusals);
                }
                refusals += "; ";
            }
        };
        result<memory_plan> plan = first_plan(owner.capabilities());
        result<base> made = base::make("choose_heap", owner, chosen->options,
                                       [&](const capabilities&) { return plan; });
        UMEM_TRY(made);
        return any_heap(std::move(made).value(), chosen->policy,
                        refusals + name_of(chosen->policy) + " is the first wish that works (" +
                            plan.value().reason + ")");
    }

    [[nodiscard]] policy_id policy() const noexcept { return policy_; }

    /// Why each earlier wish was passed over, and what this one gave.
    [[nodiscard]] const std::string& reason() const noexcept { return reason_; }

private:
    any_heap(base made, policy_id chosen, std::string reason)
        : base(std::move(made)), policy_(chosen), reason_(std::move(reason)) {}

    policy_id policy_;
    std::string reason_;
};

/// A heap for the first of `wishes` that the device can do. If it can do none, the error says why
/// each failed and what would work.
template <backend Backend>
result<any_heap<Backend>> choose_heap(const device<Backend>& owner, std::span<const wish> wishes) {
    return detail::attempt([&] { return any_heap<Backend>::choose(owner, wishes); });
}

template <backend Backend>
result<any_heap<Backend>> choose_heap(const device<Backend>& owner,
                                      std::initializer_list<wish> wishes) {
    return choose_heap(owner, std::span(wishes));
}

} // namespace umem
