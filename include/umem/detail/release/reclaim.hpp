// Returns retired memory to the pool once its work has ended.
#pragma once

#include <umem/detail/map_state/settle.hpp>
#include <umem/detail/release/retire.hpp>

#include <vector>

namespace umem::detail {

/// Returns `oldest` to the pool if its work is known to have ended.
template <backend B>
bool try_release(heap_state<B>& heap, const retired_block& oldest) {
    const block& freed = oldest.freed;
    if (!heap.has_ended(oldest.stamp)) {
        return false;
    }
    if (!freed.bytes.empty()) {
        heap.retired_bytes -= freed.bytes.size();
        if (heap.checks) [[unlikely]] {
            heap.checks->forget(freed.address());
        }
        heap.release(freed);
        return true;
    }
    if (heap.held_as(*freed.home)->awaits != nullptr || !heap.failed_transfers.empty()) {
        return false;
    }
    reopen_held(heap, *freed.home);
    return true;
}

/// Retires what released graphs kept. The new stamps cover their replays.
template <backend B>
void end_released_holds(device_state<B>& device, heap_state<B>& heap) {
    for (auto hold = heap.graph_holds.begin(); hold != heap.graph_holds.end();) {
        if (!hold->graph->released.load(std::memory_order_acquire)) {
            ++hold;
            continue;
        }
        hold->covers_all = false;
        hold->runs.clear();
        for (; !hold->kept.empty(); hold->kept.pop_back()) {
            retire(device, heap, hold->kept.back());
            heap.retired_bytes -= hold->kept.back().bytes.size();
        }
        hold = heap.graph_holds.erase(hold);
    }
    heap.update_deferral();
}

/// Returns to the pool what is already known to be finished. Asks the driver nothing.
template <backend B>
void release_finished(device_state<B>& device, heap_state<B>& heap) {
    collect_frees(device, heap);
    if (capturing_backend<B> && !heap.graph_holds.empty()) [[unlikely]] {
        end_released_holds(device, heap);
    }
    forget_ended_users(heap);
    for (retired_line& line : heap.retired) {
        while (!line.blocks.empty() && try_release(heap, line.blocks.front())) {
            line.blocks.pop_front();
        }
    }
    std::erase_if(heap.retired, [](const retired_line& line) { return line.blocks.empty(); });
}

/// Makes no driver call for a queue that has no marker.
template <backend B>
result<void> poll_users(heap_state<B>& heap) {
    for (heap_use<B>* user : heap.users) {
        UMEM_TRY(user->queue->poll());
    }
    return {};
}

/// Asks the driver what has ended, and returns that to the pool. Never blocks.
template <backend B>
result<void> poll_heap(device_state<B>& device, heap_state<B>& heap) {
    collect_frees(device, heap);
    UMEM_TRY(poll_users(heap));
    UMEM_TRY(settle(heap));
    release_finished(device, heap);
    return {};
}

/// Places markers, so that a later poll sees the heap's present work end.
template <backend B>
result<void> watch_users(heap_state<B>& heap) {
    for (heap_use<B>* user : heap.users) {
        UMEM_TRY(user->queue->watch(user->last));
    }
    heap.unwatched_bytes = 0;
    return {};
}

/// What ordinary calls do in passing, so that a program that never waits still reuses its memory.
template <backend B>
result<void> reclaim(device_state<B>& device, heap_state<B>& heap) {
    UMEM_TRY(poll_heap(device, heap));
    return heap.retired.empty() ? result<void>{} : watch_users(heap);
}

} // namespace umem::detail
