// Enqueues maps and unmaps, and orders queues behind them.
#pragma once

#include <umem/detail/list_room.hpp>
#include <umem/detail/map_state/holding.hpp>

#include <algorithm>
#include <array>
#include <vector>

namespace umem::detail {

template <backend B>
transfer_lane<B>* find_lane(heap_state<B>& heap, const queue_state<B>& queue) {
    const auto found = std::find_if(heap.lanes.begin(), heap.lanes.end(),
                                    [&](const auto& lane) { return lane.queue.get() == &queue; });
    return found != heap.lanes.end() ? &*found : nullptr;
}

/// Builds one transfer. A slab's windows change as each command is enqueued, so they stay true
/// when a later one fails.
template <backend B>
class transfer_builder {
public:
    transfer_builder(heap_state<B>& heap, queue_state<B>& lane, direction way)
        : heap_(&heap), lane_(&lane), way_(way) {}

    /// Null until something is enqueued.
    [[nodiscard]] transfer<B>* built() const { return built_; }

    /// Maps or unmaps one window of a held slab.
    result<void> move(held_slab<B>& held, range window) {
        slab& record = *held.record;
        reserve_window(record);
        if (heap_->checks && way_ == direction::to_device) {
            heap_->checks->slab_unmapping(record);
        }
        if (B::traits.maps == map_style::required && way_ == direction::to_host &&
            held.awaits != nullptr && held.awaits->way == direction::to_device) {
            UMEM_TRY(follow_unmap(*held.awaits));
        }
        result<fence<B>> moved = enqueue(record, window);
        UMEM_TRY(moved);
        end_with(std::move(moved).value());
        built_->windows.push_back(
            {{&record, window}, B::traits.maps == map_style::required ? built_->end : fence<B>{}});
        attach(held, false);
        ++heap_->counters.driver_calls;
        heap_->tell(way_ == direction::to_host ? activity::map : activity::unmap,
                    record.base() + window.begin, window.size(), lane_->number);
        if (way_ == direction::to_host) {
            record.mapped.add(window);
            mark_untaken(*heap_, record);
            heap_->counters.bytes_to_host += window.size();
        } else {
            record.mapped.remove(window);
            heap_->counters.bytes_to_device += window.size();
            if (heap_->lazy) {
                heap_->lazy->note_unmapped(record);
            }
        }
        return {};
    }

    void end_with(fence<B> last) {
        if (built_ == nullptr) {
            reserve_transfer();
            transfer_lane<B>* lane = find_lane(*heap_, *lane_);
            if (lane == nullptr) {
                lane = &heap_->lanes.emplace_back();
                lane->queue = ref(lane_);
            }
            built_ = &unstarted_.front();
            lane->pending.splice(lane->pending.end(), unstarted_);
            built_->lane = lane_;
            built_->number = ++heap_->transfers_started;
            built_->way = way_;
        }
        built_->end = std::move(last);
    }

    /// Makes the slab wait for this transfer.
    void attach(held_slab<B>& held, bool returning) {
        if (held.awaits != built_) {
            built_->slabs.push_back(held.record);
            held.awaits = built_;
        }
        held.returning = returning;
    }

private:
    /// After an unmap that failed, a map must fail too, or it would overwrite the host's stores.
    /// One that is still pending on another queue will take the map's queue with it, and naming its
    /// event would cost microseconds.
    result<void> follow_unmap(const transfer<B>& unmap) {
        if (unmap.lane != lane_ && unmap.end != asked_) {
            UMEM_TRY(unmap.end->poll_failure());
            asked_ = unmap.end;
        }
        if (unmap.lane == lane_ || unmap.end->has_failed()) {
            unmapped_ = unmap.end;
        }
        return {};
    }

    transfer<B>& reserve_transfer() {
        if (built_ != nullptr) {
            return *built_;
        }
        reserve_one_more(heap_->lanes);
        return unstarted_.empty() ? unstarted_.emplace_back() : unstarted_.front();
    }

    /// Once a command is enqueued, noting it must not fail.
    void reserve_window(slab& record) {
        transfer<B>& next = reserve_transfer();
        reserve_one_more(next.windows);
        reserve_one_more(next.slabs);
        if (way_ == direction::to_host) {
            record.mapped.reserve_one_more();
        }
        if (heap_->lazy) {
            heap_->lazy->reserve(record);
        }
    }

    result<fence<B>> enqueue(const slab& record, range window) {
        std::byte* address = record.base() + window.begin;
        const std::size_t bytes = window.size();
        std::array<typename B::event_type, 2> events{};
        std::size_t count = 0;
        // Chained on an out-of-order queue, so that the last event stands for them all.
        if (const auto* chain = lane_->in_order() ? nullptr : find_lane(*heap_, *lane_)) {
            events[count++] = chain->pending.back().end->native();
        }
        if (unmapped_) {
            events[count++] = unmapped_->native();
        }
        const std::span after(events.data(), count);
        return lane_->enqueue(
            [&](backend_calls<B>& calls, B::queue_type queue, B::event_type& done) {
                if (heap_->holds_mirrored_ranges()) {
                    const operand host{.pointer = address,
                                       .must_not_block = true}; // Its one window is all of it.
                    const operand& mirror = static_cast<const registered_range&>(record).mirror;
                    return way_ == direction::to_host
                               ? calls.copy(queue, host, mirror, bytes, after, &done)
                               : calls.copy(queue, mirror, host, bytes, after, &done);
                }
                return way_ == direction::to_host ? calls.map(queue, address, bytes, after, done)
                                                  : calls.unmap(queue, address, bytes, after, done);
            });
    }

    heap_state<B>* heap_;
    queue_state<B>* lane_;
    direction way_;
    std::list<transfer<B>> unstarted_; // Becomes `built_`.
    transfer<B>* built_ = nullptr;
    fence<B> unmapped_; // What the maps must name.
    fence<B> asked_;
};

/// Holds the queue's later commands behind the heap's transfers numbered above `already_after`.
template <backend B>
result<void> order_after_transfers(heap_state<B>& heap, queue_state<B>& queue,
                                   std::uint64_t already_after = 0) {
    std::vector<typename B::event_type> events;
    for (transfer_lane<B>& lane : heap.lanes) {
        const transfer<B>& last = lane.pending.back();
        const bool ordered = last.number <= already_after || last.end->has_ended() ||
                             (lane.queue.get() == &queue && queue.in_order());
        if (!ordered) {
            UMEM_TRY(lane.queue->flush());
            events.push_back(last.end->native());
        }
    }
    return events.empty() ? result<void>{} : queue.barrier(events);
}

template <backend B>
bool is_after_transfers(const heap_use<B>& use) {
    return use.ordered_after == use.heap->transfers_started;
}

/// Holds the queue behind the heap's transfers, skipping what it is behind already.
template <backend B>
result<void> order_after_transfers(heap_use<B>& use) {
    if (!is_after_transfers(use)) {
        UMEM_TRY(order_after_transfers(*use.heap, *use.queue, use.ordered_after));
        use.ordered_after = use.heap->transfers_started;
    }
    return {};
}

} // namespace umem::detail
