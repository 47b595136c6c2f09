// Allocating and freeing blocks: the checks, the fast paths, and mapping new blocks.
#pragma once

#include <umem/detail/growth/find_room.hpp>
#include <umem/detail/ordering/submit.hpp>

#include <bit>

namespace umem::detail {

template <backend B>
[[gnu::cold]] error too_large(const heap_state<B>& heap, std::size_t bytes, std::size_t alignment) {
    return fail(errc::too_large, bytes, " bytes",
                alignment > slab_alignment ? join(" aligned to ", alignment) : std::string(),
                " cannot fit the device's largest allocation, ", heap.max_slab, " bytes");
}

template <backend B>
bool is_ordinary(const device_state<B>& device, const heap_state<B>& heap, std::size_t bytes,
                 std::size_t alignment) {
    return bytes - 1 < heap.max_slab && alignment - 1 < heap.max_slab &&
           (alignment & (alignment - 1)) == 0 && device.calls.is_open();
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

/// The slow path: `placed` has no address, or is not mapped yet.
template <backend B>
result<void*> complete_allocation(device_state<B>& device, device_lock& lock, heap_state<B>& heap,
                                  std::size_t bytes, std::size_t alignment, placement placed) {
    const request wanted(bytes, alignment);
    const unsigned slot = device.slabs.slots.mine();
    room_search<B> search(device, lock, heap, slot, wanted);
    if (placed.address == nullptr) {
        if (least_slab_size(wanted) > heap.max_slab) {
            return too_large(heap, bytes, alignment);
        }
        const result<placement> room = search.run(bytes);
        UMEM_TRY(room);
        placed = room.value();
    }
    result<void> ready;
    if (placed.unmapped_in != nullptr) {
        ready = map_new_block(device, lock, heap, placed, wanted, search.grew());
    }
    if (ready && search.grew() && !device.callers.includes_this_thread()) {
        ready = tidy(device, lock, stall::past_limit);
    }
    if (!ready) {
        heap.deallocate(slot, placed.address);
        return ready.error();
    }
    return placed.address;
}

/// What is left of an allocation that `try_allocate` did not complete.
template <backend B>
result<void*> finish_allocation(device_state<B>& device, heap_state<B>& heap, std::size_t bytes,
                                std::size_t alignment, placement placed) {
    if (placed.address == nullptr && !is_ordinary(device, heap, bytes, alignment)) {
        return answer_unusual(device, heap, bytes, alignment);
    }
    device_lock lock(device.mutex);
    UMEM_TRY(device.calls.require_open());
    if (heap.changes_hands) {
        UMEM_TRY(device.require_outside_callable("allocate memory that changes hands"));
    }
    return complete_allocation(device, lock, heap, bytes, alignment, placed);
}

/// The fast path, which leaves every error and driver call to `finish_allocation`.
template <backend B>
UMEM_HOT placement try_allocate(device_state<B>& device, heap_state<B>& heap, std::size_t bytes,
                                std::size_t alignment) {
    const unsigned slot = device.slabs.slots.mine();
    if (!is_ordinary(device, heap, bytes, alignment) ||
        (device.callers.may_include(slot) && heap.changes_hands)) [[unlikely]] {
        return {};
    }
    return heap.allocate(slot, request(bytes, alignment));
}

template <backend B>
result<void*> allocate(device_state<B>& device, heap_state<B>& heap, std::size_t bytes,
                       std::size_t alignment) {
    const placement placed = try_allocate(device, heap, bytes, alignment);
    return placed.is_ready() ? result<void*>(placed.address)
                             : finish_allocation(device, heap, bytes, alignment, placed);
}

/// Like `allocate`, but device-only memory may still be in use by earlier work on `queue`.
template <backend B>
result<void*> allocate_on(device_state<B>& device, heap_state<B>& heap, queue_state<B>& queue,
                          std::size_t bytes, std::size_t alignment) {
    {
        const std::lock_guard lock(device.mutex);
        UMEM_TRY(require_attached(device, queue));
        UMEM_TRY(queue.require_own_thread());
        // A graph may be replayed on any queue, so it cannot rely on this one's order.
        if (is_device_only(heap.kind) && is_ordinary(device, heap, bytes, alignment) &&
            !queue.awaits_capture() && !queue.is_lent()) {
            collect_frees(device, heap);
            UMEM_TRY(queue.keep_order());
            if (const std::optional<block> reused =
                    take_retired_on(heap, queue, {bytes, alignment})) {
                heap.revive(device.slabs.slots.mine(), *reused);
                return reused->address();
            }
        }
    }
    return allocate(device, heap, bytes, alignment);
}

/// Says why the pool refused a free.
template <backend B>
[[gnu::cold, gnu::noinline]] result<void> explain_refused_free(device_state<B>& device,
                                                               heap_state<B>& heap, void* pointer) {
    if (pointer == nullptr) {
        return {};
    }
    UMEM_TRY(device.calls.require_open());
    const block_pool* owner = device.slabs.slab_at(pointer).layout.owner;
    if (owner != &heap) {
        return fail(errc::unknown_pointer, pointer,
                    owner != nullptr ? " belongs to another heap" : " is not in this heap");
    }
    const std::optional<found_block> found = device.slabs.find(pointer);
    if (found && found->info().base != pointer) {
        const block_info around = found->info();
        return fail(errc::invalid_free, pointer, " is not the start of a block: it is inside the ",
                    around.size, " bytes at ", around.base);
    }
    return fail(errc::invalid_free, pointer, " is not allocated: it was freed already, or never ",
                "handed out");
}

/// Takes no lock that a driver call is made under, and makes no driver call.
template <backend B>
UMEM_HOT bool try_deallocate(device_state<B>& device, heap_state<B>& heap, void* pointer,
                             queue_state<B>* on = nullptr) {
    return device.calls.is_open() && heap.deallocate(device.slabs.slots.mine(), pointer, on);
}

/// `try_deallocate`, behind everything now on `queue`.
template <backend B>
result<void> deallocate_on(device_state<B>& device, heap_state<B>& heap, queue_state<B>& queue,
                           void* pointer) {
    // Only a submit can use memory that changes hands, and umem knows of those.
    bool counted_later = !heap.changes_hands;
    if (counted_later && (queue.is_thread_bound() || queue.awaits_capture())) [[unlikely]] {
        counted_later = false;
        if (queue.is_attached() && device.slabs.start_at(pointer).layout.owner == &heap) {
            const use freed = read_write(pointer);
            UMEM_TRY(submit(device, queue, std::span(&freed, 1), nullptr,
                            [] { return driver_status{}; }));
        }
    }
    if (!try_deallocate(device, heap, pointer, counted_later ? &queue : nullptr)) [[unlikely]] {
        return explain_refused_free(device, heap, pointer);
    }
    if (counted_later) {
        queue.has_ordered_frees.store(true, std::memory_order_release);
    }
    return {};
}

} // namespace umem::detail
