// Maps held slabs and returns them to the host.
#pragma once

#include <umem/detail/map_state/live_runs.hpp>
#include <umem/detail/map_state/settle.hpp>
#include <umem/detail/map_state/transfers.hpp>

#include <vector>

namespace umem::detail {

template <backend B>
using fence_list = std::vector<fence<B>>;

/// Enqueues the maps that make a held slab the host's. False if it needs none.
template <backend B>
result<bool> map_slab(heap_state<B>& heap, held_slab<B>& held, transfer_builder<B>& maps,
                      range extra = {}) {
    if (!heap.needs_maps) {
        return false;
    }
    const std::vector<range> missing = missing_windows(heap, *held.record, extra);
    for (const range& window : missing) {
        UMEM_TRY(maps.move(held, window));
    }
    if (!missing.empty()) {
        maps.attach(held, true);
    }
    return !missing.empty();
}

/// Maps every held slab on a user's queue, which is behind all the work that could use them.
/// Returns the transfer, or null if there was nothing to map.
template <backend B>
result<transfer<B>*> map_behind_work(heap_use<B>& use, const std::vector<slab*>& slabs) {
    heap_state<B>& heap = *use.heap;
    UMEM_TRY(use.queue->keep_order());
    UMEM_TRY(order_after_transfers(use));
    transfer_builder<B> maps(heap, *use.queue, direction::to_host);
    for (slab* record : slabs) {
        if (held_slab<B>* held = heap.held_as(*record)) {
            UMEM_TRY(map_slab(heap, *held, maps));
        }
    }
    return maps.built();
}

/// One step towards the host having `slabs`, whose work up to `as_of` has ended. Adds to `waits`
/// what must end before the next step, and nothing once they are all back. A slab that a later
/// submit has taken is no longer owed to the host.
template <backend B>
result<void> step_back(device_state<B>& device, heap_state<B>& heap,
                       const std::vector<slab*>& slabs, tick as_of, fence_list<B>& waits,
                       range extra = {}) {
    const auto wait_for = [&](const fence<B>& end) {
        if (waits.empty() || waits.back() != end) {
            waits.push_back(end);
        }
    };
    if (!heap.failed_transfers.empty()) [[unlikely]] {
        // The windows are not known until the transfers that followed have ended too.
        for (const transfer_lane<B>& lane : heap.lanes) {
            wait_for(lane.pending.back().end);
        }
        return {};
    }
    transfer_builder<B> maps(heap, *device.own_queue, direction::to_host);
    for (slab* record : slabs) {
        held_slab<B>* held = heap.held_as(*record);
        if (held == nullptr || (held->taken && heap.last_use_of(*record) > as_of)) {
            continue;
        }
        if (held->awaits != nullptr) {
            wait_for(held->awaits->end);
        } else if (!held->retired) {
            const result<bool> mapping = map_slab(heap, *held, maps, extra);
            UMEM_TRY(mapping);
            if (!mapping.value()) {
                reopen_held(heap, *record);
            }
        }
    }
    if (maps.built() != nullptr) {
        wait_for(maps.built()->end);
    }
    return {};
}

template <backend B>
result<void> wait_unlocked(device_state<B>& device, device_lock& lock, const fence_list<B>& waits) {
    const observed_wait slice = observed_wait::in_driver(device.observers);
    const result<void> waited = device.unlocked(lock, [&]() -> result<void> {
        for (const fence<B>& end : waits) {
            UMEM_TRY(end->wait());
        }
        return {};
    });
    return waited ? device.calls.require_usable() : waited;
}

/// Repeats `step(waits)` and waits, until it asks for nothing. Maps behind failed work fail with
/// it and are made again; maps that keep failing are an error.
template <backend B, class Step>
result<void> repeat_until_back(device_state<B>& device, device_lock& lock, Step step) {
    constexpr unsigned max_failed_rounds = 3;
    for (unsigned failed_rounds = 0;;) {
        fence_list<B> waits;
        UMEM_TRY(step(waits));
        if (waits.empty()) {
            return {};
        }
        UMEM_TRY(wait_unlocked(device, lock, waits));
        const auto failed = std::find_if(waits.begin(), waits.end(),
                                         [](const fence<B>& end) { return end->has_failed(); });
        if (failed != waits.end() && ++failed_rounds == max_failed_rounds) {
            return (*failed)->outcome();
        }
    }
}

/// Makes `slabs`, which no unfinished work can use, the host's. Waits only for umem's own maps.
template <backend B>
result<void> give_back_now(device_state<B>& device, device_lock& lock, heap_state<B>& heap,
                           const std::vector<slab*>& slabs, range extra = {}) {
    const tick as_of = device.clock;
    return repeat_until_back(device, lock, [&](fence_list<B>& waits) -> result<void> {
        UMEM_TRY(settle(heap));
        return step_back(device, heap, slabs, as_of, waits, std::exchange(extra, {}));
    });
}

} // namespace umem::detail
