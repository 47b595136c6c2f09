// umem and the driver agree on what the device offers.
#include "../policies/helpers.hpp"

#include <strict_opencl/control.hpp>

namespace suite::policies {
namespace {

// Otherwise a capability that umem overlooked would only turn cases into skips.
TEST_CASE("The capabilities are those that the driver reports", "[policies]") {
    const rig r;
    const umem::capabilities offered = r.gpu.capabilities();
    const auto reports = [&](cl_device_info name, unsigned bit) {
        cl_bitfield bits =
            0; // A driver without USM refuses the query, which leaves the right answer.
        clGetDeviceInfo(r.session.driver.device(), name, sizeof bits, &bits, nullptr);
        return (bits & bit) != 0;
    };
    cl_bool unified = CL_FALSE;
    clGetDeviceInfo(r.session.driver.device(), CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof unified,
                    &unified, nullptr);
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

TEST_CASE("A device without SVM is told what it lacks", "[strict]") {
    const rig r;
    strict::hide_svm(true);
    const device plain =
        device::adopt(r.session.driver.context(), r.session.driver.device()).value();
    CHECK_FALSE(plain.capabilities()[umem::memory_kind::coarse_grain].available);
    check_error(umem::make_heap<umem::CoarseGrainMapped>(plain), errc::unsupported, "SVM");
    check_error(umem::make_heap<umem::DeviceOnly>(plain), errc::unsupported, "SVM");
}

TEST_CASE("A refusal names what is missing and what would work", "[policies][strict]") {
    const rig r;
    const std::string rest =
        ", which " + r.session.driver.name() +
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

POLICY_CASE(usm_types, "The driver agrees on the kind of USM", usm_shared, usm_host, usm_device,
            pinned_host) {
    const auto type = support::pointer_calls(r.session.driver).usm_type(new_ints(heap));
    CHECK((type == CL_MEM_TYPE_SHARED_INTEL) == (heap.plan().kind == memory_kind::usm_shared));
    CHECK((type == CL_MEM_TYPE_HOST_INTEL) == (heap.plan().kind == memory_kind::usm_host));
    CHECK((type == CL_MEM_TYPE_DEVICE_INTEL) == (heap.plan().kind == memory_kind::usm_device));
}

POLICY_CASE(advice, "Advice on shared USM gets the driver's own answer", usm_shared) {
    const auto ask_driver = reinterpret_cast<decltype(&clEnqueueMemAdviseINTEL)>(
        clGetExtensionFunctionAddressForPlatform(r.session.driver.platform(),
                                                 "clEnqueueMemAdviseINTEL"));
    const int* block = new_ints(heap);
    const umem::result<void> advised = r.main.advise(block, sizeof(int), 0);
    CHECK((advised ? CL_SUCCESS : advised.error().driver_code()) ==
          ask_driver(r.main.native(), block, sizeof(int), 0, 0, nullptr, nullptr));
    r.main.finish().value();
}

} // namespace
} // namespace suite::policies
