#pragma once

#include <umem/detail/ref.hpp>
#include <umem/detail/state/driver.hpp>

#include <atomic>

namespace umem::detail {

/// A driver event that remembers having ended, and is released with its last `fence`. Thread-safe.
/// A call here fails only if the driver cannot tell; a command that failed has still ended.
/// `ended_` is only ever set, with release order, after the driver's wait and after `failure_`.
template <backend B>
class fence_state : public counted {
public:
    /// It is made before its command, so that it cannot fail after.
    explicit fence_state(driver<B>& through) : driver_(&through) {}

    fence_state(const fence_state&) = delete;
    fence_state& operator=(const fence_state&) = delete;

    ~fence_state() {
        if (has_event_) {
            driver_->unless_abandoned(
                [this](backend_calls<B>& calls) { calls.release_event(event_); });
        }
    }

    /// Before any other thread can see it.
    void adopt(const B::event_type& event) {
        event_ = event;
        has_event_ = true;
    }

    [[nodiscard]] B::event_type native() const { return event_; }
    [[nodiscard]] bool has_ended() const { return ended_.load(std::memory_order_acquire); }
    [[nodiscard]] bool has_failed() const { return has_ended() && failure_.load() != 0; }

    /// The error, if the command is known to have ended in failure.
    [[nodiscard]] result<void> outcome() const {
        if (!has_failed()) [[likely]] {
            return {};
        }
        return driver_->failure(errc::work_failed, {"submitted work", failure_.load()});
    }

    /// Updates `has_ended` without blocking. The event's queue must have been flushed.
    result<void> poll() {
        if (has_ended()) {
            return {};
        }
        command_state state;
        UMEM_TRY(query(state));
        // Seeing a command complete does not make its memory visible; waiting for it does.
        return state.ended ? wait() : result<void>{};
    }

    /// Updates `has_failed` alone, which is quicker than `poll`.
    result<void> poll_failure() {
        command_state state;
        return has_ended() ? result<void>{} : query(state);
    }

    result<void> wait() {
        if (has_ended()) {
            return {};
        }
        result<void> waited =
            driver_->call([this](backend_calls<B>& calls) { return calls.wait(event_); });
        if (waited) [[likely]] {
            ended_.store(true, std::memory_order_release);
            return {};
        }
        command_state state;
        UMEM_TRY(query(state));
        return has_ended() ? result<void>{} : waited;
    }

private:
    result<void> query(command_state& state) {
        UMEM_TRY(
            driver_->call([&](backend_calls<B>& calls) { return calls.query(event_, state); }));
        if (state.failure != 0) {
            failure_.store(state.failure);
            ended_.store(true, std::memory_order_release);
        }
        return {};
    }

    driver<B>* driver_;
    B::event_type event_{};
    std::atomic<int> failure_{0};
    std::atomic<bool> ended_{false};
    bool has_event_ = false;
};

template <backend B>
using fence = ref<fence_state<B>>;

} // namespace umem::detail
