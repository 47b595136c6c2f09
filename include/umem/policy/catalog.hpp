// The five policies as data, for reports and for choosing one at run time.
#pragma once

#include <umem/policy/auto_zero_copy.hpp>
#include <umem/policy/coarse_grain_mapped.hpp>
#include <umem/policy/fine_grain.hpp>
#include <umem/policy/pinned_host.hpp>
#include <umem/policy/usm.hpp>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace umem {

/// Names a policy at run time.
enum class policy_id : std::uint8_t {
    fine_grain,
    coarse_grain_mapped,
    usm,
    pinned_host,
    auto_zero_copy,
};

inline constexpr std::array all_policies{policy_id::fine_grain, policy_id::coarse_grain_mapped,
                                         policy_id::usm, policy_id::pinned_host,
                                         policy_id::auto_zero_copy};

/// The name of the policy's class.
[[nodiscard]] inline const char* name_of(policy_id id) {
    constexpr std::array names{"FineGrain", "CoarseGrainMapped", "USM", "PinnedHost",
                               "AutoZeroCopy"};
    return names.at(static_cast<std::size_t>(id));
}

/// A policy with its options.
struct wish {
    policy_id policy;
    heap_options options{};
};

/// What one way of asking for a policy would give.
struct policy_report {
    std::string label; ///< The policy and the option that sets it apart, as code writes them.
    wish asked;
    result<memory_plan> plan;
};

namespace detail {

template <backend B>
result<memory_plan> plan_for(const wish& asked, const capabilities& offered) {
    constexpr std::array plans{&FineGrain<B>::plan, &CoarseGrainMapped<B>::plan, &USM<B>::plan,
                               &PinnedHost<B>::plan, &AutoZeroCopy<B>::plan};
    const auto index = static_cast<std::size_t>(asked.policy);
    if (index >= plans.size()) {
        return fail(errc::invalid_argument, index, " is not a policy_id");
    }
    return plans[index](offered, asked.options);
}

template <backend B>
[[gnu::cold]] std::vector<policy_report> report_policies(const capabilities& offered) {
    std::vector<policy_report> reports;
    const auto add = [&](const wish& asked, const char* option = "") {
        reports.push_back(
            {join(name_of(asked.policy), option), asked, plan_for<B>(asked, offered)});
    };
    add({policy_id::fine_grain});
    add({policy_id::fine_grain, {.atomics = true}}, " {.atomics = true}");
    add({policy_id::coarse_grain_mapped});
    add({policy_id::usm});
    add({policy_id::usm, {.kind = usm_kind::host}}, " {.kind = usm_kind::host}");
    add({policy_id::usm, {.kind = usm_kind::device}}, " {.kind = usm_kind::device}");
    add({policy_id::pinned_host});
    add({policy_id::pinned_host, {.copies_only = true}}, " {.copies_only = true}");
    add({policy_id::auto_zero_copy});
    return reports;
}

/// Adds what would work to a policy's refusal.
template <backend B>
[[gnu::cold]] error with_alternatives(const error& refusal, const capabilities& offered) {
    std::string working;
    for (const policy_report& report : report_policies<B>(offered)) {
        if (report.plan) {
            working += join(working.empty() ? "" : ", ", report.label);
        }
    }
    return fail(refusal.code(), refusal.message(),
                ". These would work: ", working.empty() ? "none" : working.c_str());
}

} // namespace detail
} // namespace umem
