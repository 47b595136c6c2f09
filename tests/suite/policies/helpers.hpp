// What the policies' tests share: every variant of a policy, and cases that run on each.
#pragma once

#include "../ordering/helpers.hpp"
#include "../pool/helpers.hpp"

#include <umem/any_heap.hpp>

namespace suite::policies {

using ordering::watched_gate;
using umem::errc;
using umem::memory_kind;
using umem::policy_id;
using umem::read_write;
using umem::zero_copy_mode;

/// A made-up device with concurrent access to `kinds`, and no atomics.
inline umem::capabilities device_with(const char* name, std::initializer_list<memory_kind> kinds) {
    umem::capabilities offered{.name = name};
    for (const memory_kind kind : kinds) {
        offered[kind] = {.available = true, .concurrent = true};
    }
    return offered;
}

/// The variant at `Index` of `device::policies`.
template <std::size_t Index>
struct reported {
    static umem::result<some_heap> make(const device& gpu) {
        const umem::policy_report report = gpu.policies().at(Index);
        UMEM_TRY(report.plan);
        return some_heap(umem::choose_heap(gpu, {report.asked}).value());
    }
};

using fine_grain = reported<0>;
using fine_grain_atomics = reported<1>;
using coarse_grain = reported<2>;
using usm_shared = reported<3>;
using usm_host = reported<4>;
using usm_device = reported<5>;
using pinned_host = reported<6>;
using copies_only = reported<7>;
using auto_zero_copy = reported<8>;

/// Only HIP has it. Elsewhere the option changes nothing.
struct noncoherent_host {
    static umem::result<some_heap> make(const device& gpu) {
        const auto made = umem::make_heap<umem::PinnedHost>(gpu, {.coherent = false});
        UMEM_TRY(made);
        return some_heap(made.value());
    }
};

/// A user's policy.
template <memory_kind Kind>
struct in_turns {
    static umem::result<some_heap> make(const device& gpu) {
        UMEM_TRY(taking_turns<Kind>::plan(gpu.capabilities(), {}));
        return some_heap(umem::heap<taking_turns<Kind>>::make(gpu, {}).value());
    }
};

using fine_grain_in_turns = in_turns<memory_kind::fine_grain>;
using copies_in_turns = in_turns<memory_kind::staging>;

using heap_maker = umem::result<some_heap> (*)(const device&);

inline void run_on_variant(heap_maker make, void (*body)(const rig&, const some_heap&)) {
    const queue_order order = either_order();
    CAPTURE(order);
    const rig r(order);
    const umem::result<some_heap> heap = make(r.gpu);
    if (!heap) {
        REQUIRE(heap.error().code() == errc::unsupported);
        return skip(heap.error().message());
    }
    body(r, heap.value());
}

/// The variants whose blocks both the host and kernels can touch.
#define ONE_ADDRESS_VARIANTS                                                                       \
    fine_grain, fine_grain_atomics, coarse_grain, usm_shared, usm_host, pinned_host,               \
        auto_zero_copy, noncoherent_host, fine_grain_in_turns
#define HOST_VARIANTS ONE_ADDRESS_VARIANTS, copies_only, copies_in_turns
#define KERNEL_VARIANTS ONE_ADDRESS_VARIANTS, usm_device
#define ALL_VARIANTS HOST_VARIANTS, usm_device

/// A test case for each variant, so that each is skipped on its own. They share one compiled body,
/// which gets the rig `r` and the variant's `heap`, on a queue of each order.
#define TAGGED_POLICY_CASE(tags, body, name, ...)                                                  \
    void body(const rig& r, const some_heap& heap);                                                \
    TEMPLATE_TEST_CASE(name, tags, __VA_ARGS__) {                                                  \
        run_on_variant(TestType::make, body);                                                      \
    }                                                                                              \
    void body(const rig& r, const some_heap& heap)
#define POLICY_CASE(...) TAGGED_POLICY_CASE("[policies]", __VA_ARGS__)
#define FIELD_POLICY_CASE(...) TAGGED_POLICY_CASE("[policies][field]", __VA_ARGS__)

} // namespace suite::policies
