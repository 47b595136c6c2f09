// What a kernel that follows stored pointers must declare, or have resident.
#pragma once

#include <umem/detail/ordering/wanted.hpp>

#include <algorithm>
#include <vector>

namespace umem::detail {

/// Calls `visit(heap, slab, operand)` for each driver allocation that the claims cover. Once they
/// are `taken`, a slab that is still the host's holds only newer blocks, and is left out.
template <backend B, class Visit>
void for_each_claimed_allocation(device_state<B>& device, bool taken, Visit visit) {
    group_claims(device);
    for (heap_state<B>* heap : device.wanted_heaps) {
        if (heap->kind == memory_kind::staging ||
            (heap->kind == memory_kind::system && !heap->holds_mirrored_ranges())) {
            continue; // Kernels reach the one never, and the other unasked.
        }
        std::vector<slab*> slabs = heap->wanted_whole ? held_in_use(*heap) : heap->wanted_slabs;
        if (heap->wanted_whole && !(taken && heap->changes_hands)) {
            const std::vector<slab*> open = heap->slabs_in_use();
            slabs.insert(slabs.end(), open.begin(), open.end());
        }
        for (slab* record : slabs) {
            visit(*heap, *record,
                  heap->holds_mirrored_ranges() ? static_cast<registered_range*>(record)->mirror
                                                : operand_in(*record, record->base()));
        }
    }
}

/// Once they are taken, since taking them may first finish giving them back, which evicts them.
template <backend B>
[[gnu::noinline]] result<void> make_claims_resident(device_state<B>& device) {
    kept_failure first;
    if constexpr (residency_backend<B>) {
        for_each_claimed_allocation(device, true, [&](auto&, slab&, const operand& memory) {
            first.note(device.calls.call(
                [&](backend_calls<B>& calls) { return calls.make_resident(memory); }));
        });
    }
    return first.take();
}

/// One pointer for each driver allocation that the submit at `at`, which is about to be counted,
/// may use. A captured one is at 0.
template <backend B>
[[gnu::noinline]] std::vector<void*> pointers_to_declare(device_state<B>& device,
                                                         const queue_state<B>& queue, tick at) {
    std::vector<void*> pointers;
    for_each_claimed_allocation(device, at != 0,
                                [&](heap_state<B>& heap, slab& record, const operand& memory) {
                                    if (at != 0 && !heap.changes_hands) {
                                        // A declared slab must outlast the work, even if its blocks
                                        // do not.
                                        note_named(heap, record, queue, at);
                                    }
                                    pointers.push_back(memory.allocation_base);
                                });
    std::sort(pointers.begin(), pointers.end());
    pointers.erase(std::unique(pointers.begin(), pointers.end()), pointers.end());
    return pointers;
}

} // namespace umem::detail
