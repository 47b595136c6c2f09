#pragma once

#include <umem/detail/fifo.hpp>
#include <umem/detail/list_room.hpp>
#include <umem/detail/state/device_mutex.hpp>
#include <umem/detail/state/driver_queue.hpp>

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace umem::detail {

/// One driver queue: what was submitted on it, and how much of that is known to have ended.
/// Markers are enqueued only when someone needs to know. Guarded by the device's lock.
template <backend B>
class timeline : public driver_queue<B> {
public:
    using driver_queue<B>::driver_queue;

    [[nodiscard]] tick submitted() const { return submitted_; }
    [[nodiscard]] bool is_idle() const { return completed_ >= submitted_; }

    /// True if every submit here up to `until` is known to have ended.
    [[nodiscard]] bool has_ended(tick until) const {
        return std::min(until, submitted_) <= completed_;
    }

    /// Every submit here up to this tick has returned from its callable.
    [[nodiscard]] tick enqueued() const {
        return std::min(open_.empty() ? submitted_ : open_.front() - 1, open_on_receipt_ - 1);
    }

    [[nodiscard]] bool has_open_submit() const { return open_on_receipt_ != 0 || !open_.empty(); }

    [[nodiscard]] bool has_enqueued(tick until) const {
        return std::min(until, submitted_) <= enqueued();
    }

    [[nodiscard]] bool takes_turns() const {
        return !B::traits.thread_safe_queues &&
               this->traits.threads == queue_threads::one_at_a_time;
    }

    /// True while it takes no command from this thread, because another is in a callable on it or
    /// blocked in a command.
    [[nodiscard]] bool is_lent() const {
        return (takes_turns() && has_open_submit() &&
                this->thread_ != std::this_thread::get_id()) ||
               (B::traits.commands_block_queue && blocking_commands.load() != 0);
    }

    /// Who has it while it is lent.
    [[nodiscard]] std::thread::id borrower() const { return this->thread_; }

    /// True if the latest `watch` found the queue in a graph capture.
    [[nodiscard]] bool is_hidden_by_capture() const { return hidden_by_capture_; }

    /// True if the commands of the submit at `place` end after those of every other.
    [[nodiscard]] bool ends_with(tick place) const {
        return this->in_order() && submitted_ == place;
    }

    void count_submit(tick at) {
        if (is_idle()) {
            completed_ = at - 1;
        }
        submitted_ = at;
        this->unflushed_ = true;
        unordered_ = !this->in_order();
    }

    /// The next `open` cannot fail.
    void reserve_open() { reserve_one_more(open_); }

    /// The latest submit is inside its callable until `close`.
    [[gnu::noinline]] void open() {
        open_.push_back(submitted_);
        take_turn();
    }

    /// The same, until the receipt is returned.
    void open(device_mutex& issuer) {
        open_on_receipt_ = submitted_;
        issuer.issue_receipt(open_on_receipt_);
        take_turn();
    }

    void close(tick at) {
        open_.erase(std::find(open_.begin(), open_.end(), at));
        unordered_ = !this->in_order();
    }

    /// Some commands that were enqueued may not be in order with later ones.
    void lose_order() { unordered_ = true; }

    /// Holds later commands behind every earlier submit, where the queue does not do that itself.
    result<void> keep_order() {
        if (unordered_) [[unlikely]] {
            UMEM_TRY(barrier({}));
            unordered_ = false;
        }
        return {};
    }

    /// Holds later commands behind `events`, whose queues must have been flushed.
    [[gnu::noinline]] result<void> barrier(std::span<const typename B::event_type> events) {
        UMEM_TRY(this->run([&](backend_calls<B>& calls, B::queue_type queue) {
            return calls.barrier(queue, events);
        }));
        // On PoCL a barrier with a list replaces the one before it, so one without must follow.
        if (!events.empty() && !this->in_order()) {
            unordered_ = true;
            return keep_order();
        }
        return {};
    }

    /// Holds later commands until the host lets go. As after a barrier, `keep_order` must follow.
    result<void> hold(B::hold_type& until) {
        unordered_ = !this->in_order();
        return this->run(
            [&](backend_calls<B>& calls, B::queue_type queue) { return calls.hold(queue, until); });
    }

    /// A thread that has ended leaves its id to a new one, whose stream is another.
    result<void> follow_earlier_thread() {
        if (!this->is_thread_bound() || markers_.empty() || markers_.back().end->has_ended()) {
            return {};
        }
        const typename B::event_type latest = markers_.back().end->native();
        return barrier({&latest, 1});
    }

    /// Runs `command(backend, queue, event&)` and returns the fence of what it enqueued.
    template <class Command>
    result<fence<B>> enqueue(Command command) {
        UMEM_TRY(follow_earlier_thread());
        fence<B> end = make_ref<fence_state<B>>(*this->driver_);
        typename B::event_type event{};
        UMEM_TRY(this->run([&](backend_calls<B>& calls, B::queue_type queue) {
            return command(calls, queue, event);
        }));
        markers_outlast_capture_ = false;
        end->adopt(event);
        // If another thread began a capture meanwhile, asking after this event would spoil it.
        if (const result<void> still = this->require_not_capturing(); failed_by_capture(still)) {
            return still.error();
        }
        return end;
    }

    result<void> flush() { return driver_queue<B>::flush(has_open_submit()); }

    /// A new fence behind everything on the queue, whether umem submitted it or not.
    result<fence<B>> mark() {
        result<fence<B>> end = enqueue([](backend_calls<B>& calls, B::queue_type queue,
                                          B::event_type& done) { return calls.mark(queue, done); });
        UMEM_TRY(end);
        use_as_marker(end.value());
        return end;
    }

    /// The next `use_as_marker` cannot fail.
    void reserve_marker() { markers_.reserve_one_more(); }

    /// `last` ends after everything now on the queue.
    void use_as_marker(const fence<B>& last) {
        if (enqueued() > (markers_.empty() ? completed_ : markers_.back().covers)) {
            markers_.push_back({enqueued(), last});
        }
    }

    [[nodiscard]] bool has_marker_for(tick until) const {
        return !markers_.empty() && markers_.back().covers >= until;
    }

    /// The earliest fence behind the submits up to `until`, which are enqueued and have not ended.
    result<fence<B>> marker_for(tick until) {
        until = std::min(until, submitted_);
        const auto found =
            std::partition_point(markers_.begin(), markers_.end(),
                                 [until](const marker& placed) { return placed.covers < until; });
        return found != markers_.end() ? found->end : mark();
    }

    /// Makes sure that `poll` will see the submits up to `until` end, as far as they are enqueued.
    result<void> cover(tick until) {
        until = std::min(until, enqueued());
        if (!has_ended(until)) {
            UMEM_TRY(marker_for(until));
        }
        return flush();
    }

    /// `cover`, for callers that come again: it does nothing while the queue can take no marker.
    result<void> watch(tick until) {
        if (is_lent() || this->belongs_elsewhere()) {
            return {};
        }
        const bool visible = has_ended(until) || markers_outlast_capture_;
        result<void> covered = visible ? result<void>{} : this->require_not_capturing();
        covered = covered ? cover(until) : covered;
        hidden_by_capture_ = failed_by_capture(covered);
        return hidden_by_capture_ ? result<void>{} : covered;
    }

    /// Lets waits see the work so far end during a capture, unless that has begun already.
    result<void> expect_capture() {
        UMEM_TRY(watch(submitted_));
        const result<bool> late = this->is_capturing();
        UMEM_TRY(late);
        if (!late.value()) {
            this->driver_->unless_abandoned(
                [&](backend_calls<B>& calls) { calls.expect_capture(this->native()); });
            markers_outlast_capture_ = true;
        }
        return {};
    }

    /// Keeps the markers few on a queue that gets one for each submit.
    result<void> poll_now_and_then() {
        constexpr std::size_t interval = 32;
        return markers_.size() % interval == interval - 1 ? poll() : result<void>{};
    }

    /// Asks the driver which markers have ended. Never blocks.
    result<void> poll() {
        while (!markers_.empty()) {
            UMEM_TRY(flush());
            UMEM_TRY(markers_.front().end->poll());
            if (!markers_.front().end->has_ended()) {
                break;
            }
            complete(markers_.front().covers);
        }
        return {};
    }

    /// The submits up to `until` have ended.
    void complete(tick until) {
        completed_ = std::max(completed_, until);
        for (; !markers_.empty() && markers_.front().covers <= completed_; markers_.pop_front()) {
            unreported.note(markers_.front().end->outcome());
        }
        release_if_idle();
    }

    /// Stops using the driver's queue. Its markers still tell when its work ends.
    void release_queue() {
        this->stop();
        unordered_ = false;
        release_if_idle();
    }

    kept_failure unreported;
    std::atomic<unsigned> blocking_commands{0}; ///< Raised under the lock.

private:
    struct marker {
        tick covers = 0;
        fence<B> end;
    };

    /// Intel's CPU runtime can deadlock if a running command holds a queue's last reference.
    void release_if_idle() {
        if (is_idle() || !B::traits.retains_queues) {
            this->release();
        }
    }

    void take_turn() {
        if (takes_turns()) {
            this->thread_ = std::this_thread::get_id();
        }
    }

    bool hidden_by_capture_ = false;
    bool markers_outlast_capture_ = false;
    bool unordered_ = false;
    tick submitted_ = 0;
    tick completed_ = 0;
    std::vector<tick> open_;   // Submits inside their callables, oldest first.
    tick open_on_receipt_ = 0; // One more, or 0.
    fifo<marker> markers_;
};

} // namespace umem::detail
