// Allocation through each interface, and the rest of a heap's calls.
#pragma once

#include "scene.hpp"

#include <umem/heap.hpp>

namespace bench::width {

/// Calls `use` with a `heap<Policy>` of the scene's policy.
template <class Hand>
void with_typed_heap(const scene<Hand>& at, auto use) {
    const umem::heap_options& options = at.wish.options;
    switch (at.wish.policy) {
    case umem::policy_id::fine_grain:
        return use(umem::make_heap<umem::FineGrain>(at.device, options).value());
    case umem::policy_id::coarse_grain_mapped:
        return use(umem::make_heap<umem::CoarseGrainMapped>(at.device, options).value());
    case umem::policy_id::usm:
        return use(umem::make_heap<umem::USM>(at.device, options).value());
    case umem::policy_id::pinned_host:
        return use(umem::make_heap<umem::PinnedHost>(at.device, options).value());
    case umem::policy_id::auto_zero_copy:
        return use(umem::make_heap<umem::AutoZeroCopy>(at.device, options).value());
    }
}

template <class Hand>
void time_allocation(sheet& rows, const scene<Hand>& at) {
    const baseline direct = at.direct_allocation();
    with_typed_heap(at, [&](const auto& typed) {
        const repeated through_typed = [&] {
            typed.deallocate(typed.allocate(at.bytes).value()).value();
        };
        rows.compare("heap<Policy> allocate + deallocate", through_typed, at.driver_allocation());
        rows.compare("any_heap allocate + deallocate", direct.work,
                     {"heap<Policy>", through_typed});
    });
    rows.compare(
        "allocate at 4 KiB alignment + deallocate",
        [&] { at.heap.deallocate(at.heap.allocate(at.bytes, 4 * kib).value()).value(); }, direct);

    const auto in_queue_order = [&] {
        at.heap.deallocate_on(at.queue, at.heap.allocate_on(at.queue, at.bytes).value()).value();
    };
    if (!at.host_can_touch()) {
        rows.compare("allocate_on + deallocate_on", in_queue_order, direct);
    }
    rows.compare("allocate_on + deallocate_on + finish",
                 [&] {
                     in_queue_order();
                     at.finish();
                 },
                 {"an event and a wait by hand", [&] { at.hand.wait_for_event(); }});
    rows.time("find", [&] { keep(at.device.find(at.block)); });
}

/// On a heap with no live block, so that each round reaches the driver.
template <class Hand>
void time_growth(sheet& rows, const scene<Hand>& at) {
    const auto empty = umem::choose_heap(at.device, {at.wish}).value();
    rows.compare(
        "allocate + deallocate + trim",
        [&] {
            empty.deallocate(empty.allocate(at.bytes).value()).value();
            empty.trim().value();
        },
        at.mapped_allocation());
    rows.compare(
        "reserve + trim",
        [&] {
            empty.reserve(at.bytes, at.bytes).value();
            empty.trim().value();
        },
        at.mapped_allocation());
}

template <class Hand>
void time_heap_queries(sheet& rows, const scene<Hand>& at) {
    const auto choose = [&] { keep(umem::choose_heap(at.device, {at.wish}).value()); };
    rows.compare("choose_heap + drop", choose,
                 {"make_heap + drop", [&] { with_typed_heap(at, [](const auto&) {}); }});
    at.finish();
    rows.time("trim, with nothing to return", [&] { at.heap.trim().value(); });
    rows.time("stats", [&] { keep(at.heap.stats()); });
    rows.time("id + owner + options", [&] {
        keep(at.heap.id());
        keep(at.heap.owner());
        keep(at.heap.options());
    });
    rows.time("plan + remap + zero_copy", [&] {
        keep(at.heap.plan());
        keep(at.heap.remap());
        keep(at.heap.zero_copy());
    });
    rows.time("prefault", [&] { at.device.prefault(at.block, at.bytes).value(); });
}

} // namespace bench::width
