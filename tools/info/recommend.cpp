#include "report.hpp"
#include "text.hpp"

#include <algorithm>
#include <cmath>

namespace info {
namespace {

struct criterion {
    const char* name;
    double timings::* time;
};

// Not allocation: every policy has the same pool.
constexpr std::array criteria{criterion{"small round trips", &timings::small_trip},
                              criterion{"large round trips", &timings::large_trip},
                              criterion{"kernels", &timings::large_kernel}};

/// Two runs of the same work differ by this much.
constexpr double noise = 1.1;

using contenders = std::vector<const policy_findings*>;

double geometric_mean(const policy_findings* policy) {
    double product = 1;
    for (const criterion& each : criteria) {
        product *= *policy->bench.*each.time;
    }
    return std::pow(product, 1.0 / criteria.size());
}

const policy_findings* least(const contenders& all, const auto& time_of) {
    return *std::min_element(all.begin(), all.end(), [&](const auto* one, const auto* other) {
        return time_of(one) < time_of(other);
    });
}

std::string why_chosen(const policy_findings* chosen, const policy_findings* best, contenders all) {
    std::erase(all, chosen);
    if (all.empty()) {
        return "This device has no other kind of memory that both the host and kernels can use.";
    }
    if (chosen != best) {
        return "It is within 10% of the fastest, " + best->offer.label +
               ", and works on more devices.";
    }
    const policy_findings* next = least(all, geometric_mean);
    const double lead = geometric_mean(next) / geometric_mean(chosen);
    return "Over round trips and kernels it is " + figure(lead) + " times as fast as the next, " +
           next->offer.label + ".";
}

std::string where_it_loses(const policy_findings* chosen, const contenders& all) {
    std::string text;
    for (const criterion& each : criteria) {
        const auto time_of = [&](const policy_findings* one) { return *one->bench.*each.time; };
        const policy_findings* winner = least(all, time_of);
        if (const double lead = time_of(chosen) / time_of(winner); lead > noise) {
            text += " For " + std::string(each.name) + " alone, " + winner->offer.label + " is " +
                    figure(lead) + " times as fast.";
        }
    }
    return text;
}

} // namespace

std::optional<recommendation> recommend(const std::vector<policy_findings>& policies) {
    contenders all;
    for (const policy_findings& policy : policies) {
        if (policy.bench && policy.error.empty() && policy.same_as.empty() &&
            policy.has_one_address() && !policy.lost_a_store() &&
            !policy.offer.asked.options.atomics) {
            all.push_back(&policy);
        }
    }
    if (all.empty()) {
        return std::nullopt;
    }
    const policy_findings* best = least(all, geometric_mean);
    const auto portable = std::find_if(all.begin(), all.end(), [&](const policy_findings* policy) {
        return policy->offer.asked.policy == umem::policy_id::coarse_grain_mapped &&
               geometric_mean(policy) <= noise * geometric_mean(best);
    });
    const policy_findings* chosen = portable != all.end() ? *portable : best;
    return recommendation{chosen->offer.label,
                          why_chosen(chosen, best, all) + where_it_loses(chosen, all)};
}

} // namespace info
