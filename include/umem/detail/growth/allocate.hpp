// Allocating blocks: the checks, the fast paths, and mapping new blocks.
#pragma once

#include <umem/detail/growth/find_room.hpp>
#include <umem/detail/on_exit.hpp>

#include <bit>

namespace umem::detail {

template <backend B>
[[gnu::cold]] error too_large(const heap_state<B>& heap, std::size_t bytes, std::size_t alignment) {
    return fail(errc::too_large, bytes, " bytes",
                alignment > slab_alignment ? join(" aligned to ", alignment) : std::string(),
                " cannot fit the device's largest allocation, ", heap.max_slab, " bytes");
}

template <backend B>
bool is_ordinary(const device_state<B>& device, std::size_t most, std::size_t bytes,
                 std::size_t alignment) {
    return bytes - 1 < most && alignment - 1 < most && (alignment & (alignment - 1)) == 0 &&
           device.calls.is_open();
}

/// The answer to a request that is not `is_ordinary`.
template <backend B>
[[gnu::cold, gnu::noinline]] result<void*> answer_unusual(device_state<B>& device,
                                                          heap_state<B>& heap, std::size_t bytes,
                                                          std::size_t alignment) {
    UMEM_TRY(device.calls.require_open());
    if (!std::has_single_bit(alignment)) {
        return fail(errc::invalid_argument, "the alignment, ", alignment,
                    ", is not a power of two");
    }
    return bytes == 0 ? result<void*>(nullptr) : too_large(heap, bytes, alignment);
}

/// Maps a new block, and some room after it so that the next blocks need no map.
template <backend B>
result<void> map_new_block(device_state<B>& device, device_lock& lock, heap_state<B>& heap,
                           const placement& placed, const request& wanted, bool whole_slab) {
    slab& record = *placed.unmapped_in;
    const held_slab<B>* held = heap.held_as(record);
    if (held != nullptr && held->taken) {
        return {}; // Another thread's submit came after the allocation, and took the block.
    }
    constexpr std::size_t least_ahead = 16 * kib;
    const auto begin = static_cast<std::size_t>(placed.address - record.base());
    ensure_held(device, heap, {&record});
    const std::size_t ahead =
        whole_slab ? record.size() : std::max(least_ahead, record.mapped.bytes());
    const range extra{begin, wanted.is_large() ? begin : std::min(record.size(), begin + ahead)};
    return give_back_now(device, lock, heap, {&record}, extra);
}

/// The slow path. It sets `placed` if that has no address, and maps it.
template <backend B>
result<void> complete_allocation(device_state<B>& device, device_lock& lock, heap_state<B>& heap,
                                 std::size_t bytes, std::size_t alignment, placement& placed,
                                 call_site where) {
    const request wanted(bytes, alignment);
    room_search<B> search(device, lock, heap, device.slabs.slots.mine(), wanted);
    if (placed.address == nullptr) {
        if (least_slab_size(wanted) > heap.max_slab) {
            return too_large(heap, bytes, alignment);
        }
        const result<placement> room = search.run(bytes);
        UMEM_TRY(room);
        placed = room.value();
    }
    if (placed.unmapped_in != nullptr) {
        UMEM_TRY(map_new_block(device, lock, heap, placed, wanted, search.grew()));
    }
    if (search.grew() && !device.callers.includes_this_thread()) {
        UMEM_TRY(tidy(device, lock, stall::past_limit));
    }
    if (heap.checks) [[unlikely]] {
        heap.checks->allocated(placed.address, bytes, wanted.size, where);
    }
    return {};
}

/// What is left of an allocation that the pool alone did not complete.
template <backend B>
result<void*> allocate_slowly(device_state<B>& device, heap_state<B>& heap, std::size_t bytes,
                              std::size_t alignment, placement placed, call_site where) {
    if (placed.address == nullptr && !is_ordinary(device, heap.max_slab, bytes, alignment)) {
        return answer_unusual(device, heap, bytes, alignment);
    }
    device_lock lock(device.mutex);
    UMEM_TRY(device.calls.require_open());
    if (heap.changes_hands) {
        UMEM_TRY(device.require_outside_callable("allocate memory that changes hands"));
    }
    on_exit undo([&] { heap.undo_allocation(placed.address); });
    alignment = heap.checks ? std::max(alignment, page_size()) : alignment;
    UMEM_TRY(complete_allocation(device, lock, heap, bytes, alignment, placed, where));
    undo.cancel();
    return placed.address;
}

/// Serves requests up to `most`, and leaves every error and driver call to `allocate_slowly`.
template <backend B>
UMEM_HOT placement allocate_from_pool(device_state<B>& device, heap_state<B>& heap,
                                      const std::size_t& most, std::size_t bytes,
                                      std::size_t alignment) {
    const unsigned slot = device.slabs.slots.mine();
    if (!is_ordinary(device, most, bytes, alignment) ||
        (device.callers.may_include(slot) && heap.changes_hands)) [[unlikely]] {
        return {};
    }
    return heap.allocate(slot, request(bytes, alignment));
}

/// The fast path. What it does not complete goes to `finish_allocation`.
template <backend B>
UMEM_HOT placement try_allocate(device_state<B>& device, heap_state<B>& heap, std::size_t bytes,
                                std::size_t alignment) {
    return allocate_from_pool(device, heap, heap.max_unrecorded, bytes, alignment);
}

template <backend B>
[[gnu::noinline]] void tell_of_block(device_state<B>& device, heap_state<B>& heap,
                                     const void* address, std::size_t requested, call_site where) {
    if (const std::optional<found_block> made = device.slabs.find(address)) {
        heap.tell_in_turn({.what = activity::allocate,
                           .address = address,
                           .bytes = made->where.bytes.size(),
                           .requested_bytes = requested,
                           .where = where});
    }
}

/// It takes the same steps as it would unobserved, so that a trace shows the real program.
template <backend B>
[[gnu::noinline]] result<void*> allocate_observed(device_state<B>& device, heap_state<B>& heap,
                                                  std::size_t bytes, std::size_t alignment,
                                                  call_site where) {
    const placement placed =
        heap.checks ? placement{}
                    : allocate_from_pool(device, heap, heap.max_slab, bytes, alignment);
    result<void*> made = placed.is_ready()
                             ? result<void*>(placed.address)
                             : allocate_slowly(device, heap, bytes, alignment, placed, where);
    if (made) {
        tell_of_block(device, heap, made.value(), bytes, where);
    }
    return made;
}

template <backend B>
result<void*> finish_allocation(device_state<B>& device, heap_state<B>& heap, std::size_t bytes,
                                std::size_t alignment, placement placed, call_site where) {
    return heap.observers != nullptr
               ? allocate_observed(device, heap, bytes, alignment, where)
               : allocate_slowly(device, heap, bytes, alignment, placed, where);
}

template <backend B>
result<void*> allocate(device_state<B>& device, heap_state<B>& heap, std::size_t bytes,
                       std::size_t alignment, call_site where) {
    const placement placed = try_allocate(device, heap, bytes, alignment);
    return placed.is_ready() ? result<void*>(placed.address)
                             : finish_allocation(device, heap, bytes, alignment, placed, where);
}

/// Like `allocate`, but device-only memory may still be in use by earlier work on `queue`.
template <backend B>
result<void*> allocate_on(device_state<B>& device, heap_state<B>& heap, queue_state<B>& queue,
                          std::size_t bytes, std::size_t alignment, call_site where) {
    {
        const std::lock_guard lock(device.mutex);
        UMEM_TRY(require_attached(device, queue));
        UMEM_TRY(queue.require_own_thread());
        // A graph may be replayed on any queue, so it cannot rely on this one's order.
        if (is_device_only(heap.kind) && is_ordinary(device, heap.max_slab, bytes, alignment) &&
            !queue.awaits_capture() && !queue.is_lent()) {
            collect_frees(device, heap);
            UMEM_TRY(queue.keep_order());
            const unsigned slot = device.slabs.slots.mine();
            heap.admit(slot);
            const block reused = take_retired_on(heap, queue, {bytes, alignment});
            if (reused.home != nullptr) {
                heap.revive(slot, reused);
                if (heap.observers != nullptr) [[unlikely]] {
                    tell_of_block(device, heap, reused.address(), bytes, where);
                }
                return reused.address();
            }
        }
    }
    return allocate(device, heap, bytes, alignment, where);
}

} // namespace umem::detail
