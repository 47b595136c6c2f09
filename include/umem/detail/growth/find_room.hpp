// What an allocation does when its shard has no room: reclaim, borrow, grow, and at last wait.
#pragma once

#include <umem/detail/growth/new_slab.hpp>

#include <algorithm>
#include <optional>

namespace umem::detail {

/// One allocation's search. Its steps return a placement with no address when they find nothing.
template <backend B>
class room_search {
public:
    room_search(device_state<B>& device, device_lock& lock, heap_state<B>& heap, unsigned slot,
                const request& wanted)
        : device_(&device), lock_(&lock), heap_(&heap), slot_(slot), wanted_(wanted) {}

    /// True if the block went into a slab made for it.
    [[nodiscard]] bool grew() const { return grew_; }

    /// `asked` is the caller's own size, for the message.
    result<placement> run(std::size_t asked) {
        // Other threads may keep taking what this one waited for, but not for ever.
        constexpr unsigned max_lost_races = 1024;
        unsigned lost_races = 0;
        tick awaited = device_->clock;
        bool last_chance = false;
        backoff pace;
        heap_->admit(slot_);
        while (wanted_.padded_size() <= heap_->options.max_bytes) {
            result<placement> placed = without_waiting();
            if (found(placed)) {
                return placed;
            }
            if (!worth_waiting() || device_->callers.includes_this_thread()) {
                break;
            }
            if (last_chance && heap_->resizing == 0) {
                if (awaited == device_->clock || ++lost_races == max_lost_races) {
                    break;
                }
                awaited = device_->clock;
            }
            UMEM_TRY(poll_idle(*device_));
            if (any_that_matters([](const auto& heap) { return heap.is_hidden_by_capture(); })) {
                break;
            }
            device_->pause(*lock_, pace);
            last_chance =
                !any_that_matters([&](const auto& heap) { return !heap.is_quiet_until(awaited); });
        }
        return out_of_memory(*device_, *heap_, asked, refusal_ ? &*refusal_ : nullptr);
    }

private:
    /// An error ends the search too.
    static bool found(const result<placement>& placed) {
        return !placed || placed.value().address != nullptr;
    }

    result<placement> without_waiting() {
        UMEM_TRY(device_->calls.require_open());
        refusal_.reset();
        for (const auto step : {&room_search::reuse, &room_search::revive_recent,
                                &room_search::grow, &room_search::scrape}) {
            if (result<placement> placed = (this->*step)(); found(placed)) {
                return placed;
            }
        }
        return placement{};
    }

    result<placement> reuse() {
        UMEM_TRY(reclaim(*device_, *heap_));
        const placement placed = heap_->at_budget.load(std::memory_order_relaxed)
                                     ? heap_->allocate_anywhere(slot_, wanted_, effort::thorough)
                                     : heap_->allocate(slot_, wanted_);
        slab* spare = placed.address == nullptr ? heap_->take_spare_for(wanted_) : nullptr;
        return spare != nullptr ? heap_->add(slot_, *spare, &wanted_) : placed;
    }

    [[nodiscard]] bool has_room(const held_slab<B>& held) const {
        return !held.retired && heap_->room_in(*held.record, wanted_) != 0;
    }

    /// Maps a partly used slab whose work has ended, among `count` held ones from `first`.
    result<placement> revive(std::size_t first, std::size_t count) {
        for (std::size_t step = 0; step < std::min(count, heap_->held.size()); ++step) {
            const held_slab<B>& held = heap_->held[(first + step) % heap_->held.size()];
            if (held.awaits == nullptr &&
                (!held.taken || heap_->has_ended(heap_->stamp_of(*held.record))) &&
                has_room(held)) {
                UMEM_TRY(give_back_now(*device_, *lock_, *heap_, {held.record}));
                return heap_->allocate_anywhere(slot_, wanted_, effort::thorough);
            }
        }
        return placement{};
    }

    result<placement> revive_recent() {
        constexpr std::size_t looks = 16;
        if (heap_->held.empty() || heap_->checks) { // Its other blocks must stay closed.
            return placement{};
        }
        UMEM_TRY(watch_users(*heap_));
        // The next search can reuse a slab only if it finds the next submit already watched.
        device_->marks_next_take = heap_->last_whole == heap_->last_submit;
        result<placement> placed = revive(excess(heap_->held.size(), looks), looks);
        return found(placed) ? placed : revive(heap_->revival_cursor += looks, looks);
    }

