// Gets memory from the driver ahead of need.
#pragma once

#include <umem/detail/growth/allocate.hpp>
#include <umem/detail/list_room.hpp>

#include <vector>

namespace umem::detail {

/// At least this many blocks fit between live ones.
template <backend B>
std::size_t room_beside_blocks(heap_state<B>& heap, const request& wanted) {
    std::size_t blocks = 0;
    for (slab* open : heap.slabs_in_use()) {
        blocks += heap.room_in(*open, wanted);
    }
    return blocks;
}

/// Waits until what has been freed so far is back in the pool.
template <backend B>
result<void> await_pending_frees(device_state<B>& device, device_lock& lock, heap_state<B>& heap) {
    const tick until = device.clock;
    UMEM_TRY(reclaim(device, heap));
    for (backoff pace;
         !heap.retired.empty() && !heap.is_quiet_until(until) && !heap.is_hidden_by_capture();) {
        device.pause(lock, pace);
        UMEM_TRY(device.calls.require_open());
        UMEM_TRY(reclaim(device, heap));
    }
    heap.flush_caches();
    return {};
}

/// A new slab for up to `blocks` blocks. `asked` is for the message if there is no memory.
template <backend B>
result<slab*> new_spare(device_state<B>& device, device_lock& lock, heap_state<B>& heap,
                        const request& wanted, std::size_t blocks, std::size_t asked) {
    const std::size_t least = least_slab_size(wanted);
    UMEM_TRY(make_room(device, lock, heap, least));
    if (least > room_under_limit(heap)) {
        return out_of_memory(device, heap, asked, nullptr);
    }
    const std::size_t size = std::min(slab_size(heap, wanted, unlimited),
                                      round_up(blocks * wanted.size, slab_alignment));
    result<slab*> made = new_slab_or_less(device, lock, heap, wanted,
                                          fit_to_limit(heap, wanted, std::max(size, least)));
    if (!made && made.error().code() == errc::driver_failure) {
        return out_of_memory(device, heap, asked, &made.error());
    }
    return made;
}

/// Collects empty slabs, old ones first, until they hold `blocks` blocks.
template <backend B>
result<void> gather_spares(device_state<B>& device, device_lock& lock, heap_state<B>& heap,
                           const request& wanted, std::size_t blocks, std::vector<slab*>& spares) {
    const std::size_t bytes = blocks * wanted.size;
    for (bool waited = false; blocks > 0;) {
        reserve_one_more(spares);
        slab* old = heap.take_spare_for(wanted);
        const result<slab*> spare =
            old != nullptr ? old : new_spare(device, lock, heap, wanted, blocks, bytes);
        if (spare) {
            spares.push_back(spare.value());
            blocks = excess(blocks, spare.value()->size() / wanted.size);
        } else if (spare.error().code() == errc::out_of_memory &&
                   room_beside_blocks(heap, wanted) >= blocks) {
            return {};
        } else if (spare.error().code() != errc::out_of_memory || std::exchange(waited, true)) {
            return spare.error();
        } else {
            UMEM_TRY(await_pending_frees(device, lock, heap));
        }
    }
    return {};
}

template <backend B>
result<void> reserve(device_state<B>& device, device_lock& lock, heap_state<B>& heap,
                     std::size_t bytes, std::size_t block_bytes) {
    UMEM_TRY(device.calls.require_open());
    UMEM_TRY(device.require_outside_callable("reserve memory"));
    if (block_bytes == 0) {
        return fail(errc::invalid_argument, "the block size is 0");
    }
    if (block_bytes > heap.max_slab) {
        return too_large(heap, block_bytes, 1);
    }
    const std::size_t total = device.calls.offers().total_bytes;
    if (bytes > total) {
        return fail(errc::out_of_memory, "cannot reserve ", bytes, " bytes on a device of ", total);
    }
    if (bytes > heap.options.max_bytes - measure(heap).live_bytes) {
        return out_of_memory(device, heap, bytes, nullptr);
    }
    UMEM_TRY(poll_heap(device, heap));
    heap.flush_caches();

    const resize_scope resizing(heap.resizing); // The slabs are out of the pool meanwhile.
    std::vector<slab*> spares;
    const unsigned slot = device.slabs.slots.mine();
    heap.admit(slot);
    result<void> gathered = attempt([&] {
        return gather_spares(device, lock, heap, {block_bytes, default_alignment(block_bytes)},
                             (bytes + block_bytes - 1) / block_bytes, spares);
    });
    for (slab* spare : spares) {
        heap.add(slot, *spare, nullptr);
    }
    if (!gathered) {
        device.untidy_heaps.add(heap);
        return gathered;
    }
    heap.kept_bytes = heap.counters.reserved_bytes;
    if (!heap.needs_maps) {
        return {};
    }
    ensure_held(device, heap, spares);
    return give_back_now(device, lock, heap, spares, {0, unlimited / 2});
}

} // namespace umem::detail
