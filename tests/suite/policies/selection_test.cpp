// Choosing a policy at compile time and at run time.
#include "helpers.hpp"

namespace suite::policies {
namespace {

template <template <class> class Policy>
void check_same_plan(const device& gpu, const umem::policy_report& report) {
    if (report.label.starts_with(Policy<umem::opencl>::name)) {
        CHECK(std::string(name_of(report.asked.policy)) == Policy<umem::opencl>::name);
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

// Otherwise a capability that umem overlooked would only turn cases into skips.
TEST_CASE("The capabilities are those that the driver reports", "[policies]") {
    const rig r;
    const umem::capabilities offered = r.gpu.capabilities();
    const auto reports = [&](cl_device_info name, unsigned bit) {
        cl_bitfield bits =
            0; // A driver without USM refuses the query, which leaves the right answer.
        clGetDeviceInfo(r.session.device(), name, sizeof bits, &bits, nullptr);
        return (bits & bit) != 0;
    };
    cl_bool unified = CL_FALSE;
    clGetDeviceInfo(r.session.device(), CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof unified, &unified,
                    nullptr);
    CHECK(offered.integrated == (unified == CL_TRUE));
    constexpr cl_device_info svm = CL_DEVICE_SVM_CAPABILITIES;
    CHECK(offered[memory_kind::fine_grain].available ==
          reports(svm, CL_DEVICE_SVM_FINE_GRAIN_BUFFER));
    CHECK(offered[memory_kind::fine_grain].atomics == reports(svm, CL_DEVICE_SVM_ATOMICS));
    CHECK(offered[memory_kind::system].available >= reports(svm, CL_DEVICE_SVM_FINE_GRAIN_SYSTEM));
    if (strict::active()) {
        return; // The layer hides the extension, but not its queries.
    }
    for (const auto& [kind, name] :
         {std::pair<memory_kind, cl_device_info>{memory_kind::usm_host,
                                                 CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL},
          {memory_kind::usm_shared, CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL}}) {
        CHECK(offered[kind].available == reports(name, CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL));
        CHECK(offered[kind].concurrent ==
              reports(name, CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL));
        CHECK(offered[kind].atomics ==
              reports(name, CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL));
    }
}

TEST_CASE("Each variant takes its own kind of memory where a device has them all", "[policies]") {
    using enum memory_kind;
    using usm = umem::USM<umem::opencl>;
    using pinned = umem::PinnedHost<umem::opencl>;
    umem::capabilities all{.name = "Full", .integrated = true};
    all.kinds.fill({.available = true, .concurrent = true, .atomics = true});
    CHECK(usm::plan(all, {}).value().kind == usm_shared);
    CHECK(usm::plan(all, {.kind = umem::usm_kind::host}).value().kind == usm_host);
    CHECK(usm::plan(all, {.kind = umem::usm_kind::device}).value().kind == usm_device);
    CHECK(pinned::plan(all, {.copies_only = true}).value().kind == staging);
    CHECK(umem::AutoZeroCopy<umem::opencl>::plan(all, {}).value().kind == system);
}

TEST_CASE("A refusal names what is missing and what would work", "[policies][strict]") {
    const rig r;
    const std::string rest =
        ", which " + r.session.name() +
        " lacks. These would work: CoarseGrainMapped, USM {.kind = usm_kind::device}, "
        "PinnedHost {.copies_only = true}, AutoZeroCopy";
    check_error(umem::make_heap<umem::FineGrain>(r.gpu), errc::unsupported,
                "make_heap: FineGrain needs fine-grained shared virtual memory (SVM)" + rest);
    check_error(umem::make_heap<umem::USM>(r.gpu), errc::unsupported,
                "USM needs shared unified shared memory (USM)" + rest);
    check_error(umem::make_heap<umem::PinnedHost>(r.gpu), errc::unsupported,
                "host unified shared memory (USM) or fine-grained shared virtual memory (SVM)" +
                    rest);
}

TEST_CASE("choose_heap takes the first wish that works, and says why", "[policies]") {
    const rig r;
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
    const umem::wish works{policy_id::coarse_grain_mapped};
    check_error(umem::choose_heap(r.gpu, std::span<const umem::wish>{}), errc::invalid_argument,
                "empty");
    check_error(umem::choose_heap(r.gpu, {{policy_id{5}}, works}), errc::invalid_argument,
                "5 is not a policy_id");
    check_error(umem::choose_heap(r.gpu, {{works.policy, {.max_bytes = 1}}, works}),
                errc::invalid_argument, "max_bytes");
}

} // namespace
} // namespace suite::policies
