// A rig that runs its case once on each sort of memory that the device's policies give.
#pragma once

#include "rig.hpp"

#include <umem/any_heap.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace suite {

using some_heap = umem::basic_heap<backend>;

/// What a case touches its blocks with, apart from copies and fills.
enum class reached_by : std::uint8_t { commands, host, kernels, host_and_kernels };

struct policy_choice {
    std::string label;
    std::optional<umem::wish> asked; ///< None for `DeviceOnly`.
};

inline bool can_be_reached(umem::memory_kind kind, reached_by by) {
    const bool on_host = by == reached_by::host || by == reached_by::host_and_kernels;
    const bool in_kernels = by == reached_by::kernels || by == reached_by::host_and_kernels;
    return is_device_only(kind) ? !on_host : !in_kernels || kind != umem::memory_kind::staging;
}

/// A policy only picks a kind of memory, so of those that pick the same, the first stands for all.
inline std::vector<policy_choice> distinct_policies(const device& gpu, reached_by by) {
    std::vector<policy_choice> candidates{{"DeviceOnly", std::nullopt}};
    for (const umem::policy_report& report : gpu.policies()) {
        candidates.push_back({report.label, report.asked});
    }
    candidates.push_back({"PinnedHost {.coherent = false}",
                          umem::wish{umem::policy_id::pinned_host, {.coherent = false}}});
    candidates.push_back(
        {"AutoZeroCopy, forced",
         umem::wish{umem::policy_id::auto_zero_copy, {.zero_copy = umem::zero_copy_mode::force}}});

    std::vector<policy_choice> chosen;
    std::vector<umem::memory_kind> kinds;
    for (const policy_choice& next : candidates) {
        const umem::result<umem::memory_plan> plan =
            next.asked ? umem::detail::plan_for<backend>(*next.asked, gpu.capabilities())
                       : umem::DeviceOnly<backend>::plan(gpu.capabilities(), {});
        if (plan && can_be_reached(plan.value().kind, by) &&
            std::ranges::count(kinds, plan.value().kind) == 0) {
            kinds.push_back(plan.value().kind);
            chosen.push_back(next);
        }
    }
    return chosen;
}

/// Its `heap` and `make_heap` follow the policy, which a failure names.
class policy_rig : public rig {
    policy_choice policy_;
    Catch::ScopedMessage note_{
        Catch::MessageBuilder("INFO", CATCH_INTERNAL_LINEINFO, Catch::ResultWas::Info)
        << policy_.label};

    static policy_choice next_policy(const device& on, reached_by by) {
        return GENERATE_REF(from_range(distinct_policies(on, by)));
    }

public:
    explicit policy_rig(reached_by by, queue_order order = queue_order::in_order)
        : rig(order), policy_(next_policy(gpu, by)) {}

    /// `limits` has only options that every policy takes.
    [[nodiscard]] some_heap make_heap(const umem::heap_options& limits = {}) const {
        if (!policy_.asked) {
            return make_device_heap(limits);
        }
        umem::wish asked = *policy_.asked;
        asked.options.max_bytes = limits.max_bytes;
        asked.options.named_only = limits.named_only;
        asked.options.max_cached_bytes = limits.max_cached_bytes;
        return umem::choose_heap(gpu, {asked}).value();
    }

    some_heap heap = make_heap();
};

} // namespace suite
