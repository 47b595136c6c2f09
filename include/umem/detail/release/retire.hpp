// Keeps freed memory out of use until the work that could touch it has ended.
#pragma once

#include <umem/detail/map_state/holding.hpp>
#include <umem/detail/on_exit.hpp>
#include <umem/detail/ordering/uses.hpp>

#include <algorithm>

namespace umem::detail {

/// True if a captured graph could use the block, and now keeps it.
template <backend B>
bool keep_for_graph(heap_state<B>& heap, const block& freed) {
    for (graph_hold& hold : heap.graph_holds) {
        if (!freed.bytes.empty() && hold.covers(freed)) {
            hold.kept.push_back(freed);
            heap.retired_bytes += freed.bytes.size();
            return true;
        }
    }
    return false;
}

template <backend B>
void retire(device_state<B>& device, heap_state<B>& heap, const block& freed) {
    if (capturing_backend<B> && keep_for_graph(heap, freed)) [[unlikely]] {
        return;
    }
    const work_stamp stamp = heap.stamp_of(*freed.home);
    auto line =
        std::find_if(heap.retired.begin(), heap.retired.end(),
                     [&](const retired_line& next) { return next.queues == stamp.named.queues; });
    if (line == heap.retired.end()) {
        line = heap.retired.insert(line, {stamp.named.queues, {}});
    }
    line->blocks.push_back({freed, stamp});
    heap.retired_bytes += freed.bytes.size();
    heap.unwatched_bytes += freed.bytes.empty() ? freed.home->size() : freed.bytes.size();
    mark_active(device, heap);
}

/// Lets a checked heap reuse its oldest freed blocks, until `kept` are left.
template <backend B>
void shorten_quarantine(device_state<B>& device, heap_state<B>& heap, std::size_t kept) {
    for (; heap.quarantine.size() > kept; heap.quarantine.pop_front()) {
        const block& oldest = heap.quarantine.front();
        retire(device, heap, oldest);
        heap.quarantine_bytes -= oldest.bytes.size();
        heap.retired_bytes -= oldest.bytes.size();
    }
}

/// Keeps a freed block of a checked heap closed for a while, so that a late access is seen.
template <backend B>
[[gnu::noinline]] void put_in_quarantine(device_state<B>& device, heap_state<B>& heap,
                                         const block& freed) {
    constexpr std::size_t most_blocks = 4096; // Each may cost the process two mappings.
    constexpr std::size_t most_bytes = 256 * mib;
    while (heap.quarantine.size() >=
           (heap.quarantine_bytes + freed.bytes.size() > most_bytes ? 1 : most_blocks)) {
        shorten_quarantine(device, heap, heap.quarantine.size() - 1);
    }
    heap.quarantine.push_back(freed);
    heap.quarantine_bytes += freed.bytes.size();
    heap.retired_bytes += freed.bytes.size();
}

/// A queue-ordered free counts as a submit that names the block, and so covers whatever the caller
/// has enqueued so far.
template <backend B>
void count_as_use(device_state<B>& device, heap_state<B>& heap, queue_state<B>& queue,
                  slab& record) {
    if (queue.is_attached()) {
        heap_use<B>& use = use_of(heap, queue);
        const tick at = count_submit(device, queue);
        note_use(device, use, at, false);
        note_named(heap, record, queue, at);
    }
}

/// Retires what frees have handed in. Each submit does this before it is counted, so the stamps
/// hold no work that was submitted after the free.
template <backend B>
void collect_frees(device_state<B>& device, heap_state<B>& heap) {
    if (!heap.has_mail()) {
        return;
    }
    heap.collect_mail([&](const handed_in& item) {
        const auto& [freed, queue] = item;
        if (!freed.bytes.empty()) {
            if (queue != nullptr) {
                count_as_use(device, heap, *static_cast<queue_state<B>*>(queue), *freed.home);
                if (heap.checks) {
                    heap.checks->close_after_work(freed.address());
                }
            }
            heap.checks ? put_in_quarantine(device, heap, freed) : retire(device, heap, freed);
            return;
        }
        // The slab may have been reopened, and even filled again, since it was handed in.
        held_slab<B>* held = heap.held_as(*freed.home);
        if (held != nullptr && !held->retired &&
            heap.inspect(*freed.home, [](const free_space& space) { return space.all_free(); })) {
            retire(device, heap, freed);
            held->retired = true;
        }
    });
}

/// Calls `collect(heap)` on each heap that is on `board` and has mail.
template <backend B, class Collect>
void for_each_with_mail(notice_board<block_pool>& board, Collect collect) {
    for (std::size_t left = board.size(); left > 0; --left) {
        auto& heap = static_cast<heap_state<B>&>(board.oldest());
        if (heap.has_mail()) {
            collect(heap);
        }
        heap.review_mail_notice();
    }
}

template <backend B>
void collect_all_frees(device_state<B>& device) {
    for (notice_board<block_pool>* board : {&device.limited_mail, &device.other_mail}) {
        for_each_with_mail<B>(*board, [&](heap_state<B>& heap) { collect_frees(device, heap); });
    }
}

/// Counts the queue's ordered frees, so that a fence placed next is behind them.
template <backend B>
void collect_frees_on(device_state<B>& device, queue_state<B>& queue) {
    if (queue.has_ordered_frees.load(std::memory_order_relaxed) &&
        queue.has_ordered_frees.exchange(false, std::memory_order_acquire)) {
        on_exit some_left([&] { queue.has_ordered_frees.store(true, std::memory_order_release); });
        collect_all_frees(device);
        some_left.cancel();
    }
}

/// Whether `next` fits `wanted`, and only `queue` may still be using it.
template <backend B>
UMEM_HOT bool is_reusable_on(heap_state<B>& heap, const queue_state<B>& queue,
                             const retired_block& next, const request& wanted) {
    const std::size_t slack = wanted.is_large() ? wanted.size / 8 : 0;
    return next.freed.bytes.size() - wanted.size <= slack &&
           (address_of(next.freed.address()) & (wanted.alignment - 1)) == 0 &&
           heap.has_ended(next.stamp, &queue);
}

/// Moves a recently retired block that `is_reusable_on` to the end of its line. False if it has
/// none.
template <backend B>
[[gnu::noinline]] bool bring_reusable_last(heap_state<B>& heap, const queue_state<B>& queue,
                                           retired_line& line, const request& wanted) {
    constexpr std::ptrdiff_t max_looks = 128;
    const auto newest = line.blocks.rbegin();
    const auto end = newest + std::min(max_looks, std::ssize(line.blocks));
    const auto found = std::find_if(newest, end, [&](const retired_block& next) {
        return is_reusable_on(heap, queue, next, wanted);
    });
    if (found != end) {
        std::rotate(std::next(found).base(), found.base(), line.blocks.end());
    }
    return found != end;
}

/// Takes such a block, which is usually the newest. It has no `home` if there is none.
template <backend B>
UMEM_HOT block take_retired_on(heap_state<B>& heap, const queue_state<B>& queue,
                               const request& wanted) {
    for (retired_line& line : heap.retired) {
        if (!line.blocks.empty() && (is_reusable_on(heap, queue, line.blocks.back(), wanted) ||
                                     bring_reusable_last(heap, queue, line, wanted))) {
            const block freed = line.blocks.back().freed;
            line.blocks.pop_back();
            heap.retired_bytes -= freed.bytes.size();
            heap.unwatched_bytes -= std::min(heap.unwatched_bytes, freed.bytes.size());
            return freed;
        }
    }
    return {};
}

} // namespace umem::detail
