#pragma once

#include <algorithm>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

namespace umem::detail {

/// Counts references to the events of a driver that does not. An event is spare once its owner has
/// released it and every command that signals it or waits for it has ended. Only `make_room` and
/// `take` allocate, and they change nothing if that fails. Not thread-safe.
template <class Event>
class event_ledger {
public:
    /// For one `add`.
    void make_room() {
        if (room_.empty()) {
            // The table keeps the buckets that it grew for this node.
            room_ = entries_.extract(entries_.try_emplace(Event{}).first);
        }
    }

    /// A new event, which is spare.
    void add(Event event) {
        room_.key() = room_.mapped().event = event;
        add_spare(entries_.insert(std::exchange(room_, {})).position->second);
    }

    [[nodiscard]] bool has_spare() const { return spare_ != nullptr; }

    /// The caller owns it until `release`. Its command may wait for `wait_count` events.
    Event take(std::size_t wait_count) {
        spare_->waits.reserve(wait_count);
        spare_->holders = 1;
        return std::exchange(spare_, spare_->next)->event;
    }

    /// A command that was enqueued waits for `waits`, and signals `event` no sooner.
    void enqueued(Event event, std::span<const Event> waits) {
        entry& signalled = entries_.at(event);
        for (const Event& held : waits) {
            ++signalled.waits.emplace_back(&entries_.at(held))->holders;
        }
        ++signalled.holders;
        push_pending(signalled);
    }

    /// Ignores an event from before `clear`.
    void release(Event event) {
        if (const auto found = entries_.find(event); found != entries_.end()) {
            drop(found->second);
        }
    }

    /// Asks `has_ended(event)` of the next few pending events in turn. A stalled queue thus costs
    /// no time, and the ended events that wait for their turn are about as many as its own.
    template <class HasEnded>
    void collect(HasEnded has_ended) {
        constexpr std::size_t looks = 2;
        for (std::size_t left = std::min(looks, pending_count_); left > 0; --left) {
            entry& next = pop_pending();
            if (!has_ended(next.event)) {
                push_pending(next);
                continue;
            }
            for (entry* held : next.waits) {
                drop(*held);
            }
            next.waits.clear();
            drop(next);
        }
    }

    /// Gives up on reusing a pending event and returns it, or none if there are no more.
    Event forget_pending() { return pending_count_ != 0 ? pop_pending().event : Event{}; }

    /// Forgets every event, and calls `destroy(event)` on each.
    template <class Destroy>
    void clear(Destroy destroy) {
        for (const auto& known : entries_) {
            destroy(known.first);
        }
        entries_.clear();
        spare_ = nullptr;
        pending_count_ = 0;
    }

private:
    struct entry {
        Event event{};
        unsigned holders = 0;
        std::vector<entry*> waits;
        entry* next = nullptr; ///< Among the spare or the pending events.
    };

    using table = std::unordered_map<Event, entry>;

    void add_spare(entry& unused) { unused.next = std::exchange(spare_, &unused); }

    void drop(entry& held) {
        if (--held.holders == 0) {
            add_spare(held);
        }
    }

    void push_pending(entry& latest) {
        (pending_count_++ == 0 ? first_pending_ : last_pending_->next) = &latest;
        last_pending_ = &latest;
    }

    entry& pop_pending() {
        --pending_count_;
        return *std::exchange(first_pending_, first_pending_->next);
    }

    table entries_;
    table::node_type room_;
    entry* spare_ = nullptr;
    entry* first_pending_ = nullptr;
    entry* last_pending_ = nullptr;
    std::size_t pending_count_ = 0;
};

} // namespace umem::detail
