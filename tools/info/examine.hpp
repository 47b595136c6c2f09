// Fills in one device's report, on any backend.
//
// A Rig is one device with a queue and kernels, as a runtime would own them:
//   Rig(where)                             opens all of that
//   Rig::with_device(where, use)           opens only the device, which is quick
//   device, queue                          umem's handles
//   add_one, note_and_add                  launch a kernel, and return the driver's status
//   make_notes, read                       three zeroed numbers that do not depend on umem
//   plain_memory, allocate_plain, wait     the case without umem
#pragma once

#include "backends.hpp"
#include "bench.hpp"
#include "check.hpp"

#include <cstdio>

namespace info {

template <class Backend>
void describe(const umem::device<Backend>& device, device_report& found) {
    const umem::capabilities& offered = found.offered.emplace(device.capabilities());
    using enum umem::zero_copy_mode;
    found.zero_copy = umem::decide_zero_copy({&offered, 1}, automatic).value();
    found.zero_copy_if_forced = umem::decide_zero_copy({&offered, 1}, force).value();
    for (umem::policy_report& offer : device.policies()) {
        found.policies.push_back({std::move(offer)});
    }
}

/// Runs `step` on each policy that works, with progress. A failure stays with its policy.
inline void for_each_working(device_report& found, const char* doing,
                             const std::function<void(policy_findings&)>& step) {
    const auto works = [](const policy_findings& policy) { return bool(policy.offer.plan); };
    const auto total = std::count_if(found.policies.begin(), found.policies.end(), works);
    for (int done = 0; policy_findings & policy : found.policies) {
        if (!works(policy)) {
            continue;
        }
        std::fprintf(stderr, "  [%d/%td] %s %s\n", ++done, total, doing,
                     policy.offer.label.c_str());
        try {
            step(policy);
        } catch (const std::exception& failure) {
            policy.error = failure.what();
        }
    }
}

/// The first policy that gives the same memory. Timing both would only compare noise.
inline const policy_findings& first_alike(const device_report& found,
                                          const umem::memory_plan& plan) {
    return *std::find_if(found.policies.begin(), found.policies.end(), [&](const auto& other) {
        const umem::result<umem::memory_plan>& theirs = other.offer.plan;
        return theirs && theirs.value().kind == plan.kind && theirs.value().atomics == plan.atomics;
    });
}

void bench_policies(auto& rig, std::size_t large_bytes, device_report& found) {
    if (large_bytes > found.offered->max_allocation_bytes) {
        throw std::runtime_error("the device allows no block that large; give a smaller --size");
    }
    // In rounds, so that a busy moment, or a clock that is still rising, decides nothing.
    for (const char* round :
         {"round 1 of 3, timing", "round 2 of 3, timing", "round 3 of 3, timing"}) {
        for_each_working(found, round, [&](policy_findings& policy) {
            const policy_findings& first = first_alike(found, policy.offer.plan.value());
            if (&first != &policy && first.bench) {
                policy.same_as = first.offer.label;
                policy.bench = first.bench;
                return;
            }
            timings times = time_policy(rig, policy.offer.asked, large_bytes);
            times.keep_shortest(policy.bench.value_or(times));
            policy.bench = times;
        });
    }
    found.recommended = recommend(found.policies);
}

/// Throws if the device cannot be opened, and leaves in `found` what it had learned.
template <class Rig>
void examine(const auto& where, const options& chosen, device_report& found) {
    Rig::with_device(where, [&](const auto& device) { describe(device, found); });
    if (!chosen.check && !chosen.bench) {
        return;
    }
    std::fprintf(stderr, "%s\n", found.name.c_str());
    Rig rig(where);
    if (chosen.check) {
        for_each_working(found, "checking", [&](policy_findings& policy) {
            policy.check = check_policy(rig, policy.offer.asked);
        });
        found.plain_memory = rig.plain_memory();
        found.without_umem = check_without_umem(rig);
    }
    if (chosen.bench) {
        bench_policies(rig, chosen.large_bytes, found);
    }
}

/// The devices that `umem::open_default` sees, in its order. `locate` gives what a Rig is made
/// from.
template <class Rig, class Backend>
std::vector<candidate> list_candidates(auto locate) {
    std::vector<candidate> all;
    for (const auto& device : umem::detail::device_finder<Backend>::list().value()) {
        all.push_back({device, [=](const options& chosen, device_report& found) {
                           examine<Rig>(locate(device), chosen, found);
                       }});
    }
    return all;
}

} // namespace info
