// Turns a use list into the heaps and slabs that a submit wants.
#pragma once

#include <umem/detail/release/retire.hpp>
#include <umem/use.hpp>

#include <optional>
#include <vector>

namespace umem::detail {

template <class Claim>
UMEM_HOT void push_claim(std::vector<Claim>& claims, Claim added) {
    if (claims.size() == claims.capacity()) [[unlikely]] {
        append_to(claims, added);
    } else {
        claims.push_back(added);
    }
}

template <backend B>
UMEM_HOT void add_claim(device_state<B>& device, block_pool& heap, slab* record = nullptr) {
    push_claim(device.claims, {static_cast<heap_state<B>*>(&heap), record});
}

/// False for no slab, and for one whose blocks stand for ranges or buffers.
template <backend B>
bool stands_for_itself(const slab_layout& layout) {
    return layout.owner != nullptr && static_cast<heap_state<B>*>(layout.owner)->nameable;
}

/// False if the entry is not a buffer that can be named.
template <backend B>
UMEM_HOT bool try_claim_buffer(device_state<B>& device, const use& named) {
    auto* buffer = static_cast<buffer_state<B>*>(named.buffer());
    if (buffer == nullptr || buffer->device != &device ||
        buffer->views.load(std::memory_order_acquire) != 0) [[unlikely]] {
        return false;
    }
    if (buffer->bytes != 0) [[likely]] {
        if (device.claims.empty() || device.claims.back().record != buffer->device_slab) {
            add_claim(device, buffer->blocks(), buffer->device_slab);
        }
        device.claims_need_care = true;
        const queue_state<B>* user = buffer->uses.only().queue.get();
        device.claims_user =
            device.buffer_claims.empty() || user == device.claims_user ? user : nullptr;
        push_claim(device.buffer_claims, {buffer, named.mode()});
        buffer->claimed_after = device.clock;
        device.claims_moved = std::max(device.claims_moved, buffer->moved);
        device.claims_upload = device.claims_upload || buffer->may_need_upload;
    }
    return true;
}

/// An entry of a use list that is not the start of a block.
template <backend B>
[[gnu::noinline]] result<void> claim_other(device_state<B>& device, const use& named,
                                           std::ptrdiff_t place) {
    if (named.names_buffer()) {
        return named.buffer() != nullptr && named.buffer()->device == &device
                   ? fail(errc::view_open, "entry ", place,
                          " of the use list is a buffer with an open view")
                   : fail(errc::invalid_argument, "entry ", place,
                          " of the use list is not a buffer of this device");
    }
    const std::optional<found_block> found = device.slabs.find(named.pointer());
    if (found && stands_for_itself<B>(found->layout)) {
        add_claim(device, *found->layout.owner, found->where.home);
    } else if (named.names_heap()) {
        if (named.heap() == nullptr || !named.heap()->belongs_to(device.slabs)) {
            return fail(errc::invalid_argument, "entry ", place,
                        " of the use list is not a heap of this device");
        }
        add_claim(device, *named.heap());
        // A graph's list may name a dropped heap, which it keeps, and whose ranges it need not.
        if (const ref<heap_state<B>>& ranges = device.claims.back().heap->companion;
            ranges && !ranges->dropped.load(std::memory_order_acquire)) {
            add_claim(device, *ranges);
        }
    } else if (registered_range* range = find_range(device, named.pointer())) {
        add_claim(device, heap_of<B>(*range), range);
    } else if (found) {
        return fail(errc::invalid_argument, named.pointer(), ", entry ", place,
                    " of the use list, is in a buffer: name the buffer");
    } else if (named.pointer() != nullptr && !is_zero_copy(device, named.pointer())) {
        return fail(errc::unknown_pointer, named.pointer(), ", entry ", place,
                    " of the use list, is not in a live block of this device");
    } else {
        device.claims_host = true;
    }
    return {};
}

/// Fills `device.claims`, which hold until the next unlock.
template <backend B>
result<void> resolve(device_state<B>& device, const use_list& uses) {
    device.claims.clear();
    if (device.claims_need_care) [[unlikely]] {
        device.buffer_claims.clear();
        device.claims_moved = 0;
        device.claims_upload = false;
        device.claims_need_care = device.awaiting_callables != 0 || !device.checked_heaps.empty();
    }
    device.claims_host = !uses;
    if (!uses) {
        for (heap_state<B>* heap : device.public_heaps) {
            if (!heap->dropped.load(std::memory_order_relaxed)) [[likely]] {
                add_claim(device, *heap);
            }
        }
        return {};
    }
    for (const use& named : *uses) {
        if (named.names_buffer() && try_claim_buffer(device, named)) {
            continue;
        }
        sighting seen = device.slabs.start_at(named.pointer());
        if (stands_for_itself<B>(seen.layout)) [[likely]] {
            add_claim(device, *seen.layout.owner, seen.record);
        } else {
            UMEM_TRY(claim_other(device, named, &named - uses->data()));
        }
    }
    return {};
}

/// Sorts the claims by heap, into `device.wanted_heaps` and each one's `wanted_*`.
template <backend B>
void group_claims(device_state<B>& device) {
    for (heap_state<B>* heap : device.wanted_heaps) {
        heap->wanted = false;
        heap->wanted_whole = false;
        heap->wanted_slabs.clear();
    }
    device.wanted_heaps.clear();
    for (const auto& [heap, record] : device.claims) {
        enlist(device.wanted_heaps, *heap, heap->wanted);
        if (record == nullptr || heap->checks) { // A checked heap keeps the promise to the letter.
            heap->wanted_whole = true;
        } else {
            heap->wanted_slabs.push_back(record);
        }
    }
}

/// After this, `note_claims` cannot fail.
template <backend B>
void reserve_claims(device_state<B>& device, queue_state<B>& queue) {
    for (const auto [heap, record] : device.claims) {
        use_of(*heap, queue);
        if (heap->mirrored != nullptr) [[unlikely]] {
            use_of(*heap->mirrored, queue);
        }
    }
}

/// Work on the mirrors' heap may read a range in place, so whoever gives the ranges back must wait
/// for it.
template <backend B>
[[gnu::noinline]] void note_use_of_ranges(device_state<B>& device, heap_state<B>& ranges,
                                          queue_state<B>& queue, tick at) {
    note_use(device, use_of(ranges, queue), at, false);
}

/// Counts the work at `at` as using everything that is claimed.
template <backend B>
void note_claims(device_state<B>& device, queue_state<B>& queue, tick at) {
    if (device.claims_host) {
        queue.last_host_use = at;
    }
    for (const auto [heap, record] : device.claims) {
        if (record == nullptr || heap->last_submit != at) {
            note_use(device, use_of(*heap, queue), at, record == nullptr);
        }
        if (record != nullptr) {
            note_named(*heap, *record, queue, at);
        } else if (heap->mirrored != nullptr) [[unlikely]] {
            note_use_of_ranges(device, *heap->mirrored, queue, at);
        }
    }
}

} // namespace umem::detail
