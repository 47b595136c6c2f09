#pragma once

#include <algorithm>
#include <deque>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

namespace umem::detail {

/// Counts references to the events of a driver that does not. An event is spare once its owner has
/// released it and every command that signals it or waits for it has ended. Not thread-safe.
template <class Event>
class event_ledger {
public:
    /// A new event, which is spare.
    void add(Event event) {
        entries_[event];
        spare_.push_back(event);
    }

    [[nodiscard]] bool has_spare() const { return !spare_.empty(); }

    /// The caller owns it until `release`.
    Event take() {
        const Event event = spare_.back();
        spare_.pop_back();
        entries_.at(event).holders = 1;
        return event;
    }

    /// A command that was enqueued waits for `waits`, and signals `event` no sooner.
    void enqueued(Event event, std::span<const Event> waits) {
        entries_.at(event).waits.assign(waits.begin(), waits.end());
        for (const Event& held : waits) {
            ++entries_.at(held).holders;
        }
        ++entries_.at(event).holders;
        pending_.push_back(event);
    }

    /// Ignores an event from before `clear`.
    void release(Event event) {
        const auto found = entries_.find(event);
        if (found != entries_.end() && --found->second.holders == 0) {
            spare_.push_back(event);
        }
    }

    /// Asks `has_ended(event)` of the next few pending events in turn. A stalled queue thus costs
    /// no time, and the ended events that wait for their turn are about as many as its own.
    template <class HasEnded>
    void collect(HasEnded has_ended) {
        constexpr std::size_t looks = 2;
        for (std::size_t left = std::min(looks, pending_.size()); left > 0; --left) {
            const Event event = pending_.front();
            pending_.pop_front();
            if (!has_ended(event)) {
                pending_.push_back(event);
                continue;
            }
            for (const Event& held : std::exchange(entries_.at(event).waits, {})) {
                release(held);
            }
            release(event);
        }
    }

    [[nodiscard]] const std::deque<Event>& pending() const { return pending_; }

    /// Forgets every event, and calls `destroy(event)` on each.
    template <class Destroy>
    void clear(Destroy destroy) {
        for (const auto& known : std::exchange(entries_, {})) {
            destroy(known.first);
        }
        spare_.clear();
        pending_.clear();
    }

private:
    struct entry {
        unsigned holders = 0;
        std::vector<Event> waits;
    };

    std::unordered_map<Event, entry> entries_;
    std::vector<Event> spare_;
    std::deque<Event> pending_;
};

} // namespace umem::detail