    result<placement> grow() {
        heap_state<B>& heap = *heap_;
        const std::size_t least = least_slab_size(wanted_);
        const std::size_t preferred = next_slab_size(heap, slot_, wanted_);
        const heap_stats now = measure(heap);
        const std::size_t allowed =
            budget(heap, std::max(now.peak_bytes, now.live_bytes + wanted_.size));
        const bool over_budget = now.reserved_bytes - now.pending_bytes + preferred > allowed;
        const bool tight = over_budget || least > room_under_limit(heap);
        heap.at_budget.store(tight, std::memory_order_relaxed);
        if (tight) {
            heap.flush_caches();
            // Where a poor fit cannot go back to the driver to make up for a new slab, it must do.
            const effort how = B::traits.free_waits_for_device && over_budget ? effort::desperate
                                                                              : effort::thorough;
            const placement placed = heap.allocate_anywhere(slot_, wanted_, how);
            if (placed.address != nullptr) {
                return placed;
            }
        }
        const std::size_t size = std::max(over_budget && wanted_.is_large() ? least : preferred,
                                          shared_slab_size(heap, wanted_, allowed));
        if (least > room_under_limit(heap) && now.live_bytes + least <= heap.options.max_bytes) {
            UMEM_TRY(make_room(*device_, *lock_, heap, least));
        }
        if (least > room_under_limit(heap)) {
            return placement{};
        }
        const result<slab*> made =
            new_slab_or_less(*device_, *lock_, heap, wanted_, fit_to_limit(heap, wanted_, size));
        if (!made && made.error().code() == errc::driver_failure) {
            refusal_ = made.error();
            return placement{};
        }
        UMEM_TRY(made);
        if (heap.counters.reserved_bytes - now.pending_bytes > allowed) {
            device_->untidy_heaps.add(heap);
        }
        grew_ = true;
        return heap.add(slot_, *made.value(), &wanted_);
    }

    /// The heap cannot grow, so any hole will do, even in a slab cut for larger blocks.
    result<placement> scrape() {
        if (!heap_->quarantine.empty()) {
            shorten_quarantine(*device_, *heap_, 0);
            return without_waiting();
        }
        heap_->flush_caches();
        for (request padded = wanted_;; padded = {padded.size * 2, wanted_.alignment}) {
            const placement placed = heap_->allocate_anywhere(slot_, padded, effort::desperate);
            if (placed.address != nullptr) {
                return placed;
            }
            if (padded.size * 2 > max_small_size) {
                return revive(0, heap_->held.size());
            }
        }
    }

    /// Every heap matters if the driver has no memory, and only its family if its limit is reached.
    template <class Test>
    [[nodiscard]] bool any_that_matters(Test test) const {
        return std::any_of(device_->heaps.begin(), device_->heaps.end(), [&](const auto& heap) {
            return (refusal_ || heap->family == heap_->family) && test(*heap);
        });
    }

    /// True if the block could fit once pending work has ended.
    bool worth_waiting() {
        std::size_t live = wanted_.size;
        bool pending = std::any_of(heap_->held.begin(), heap_->held.end(),
                                   [&](const held_slab<B>& held) { return has_room(held); });
        for (const ref<heap_state<B>>& heap : device_->heaps) {
            if (refusal_ || heap->family == heap_->family) {
                const bool dropped = heap->dropped.load(std::memory_order_acquire);
                live += dropped ? 0 : measure(*heap).live_bytes;
                // An empty slab that is still here was declared to a kernel that has not ended.
                pending = pending || dropped || heap->has_mail() || !heap->retired.empty() ||
                          heap->resizing != 0 || heap->measure().spare_bytes != 0;
            }
        }
        return pending &&
               live <= (refusal_ ? device_->calls.offers().total_bytes : heap_->options.max_bytes);
    }

    device_state<B>* device_;
    device_lock* lock_;
    heap_state<B>* heap_;
    unsigned slot_;
    request wanted_;
    bool grew_ = false;
    std::optional<error> refusal_; // The driver's, in the latest attempt.
};

} // namespace umem::detail
