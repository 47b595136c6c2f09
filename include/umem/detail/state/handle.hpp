// What the public types hold, and what happens when the last of each goes.
#pragma once

#include <umem/detail/release/teardown.hpp>

#include <memory>
#include <utility>

namespace umem::detail {

/// Counts handles. The state's memory is owned apart from them.
struct owns_handle {
    template <class State>
    static std::atomic<std::size_t>& count(State& state) {
        return state.handles;
    }

    template <backend B>
    static void drop(queue_state<B>* queue) noexcept {
        for (std::size_t seen = queue->handles.load(std::memory_order_relaxed); seen > 1;) {
            if (queue->handles.compare_exchange_weak(seen, seen - 1, std::memory_order_acq_rel)) {
                return;
            }
        }
        queue->device->queue_drops.post_if(queue->drop_notice, [&] { return was_last(*queue); });
    }

    template <backend B>
    static void drop(heap_state<B>* heap) noexcept {
        if (was_last(*heap)) {
            heap->mark_dropped();
        }
    }

    template <backend B>
    static void drop(device_state<B>* device) noexcept {
        if (was_last(*device)) {
            end_device(device);
        }
    }

private:
    template <class State>
    static bool was_last(State& state) {
        return state.handles.fetch_sub(1, std::memory_order_acq_rel) == 1;
    }

    template <backend B>
    [[gnu::noinline]] static void end_device(device_state<B>* device) noexcept {
        {
            device_lock lock(device->mutex);
            if (device->callers.includes_this_thread()) {
                device->teardown_owed = true; // A task cannot wait for its own queue.
            } else {
                shut_down_unattended(*device, lock);
            }
        }
        owns_memory::drop(device);
    }
};

/// Counts the `queue` handles of a queue that the driver does not retain. The caller may destroy it
/// once they have gone, so the last one detaches it. If that fails, a later call tries again.
struct borrows_queue {
    template <backend B>
    static std::atomic<std::size_t>& count(queue_state<B>& queue) {
        return queue.borrowers;
    }

    template <backend B>
    static void drop(queue_state<B>* queue) noexcept {
        if (queue->borrowers.fetch_sub(1, std::memory_order_acq_rel) != 1) {
            return;
        }
        device_state<B>& device = *queue->device;
        std::unique_ptr<capture_state<B>> unfinished; // It goes after the lock.
        const std::lock_guard lock(device.mutex);
        if (queue->borrowers.load() != 0) {
            return;
        }
        unfinished = std::move(queue->capture);
        queue->update_plainness();
        if (device.calls.status() <= device_status::lost) {
            static_cast<void>(persist([&] { return detach(device, *queue); }));
        }
    }
};

/// Lets the layers over the core reach a public type's state.
struct internals {
    static const auto& handle_of(const auto& owner) { return owner.handle_; }

    template <class Public, class... Parts>
    static Public make(Parts... parts) {
        return Public(std::move(parts)...);
    }
};

template <backend B>
using device_handle = ref<device_state<B>, owns_handle>;

/// A handle to a queue or heap, which also keeps its device.
template <backend B, class State>
class handle {
public:
    handle(device_handle<B> device, State& state) : device_(std::move(device)), state_(&state) {}

    handle(const handle&) = default;
    handle(handle&&) noexcept = default;
    ~handle() = default;

    // Swaps, so that the old state is dropped before its device.
    handle& operator=(handle other) noexcept {
        std::swap(device_, other.device_);
        std::swap(state_, other.state_);
        return *this;
    }

    [[nodiscard]] device_state<B>* device() const noexcept { return device_.get(); }
    [[nodiscard]] State* get() const noexcept { return state_.get(); }
    bool operator==(const handle&) const = default;

    /// Runs `action(device, state)`, and reports a failure as coming from `call`.
    template <class Action>
    auto run(const char* call, Action action) const {
        return run_letting_throw(call, [&](device_state<B>& owner, State& state) {
            return attempt([&] { return action(owner, state); });
        });
    }

    /// The same, for an action that runs the caller's code, whose exceptions are the caller's.
    template <class Action>
    auto run_letting_throw(const char* call, Action action) const {
        using outcome_type = decltype(action(*device_, *state_));
        outcome_type outcome = state_ ? action(*device_, *state_) : outcome_type(moved_from());
        if (!outcome) [[unlikely]] {
            blame(outcome, call);
        }
        return outcome;
    }

    /// `run` with `action(device, lock, state)`, under the device's lock.
    template <class Action>
    auto run_locked(const char* call, Action action) const {
        return run(call, [&](device_state<B>& owner, State& state) {
            device_lock lock(owner.mutex);
            return action(owner, lock, state);
        });
    }

private:
    device_handle<B> device_;
    ref<State, owns_handle> state_;
};

} // namespace umem::detail
