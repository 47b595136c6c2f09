#pragma once

#include <umem/detail/state/device_mutex.hpp>
#include <umem/detail/state/fence.hpp>

#include <algorithm>
#include <cstdint>
#include <deque>
#include <span>
#include <vector>

namespace umem::detail {

/// One driver queue: what was submitted on it, and how much of that is known to have ended.
/// Markers are enqueued only when someone needs to know. Guarded by the device's lock.
template <backend B>
class timeline {
public:
    timeline(driver<B>& through, B::queue_type queue, bool in_order)
        : driver_(&through), queue_(queue), in_order_(in_order) {}

    [[nodiscard]] B::queue_type native() const { return queue_.load(std::memory_order_relaxed); }
    [[nodiscard]] bool is_attached() const { return native() != typename B::queue_type{}; }
    [[nodiscard]] bool in_order() const { return in_order_; }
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

    /// True if the commands of the submit at `place` end after those of every other.
    [[nodiscard]] bool ends_with(tick place) const { return in_order_ && submitted_ == place; }

    void count_submit(tick at) {
        if (is_idle()) {
            completed_ = at - 1;
        }
        submitted_ = at;
        unflushed_ = true;
        unordered_ = !in_order_;
    }

    /// The latest submit is inside its callable until `close`.
    [[gnu::noinline]] void open() { open_.push_back(submitted_); }

    /// The same, until the receipt is returned.
    void open(device_mutex& issuer) {
        open_on_receipt_ = submitted_;
        issuer.issue_receipt(open_on_receipt_);
    }

    void close(tick at) {
        open_.erase(std::find(open_.begin(), open_.end(), at));
        unordered_ = !in_order_;
    }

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
        unflushed_ = true;
        UMEM_TRY(driver_->call([&](B& calls) { return calls.barrier(native(), events); }));
        // On PoCL a barrier with a list replaces the one before it, so one without must follow.
        if (!events.empty() && !in_order_) {
            unordered_ = true;
            return keep_order();
        }
        return {};
    }

    /// Runs `command(backend, queue, event&)` and returns the fence of what it enqueued.
    template <class Command>
    result<fence<B>> enqueue(Command command) {
        unflushed_ = true;
        return make_fence(*driver_, [&](B& calls, B::event_type& done) {
            return command(calls, native(), done);
        });
    }

    result<void> flush() {
        if (unflushed_) {
            UMEM_TRY(driver_->call([&](B& calls) { return calls.flush(native()); }));
            unflushed_ = has_open_submit(); // An open callable may enqueue more.
        }
        return {};
    }

    /// A new fence behind everything on the queue, whether umem submitted it or not.
    result<fence<B>> mark() {
        result<fence<B>> end = enqueue([](B& calls, B::queue_type queue, B::event_type& done) {
            return calls.mark(queue, done);
        });
        UMEM_TRY(end);
        use_as_marker(end.value());
        return end;
    }

    /// `last` ends after everything now on the queue.
    void use_as_marker(const fence<B>& last) {
        if (enqueued() > (markers_.empty() ? completed_ : markers_.back().covers)) {
            markers_.push_back({enqueued(), last});
        }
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
    result<void> watch(tick until) {
        until = std::min(until, enqueued());
        if (!has_ended(until)) {
            UMEM_TRY(marker_for(until));
        }
        return flush();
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

    /// Stops using the driver's queue. Its markers still tell when its work ends, and only then is
    /// it released: Intel's CPU runtime can deadlock if a running command holds the last reference.
    void release_queue() {
        if (is_attached()) {
            retained_ = queue_.exchange({}, std::memory_order_relaxed);
            unflushed_ = false;
            unordered_ = false;
        }
        release_if_idle();
    }

    kept_failure unreported;

private:
    struct marker {
        tick covers;
        fence<B> end;
    };

    void release_if_idle() {
        if (retained_ != typename B::queue_type{} && is_idle()) [[unlikely]] {
            driver_->unless_abandoned([this](B& calls) { calls.release_queue(retained_); });
            retained_ = {};
        }
    }

    driver<B>* driver_;
    std::atomic<typename B::queue_type> queue_; // Callables read it with no lock.
    B::queue_type retained_{};                  // The same, once detached.
    bool in_order_;
    bool unflushed_ = false;
    bool unordered_ = false;
    tick submitted_ = 0;
    tick completed_ = 0;
    std::vector<tick> open_;   // Submits inside their callables, oldest first.
    tick open_on_receipt_ = 0; // One more, or 0.
    std::deque<marker> markers_;
};

} // namespace umem::detail
