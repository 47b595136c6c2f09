// Closes a checked heap's pages while the device holds them.
#pragma once

#include <umem/detail/ordering/wanted.hpp>
#include <umem/detail/release/reclaim.hpp>
#include <umem/detail/threads.hpp>

#include <algorithm>
#include <vector>

namespace umem::detail {

/// Polls `step()` until it gives true or fails. It gives up after a while, since the work may be
/// waiting for something that the caller does next.
template <backend B, class Step>
bool poll_with_patience(device_state<B>& device, device_lock& lock, Step step) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(1);
    for (backoff pace; std::chrono::steady_clock::now() < deadline; device.pause(lock, pace)) {
        if (const result<bool> done = step(); !done || done.value()) {
            return static_cast<bool>(done);
        }
    }
    return false;
}

/// True if kernels never touch the heap's pages.
template <backend B>
bool has_device_copy(const device_state<B>& device, const heap_state<B>& heap) {
    return heap.needs_maps && device.calls.offers().protection == page_protection::always;
}

template <backend B>
bool claims_checked_memory(const device_state<B>& device) {
    return !device.checked_heaps.empty() &&
           (std::any_of(device.claims.begin(), device.claims.end(),
                        [](const claim<B>& next) { return next.heap->checks != nullptr; }) ||
            std::any_of(
                device.buffer_claims.begin(), device.buffer_claims.end(),
                [](const buffer_claim<B>& next) { return next.buffer->heap->checks != nullptr; }));
}

/// The host's side of a buffer closes once its upload has read it.
template <backend B>
void close_host_sides(device_state<B>& device, device_lock& lock,
                      const std::vector<buffer_claim<B>>& claimed, call_site where) {
    queue_state<B>& own = *device.own_queue;
    for (const auto [buffer, mode] : claimed) {
        const auto uploaded = [&, until = buffer->moved]() -> result<bool> {
            UMEM_TRY(own.watch(until));
            UMEM_TRY(own.poll());
            return own.has_ended(until);
        };
        if (buffer->on_host != nullptr && buffer->heap->buffer_staging->checks &&
            poll_with_patience(device, lock, uploaded) && buffer->views.load() == 0) {
            buffer->heap->buffer_staging->checks->set_block_taken(buffer->on_host, where);
        }
    }
}

/// Notes who took the claimed slabs, and closes those whose unmaps have read them.
template <backend B>
void close_taken(device_state<B>& device, device_lock& lock, call_site where) {
    const std::vector<buffer_claim<B>> buffers = device.buffer_claims;
    std::vector<ref<heap_state<B>>> unmapping;
    for (heap_state<B>* heap : device.wanted_heaps) {
        if (!heap->checks) {
            continue;
        }
        for (const held_slab<B>& held : heap->held) {
            if (held.taken) {
                heap->checks->slab_taken(*held.record, where);
            }
        }
        if (has_device_copy(device, *heap)) {
            unmapping.emplace_back(heap);
        }
    }
    for (const ref<heap_state<B>>& heap : unmapping) {
        const auto unmapped = [&]() -> result<bool> {
            UMEM_TRY(settle(*heap));
            // A pending host task must be able to touch it, and may take any time.
            return heap->lanes.empty() ||
                   std::any_of(heap->lanes.begin(), heap->lanes.end(), [](const auto& lane) {
                       return lane.pending.back().way == direction::to_host;
                   });
        };
        if (poll_with_patience(device, lock, unmapped) && heap->lanes.empty()) {
            heap->checks->seal();
        }
    }
    close_host_sides(device, lock, buffers, where);
}

/// Once a submit is open, and before its callable. Its claims are grouped, and do not outlast this.
/// If the host is out of memory, a mistake may go unseen.
template <backend B>
[[gnu::noinline]] void check_before_callable(device_state<B>& device, device_lock& lock,
                                             call_site where) {
    for (heap_state<B>* heap : device.wanted_heaps) {
        if (heap->checks && !has_device_copy(device, *heap)) {
            heap->checks->start_running();
        }
    }
    fits_in_memory([&] { close_taken(device, lock, where); });
}

/// Where kernels touch the host's own pages, those can close only once the work has ended. So the
/// submit waits for that, and its caller never runs while they are open.
template <backend B>
[[gnu::noinline]] void check_after_callable(device_state<B>& device, device_lock& lock,
                                            queue_state<B>& queue) {
    const std::vector<ref<heap_state<B>>> heaps(device.checked_heaps.begin(),
                                                device.checked_heaps.end());
    for (const ref<heap_state<B>>& heap : heaps) {
        const auto used = heap->uses.find(&queue);
        if (!heap->changes_hands || has_device_copy(device, *heap) || heap->outlasted_patience ||
            used == heap->uses.end() || used->second.has_ended()) {
            continue;
        }
        heap->outlasted_patience = !poll_with_patience(device, lock, [&]() -> result<bool> {
            UMEM_TRY(watch_users(*heap));
            UMEM_TRY(poll_users(*heap));
            forget_ended_users(*heap); // Closes the pages if none is left.
            return heap->users.empty();
        });
    }
}

} // namespace umem::detail
