// Applies the maps and unmaps that have ended, and undoes those that failed.
#pragma once

#include <umem/detail/map_state/holding.hpp>

#include <iterator>
#include <list>
#include <utility>

namespace umem::detail {

/// A command that failed moved nothing. Undone newest first, since they may build on each other.
template <backend B>
void undo_failed_transfers(heap_state<B>& heap) {
    heap.failed_transfers.sort([](const auto& a, const auto& b) { return a.number > b.number; });
    for (transfer<B>& failed : heap.failed_transfers) {
        for (; !failed.windows.empty(); failed.windows.pop_back()) {
            const auto [record, window] = failed.windows.back().window;
            if (heap.held_as(*record) == nullptr) {
                continue;
            }
            if (!failed.windows.back().has_failed()) {
                if (heap.lazy && failed.way == direction::to_host) {
                    heap.lazy->open(*record, window);
                }
                continue;
            }
            if (failed.way == direction::to_host) {
                if (heap.lazy) {
                    heap.lazy->note_unmapped(*record); // A host task may have had it opened.
                }
                record->mapped.remove(window);
            } else {
                record->mapped.add(window);
                mark_untaken(heap, *record);
            }
        }
    }
    heap.failed_transfers.clear();
}

/// Work behind an unmap that failed has failed too, or has seen stale data. A marker that comes
/// later may not tell.
template <backend B>
[[gnu::cold, gnu::noinline]] void report_failed_unmap(heap_state<B>& heap,
                                                      const transfer<B>& failed) {
    for (const auto& [queue, use] : heap.uses) {
        if (use.unwaited && use.ordered_after >= failed.number) {
            queue->unreported.note(failed.end->outcome());
        }
    }
}

/// Applies the oldest transfer of a lane, which has ended.
template <backend B>
void finish_transfer(heap_state<B>& heap, std::list<transfer<B>>& pending) {
    transfer<B>& ended = pending.front();
    const bool failed = ended.end->has_failed();
    if (heap.lazy && ended.way == direction::to_host && !failed) {
        for (const moved_window<B>& moved : ended.windows) {
            heap.lazy->open(*moved.window.home, moved.window.bytes);
        }
    }
    for (slab* record : ended.slabs) {
        held_slab<B>* held = heap.held_as(*record);
        if (held == nullptr) {
            continue;
        }
        held->returning = held->returning && !failed;
        if (held->awaits == &ended) {
            held->awaits = nullptr;
            if (std::exchange(held->returning, false) && !held->retired) {
                reopen_held(heap, *record);
            }
        }
    }
    if (failed) [[unlikely]] {
        if (ended.way == direction::to_device) {
            report_failed_unmap(heap, ended);
        }
        heap.failed_transfers.splice(heap.failed_transfers.end(), pending, pending.begin());
    } else {
        pending.pop_front();
    }
}

/// Applies the transfers that are known to have ended. Asks the driver nothing, unless one failed.
template <backend B>
void settle_known(heap_state<B>& heap) {
    for (auto lane = heap.lanes.begin(); lane != heap.lanes.end();) {
        std::list<transfer<B>>& pending = lane->pending;
        const fence_state<B>& last = *pending.back().end;
        const bool all_ended = last.has_ended() && !last.has_failed();
        while (!pending.empty() && (all_ended || pending.front().end->has_ended())) {
            finish_transfer(heap, pending);
        }
        lane = pending.empty() ? heap.lanes.erase(lane) : std::next(lane);
    }
    if (heap.lanes.empty() && !heap.failed_transfers.empty()) [[unlikely]] {
        undo_failed_transfers(heap);
    }
}

template <backend B>
result<void> poll_transfers(heap_state<B>& heap) {
    for (transfer_lane<B>& lane : heap.lanes) {
        for (transfer<B>& next : lane.pending) {
            if (!next.end->has_ended()) {
                UMEM_TRY(lane.queue->flush());
                UMEM_TRY(next.end->poll());
            }
            if (!next.end->has_ended()) {
                break;
            }
        }
    }
    return {};
}

/// Asks the driver which transfers have ended, and applies them. Never blocks.
template <backend B>
result<void> settle(heap_state<B>& heap) {
    settle_known(heap);
    if (heap.lanes.empty()) {
        return {};
    }
    result<void> polled = poll_transfers(heap);
    settle_known(heap);
    return polled;
}

} // namespace umem::detail
