// Turns a use list into the heaps and slabs that a submit wants.
#pragma once

#include <umem/detail/release/retire.hpp>
#include <umem/use.hpp>

#include <optional>
#include <span>
#include <vector>

namespace umem::detail {

/// With no value, every heap that is not `named_only`.
using use_list = std::optional<std::span<const use>>;

template <backend B>
heap_state<B>& want(device_state<B>& device, block_pool& named) {
    auto& heap = static_cast<heap_state<B>&>(named);
    enlist(device.wanted_heaps, heap, heap.wanted);
    return heap;
}

template <backend B>
void forget_wanted(device_state<B>& device) {
    for (heap_state<B>* heap : device.wanted_heaps) {
        heap->wanted = false;
        heap->wanted_whole = false;
        heap->wanted_slabs.clear();
    }
    device.wanted_heaps.clear();
}

/// Wants what `pointer` is in, if that is not a block. False if work cannot use it.
template <backend B>
[[gnu::noinline]] bool want_other_memory(device_state<B>& device, const void* pointer) {
    if (registered_range* named = find_range(device, pointer)) {
        heap_state<B>& heap = want(device, heap_of<B>(*named));
        heap.wanted_slabs.push_back(named);
        return true;
    }
    return device.zero_copy.load(std::memory_order_relaxed) &&
           device.slabs.slab_at(pointer).record == nullptr;
}

/// Fills `device.wanted_heaps` and each one's `wanted_*`, which hold until the next unlock.
template <backend B>
result<void> resolve(device_state<B>& device, const use_list& uses) {
    forget_wanted(device);
    if (!uses) {
        for (heap_state<B>* heap : device.public_heaps) {
            if (!heap->dropped.load(std::memory_order_relaxed)) {
                want(device, *heap).wanted_whole = true;
            }
        }
        return {};
    }
    for (const use& named : *uses) {
        if (named.names_heap()) {
            if (named.heap() == nullptr || !named.heap()->belongs_to(device.slabs)) [[unlikely]] {
                return fail(errc::invalid_argument, "entry ", &named - uses->data(),
                            " of the use list is not a heap of this device");
            }
            heap_state<B>& heap = want(device, *named.heap());
            heap.wanted_whole = true;
            if (heap.companion) [[unlikely]] {
                want(device, *heap.companion).wanted_whole = true;
            }
        } else if (named.pointer() != nullptr) {
            const std::optional<found_block> found = device.slabs.find(named.pointer());
            // A mirror stands for its range.
            if (found && !static_cast<heap_state<B>*>(found->layout.owner)->holds_mirrors)
                [[likely]] {
                want(device, *found->layout.owner).wanted_slabs.push_back(found->where.home);
            } else if (!want_other_memory(device, named.pointer())) {
                return fail(errc::unknown_pointer, named.pointer(), ", entry ",
                            &named - uses->data(),
                            " of the use list, is not in a live block of this device");
            }
        }
    }
    return {};
}

/// Counts the work at `at` as using everything that is wanted.
template <backend B>
void note_wanted(device_state<B>& device, queue_state<B>& queue, tick at) {
    for (heap_state<B>* heap : device.wanted_heaps) {
        note_use(device, use_of(*heap, queue), at, heap->wanted_whole);
        for (slab* record : heap->wanted_slabs) {
            note_named(*heap, *record, queue, at);
        }
    }
}

/// One pointer for each driver allocation that the submit at `at` may use.
template <backend B>
[[gnu::noinline]] std::vector<void*> pointers_to_declare(device_state<B>& device,
                                                         const queue_state<B>& queue, tick at) {
    std::vector<void*> pointers;
    for (heap_state<B>* heap : device.wanted_heaps) {
        if (heap->kind == memory_kind::staging ||
            (heap->kind == memory_kind::system && !heap->holds_mirrored_ranges())) {
            continue; // Kernels reach the one never, and the other unasked.
        }
        const std::vector<slab*> slabs = !heap->wanted_whole   ? heap->wanted_slabs
                                         : heap->changes_hands ? held_in_use(*heap)
                                                               : heap->slabs_in_use();
        for (slab* record : slabs) {
            if (!heap->changes_hands) {
                // A declared slab must outlast the work, even if its blocks do not.
                note_named(*heap, *record, queue, at);
            }
            pointers.push_back(heap->holds_mirrored_ranges()
                                   ? static_cast<registered_range*>(record)->mirror.allocation_base
                                   : record->base());
        }
    }
    std::sort(pointers.begin(), pointers.end());
    pointers.erase(std::unique(pointers.begin(), pointers.end()), pointers.end());
    return pointers;
}

} // namespace umem::detail
