// Choosing a policy at compile time and at run time.
#include "helpers.hpp"

namespace suite::policies {
namespace {

template <template <class> class Policy>
void check_same_plan(const device& gpu, const umem::policy_report& report) {
    if (report.label.starts_with(Policy<backend>::name)) {
        CHECK(std::string(name_of(report.asked.policy)) == Policy<backend>::name);
        const auto fixed = umem::make_heap<Policy>(gpu, report.asked.options);
        const auto chosen = umem::choose_heap(gpu, {report.asked});
        if (!report.plan) {
            check_error(fixed, errc::unsupported, report.plan.error().message());
            return check_error(chosen, errc::unsupported, report.plan.error().message());
        }
        const auto fields = [](const umem::memory_plan& plan) {
            return std::tuple(plan.kind, plan.changes_hands, plan.needs_maps, plan.atomics,
                              plan.reason);
        };
        CHECK(fields(fixed.value().plan()) == fields(report.plan.value()));
        CHECK(fields(chosen.value().plan()) == fields(report.plan.value()));
    }
}

TEST_CASE("The report, make_heap and choose_heap agree on every variant", "[policies]") {
    const rig r;
    std::vector<std::string> labels;
    for (const umem::policy_report& report : r.gpu.policies()) {
        INFO(labels.emplace_back(report.label));
        check_same_plan<umem::FineGrain>(r.gpu, report);
        check_same_plan<umem::CoarseGrainMapped>(r.gpu, report);
        check_same_plan<umem::USM>(r.gpu, report);
        check_same_plan<umem::PinnedHost>(r.gpu, report);
        check_same_plan<umem::AutoZeroCopy>(r.gpu, report);
    }
    // A new variant needs a name in helpers.hpp, or the conformance cases miss it.
    CHECK(labels == std::vector<std::string>{
                        "FineGrain", "FineGrain {.atomics = true}", "CoarseGrainMapped", "USM",
                        "USM {.kind = usm_kind::host}", "USM {.kind = usm_kind::device}",
                        "PinnedHost", "PinnedHost {.copies_only = true}", "AutoZeroCopy"});
}

TEST_CASE("Each variant takes its own kind of memory where a device has them all", "[policies]") {
    using enum memory_kind;
    using usm = umem::USM<backend>;
    using pinned = umem::PinnedHost<backend>;
    umem::capabilities all{.name = "Full", .integrated = true};
    all.kinds.fill({.available = true, .concurrent = true, .atomics = true});
    CHECK(usm::plan(all, {}).value().kind == usm_shared);
    CHECK(usm::plan(all, {.kind = umem::usm_kind::host}).value().kind == usm_host);
    CHECK(usm::plan(all, {.kind = umem::usm_kind::device}).value().kind == usm_device);
    CHECK(pinned::plan(all, {.copies_only = true}).value().kind == staging);
    CHECK(umem::AutoZeroCopy<backend>::plan(all, {}).value().kind == system);
}

TEST_CASE("choose_heap takes the first wish that works, and says why", "[policies]") {
    const rig r;
    if (!r.has_coarse_memory()) {
        return skip(no_coarse_memory);
    }
    // No device can do these two.
    const umem::wish coarse{policy_id::coarse_grain_mapped, {.atomics = true}};
    const umem::wish pinned{policy_id::pinned_host, {.atomics = true, .copies_only = true}};
    const umem::wish works{policy_id::auto_zero_copy, {.max_bytes = mib}};
    const auto heap =
        umem::choose_heap(r.gpu, {coarse, pinned, works, {policy_id::coarse_grain_mapped}}).value();
    CHECK(heap.policy() == policy_id::auto_zero_copy);
    CHECK(heap.options().max_bytes == mib);
    CHECK_THAT(heap.reason(),
               contains_text("AutoZeroCopy is the first wish that works (zero-copy is"));

    const auto none = umem::choose_heap(r.gpu, {coarse, pinned});
    check_error(none, errc::unsupported, "These would work: ");
    for (const char* refusal : {"CoarseGrainMapped needs", "PinnedHost needs"}) {
        CHECK_THAT(heap.reason(), contains_text(refusal));
        check_error(none, errc::unsupported, refusal);
    }
}

TEST_CASE("choose_heap does not pass over a mistake", "[policies]") {
    const rig r;
    const umem::wish works{policy_id::usm, {.kind = umem::usm_kind::device}};
    check_error(umem::choose_heap(r.gpu, std::span<const umem::wish>{}), errc::invalid_argument,
                "empty");
    check_error(umem::choose_heap(r.gpu, {{policy_id{5}}, works}), errc::invalid_argument,
                "5 is not a policy_id");
    check_error(umem::choose_heap(
                    r.gpu, {{works.policy, {.max_bytes = 1, .kind = works.options.kind}}, works}),
                errc::invalid_argument, "max_bytes");
}

/// Gives whatever plan the case has written.
struct written_plan {
    using backend_type = backend;
    static inline umem::memory_plan next;

    static umem::result<umem::memory_plan> plan(const umem::capabilities& /*offered*/,
                                                const umem::heap_options& /*options*/) {
        return next;
    }
};

TEST_CASE("make_heap refuses a plan that the device cannot serve, or that would lose stores",
          "[policies]") {
    const rig r;
    const auto make = [&](const umem::memory_plan& plan, const umem::heap_options& options = {}) {
        written_plan::next = plan;
        return umem::heap<written_plan>::make(r.gpu, options);
    };
    check_error(make({.kind = memory_kind{200}}), errc::invalid_argument, "not a memory_kind");

    const umem::capabilities offered = r.gpu.capabilities();
    for (std::size_t index = 0; index < umem::memory_kind_count; ++index) {
        const auto kind = static_cast<memory_kind>(index);
        INFO(describe(kind));
        if (!offered[kind].available) {
            check_error(make({.kind = kind}), errc::unsupported, "lacks");
            continue;
        }
        const umem::memory_plan usual = umem::plan_first_kind("", {kind}, offered, {}).value();
        const auto make_with = [&](bool umem::memory_plan::* flag, bool value) {
            umem::memory_plan changed = usual;
            changed.*flag = value;
            return make(changed);
        };
        CHECK(make(usual));
        check_error(make(usual, {.atomics = true}), errc::unsupported, "no atomics");
        check_error(make_with(&umem::memory_plan::needs_maps, !usual.needs_maps),
                    errc::invalid_argument, "needs_maps");
        if (usual.changes_hands) {
            check_error(make_with(&umem::memory_plan::changes_hands, false), errc::invalid_argument,
                        "changes_hands");
        }
        if (!offered[kind].atomics) {
            check_error(make_with(&umem::memory_plan::atomics, true), errc::unsupported, "atomics");
        }
    }
}

} // namespace
} // namespace suite::policies
