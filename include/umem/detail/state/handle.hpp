// Runs calls through the public types' handles, and ends what has lost its last one.
#pragma once

#include <umem/detail/handles.hpp>
#include <umem/detail/release/teardown.hpp>

#include <memory>
#include <type_traits>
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
            device_state<B>* device = heap->device;
            heap->tell(activity::drop_heap);
            heap->mark_dropped(); // Others may now delete it.
            drop(device);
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

template <class State, class Role>
std::atomic<std::size_t>& opaque<State, Role>::count(State& state) noexcept {
    return Role::count(state);
}

template <class State, class Role>
void opaque<State, Role>::drop(State* state) noexcept {
    Role::drop(state);
}

template <backend B, class State>
template <class Action>
auto handle<B, State>::run(const char* call, Action action) const {
    using outcome_type = decltype(action(*device_, *state_));
    outcome_type outcome =
        state_ ? attempt([&] { return action(*device_, *state_); }) : outcome_type(moved_from());
    if (!outcome) [[unlikely]] {
        blame(outcome, call);
    }
    return outcome;
}

template <backend B, class State>
template <class Action>
auto handle<B, State>::run_locked(const char* call, Action action) const {
    return run(call, [&](device_state<B>& owner, State& state) {
        device_lock lock(owner.mutex);
        return action(owner, lock, state);
    });
}

/// The same, with `action(device, lock)`.
template <backend B, class Action>
auto run_locked(const device_handle<B>& device, const char* call, Action action)
    -> std::invoke_result_t<Action&, device_state<B>&, device_lock&> {
    if (!device) {
        return moved_from().from(call);
    }
    device_lock lock(device->mutex);
    return public_call(call, [&] { return action(*device, lock); });
}

} // namespace umem::detail
