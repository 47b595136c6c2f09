// Returns slabs to the driver.
#pragma once

#include <umem/detail/list_room.hpp>
#include <umem/detail/map_state/give_back.hpp>
#include <umem/detail/release/resize_driver.hpp>

#include <vector>

namespace umem::detail {

/// Counts a thread as changing a heap's driver memory, which it does partly unlocked.
class resize_scope {
public:
    explicit resize_scope(unsigned& resizing) : resizing_(&resizing) { ++resizing; }
    resize_scope(const resize_scope&) = delete;
    resize_scope& operator=(const resize_scope&) = delete;
    ~resize_scope() { --*resizing_; }

private:
    unsigned* resizing_;
};

template <backend B>
result<void> unmap_for_good(device_state<B>& device, device_lock& lock, heap_state<B>& heap,
                            const std::vector<slab*>& slabs) {
    queue_state<B>& own = *device.own_queue;
    std::vector<moved_window<B>> unmaps;
    for (slab* record : slabs) {
        while (!record->mapped.empty()) {
            const range window = record->mapped.back();
            reserve_one_more(unmaps);
            const result<fence<B>> end = own.enqueue([&](backend_calls<B>& calls,
                                                         B::queue_type queue, B::event_type& done) {
                return calls.unmap(queue, record->base() + window.begin, window.size(), {}, done);
            });
            UMEM_TRY(end);
            unmaps.push_back({{record, window}, end.value()});
            record->mapped.remove(window);
            ++heap.counters.driver_calls;
            heap.counters.bytes_to_device += window.size();
            heap.tell(activity::unmap, record->base() + window.begin, window.size());
        }
    }
    // Also covers the unmaps of an earlier attempt that failed.
    const result<fence<B>> unmapped = own.mark();
    UMEM_TRY(unmapped);
    UMEM_TRY(wait_unlocked(device, lock, {unmapped.value()}));
    for (const moved_window<B>& unmap : unmaps) {
        if (unmapped.value()->has_failed() && unmap.has_failed()) {
            unmap.window.home->mapped.add(unmap.window.bytes);
        }
    }
    return unmapped.value()->outcome();
}

/// Frees slabs that no work can use and no thread can allocate from. On failure it frees none.
/// The driver's free may wait for running kernels, as NVIDIA's does.
template <backend B>
result<void> free_slabs(device_state<B>& device, device_lock& lock, heap_state<B>& heap,
                        const std::vector<slab*>& slabs) {
    if (slabs.empty()) {
        return {};
    }
    const resize_scope resizing(heap.resizing);
    for (slab* record : slabs) {
        if (heap.lazy) {
            heap.lazy->forget(*record);
        } else if (heap.checks) {
            heap.checks->forget_slab(*record);
        }
    }
    if (heap.needs_maps && B::traits.maps == map_style::required) {
        result<void> unmapped = unmap_for_good(device, lock, heap, slabs);
        if (!unmapped && unmapped.error().code() != errc::device_lost) {
            return unmapped;
        }
    }
    std::vector<allocation> freed;
    freed.reserve(slabs.size());
    std::size_t bytes = 0;
    for (slab* record : slabs) {
        freed.push_back({heap.kind, heap.plan.atomics, record->allocation_bytes(),
                         record->allocation_base(), record->token.load(std::memory_order_acquire)});
        bytes += record->allocation_bytes();
        heap.tell(activity::driver_free, record->allocation_base(), record->allocation_bytes());
        device.slabs.remove(*record);
    }
    const typename B::queue_type own = device.own_queue->native();
    for (const allocation& memory : freed) {
        resize_driver_memory(device, lock, [&] {
            device.calls.unless_abandoned(
                [&](backend_calls<B>& calls) { calls.free(memory, own); });
        });
    }
    heap.counters.reserved_bytes -= bytes;
    heap.counters.slabs -= freed.size();
    heap.counters.driver_calls += freed.size();
    return {};
}

/// Frees empty slabs, oldest first, until they add up to `bytes`.
template <backend B>
result<void> free_spares(device_state<B>& device, device_lock& lock, heap_state<B>& heap,
                         std::size_t bytes) {
    heap.flush_caches();
    std::vector<slab*> spares;
    result<void> freed = attempt([&] {
        heap.take_spares(spares, bytes,
                         [&](const slab& spare) { return heap.has_ended({.named = spare.named}); });
        return free_slabs(device, lock, heap, spares);
    });
    if (!freed) {
        for (slab* spare : spares) {
            pool::put_back(*spare);
        }
    }
    return freed;
}

/// Needs the turn at `device.pinning`. A lost device has nothing left to unpin.
template <backend B>
result<void> unpin(device_state<B>& device, device_lock& lock, void* host) {
    if constexpr (pinning_backend<B>) {
        result<void> unpinned = device.unlocked(lock, [&] {
            return device.calls.call_even_if_lost(
                [&](backend_calls<B>& calls) { return calls.unpin(host); });
        });
        return device.calls.require_usable() ? unpinned : result<void>{};
    } else {
        return {};
    }
}

/// Forgets a range that no work can use. Needs the turn at `device.pinning`.
template <backend B>
result<void> remove_range(device_state<B>& device, device_lock& lock, heap_state<B>& heap,
                          registered_range& removed) {
    UMEM_TRY(removed.is_pinned() ? unpin(device, lock, removed.base()) : result<void>{});
    heap.ranges->remove(removed);
    return {};
}

/// Frees all of a heap that has no unfinished work or transfer.
template <backend B>
result<void> free_heap(device_state<B>& device, device_lock& lock, heap_state<B>& heap) {
    if (!heap.holds_driver_memory()) {
        return {};
    }
    if (heap.ranges) {
        const resize_scope resizing(heap.resizing);
        const turn_at alone(device, lock, device.pinning);
        while (registered_range* pinned = heap.ranges->any_pinned()) {
            UMEM_TRY(remove_range(device, lock, heap, *pinned));
        }
        return {};
    }
    heap.close();
    return free_slabs(device, lock, heap, heap.withdraw_everything());
}

} // namespace umem::detail
