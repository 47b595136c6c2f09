// Taking turns on a queue that is not thread-safe.
#pragma once

#include <umem/detail/state/device_state.hpp>

#include <thread>

namespace umem::detail {

/// True if the thread that has `queue` waits, perhaps through others, for one that this thread has.
template <backend B>
bool waits_for_this_thread(const device_state<B>& device, const queue_state<B>* queue) {
    for (std::size_t steps = device.awaited_turns.size(); steps > 0; --steps) {
        const auto awaited = device.awaited_turns.find(queue->borrower());
        if (awaited == device.awaited_turns.end() || !awaited->second->has_open_submit()) {
            return false;
        }
        queue = awaited->second;
        if (queue->borrower() == std::this_thread::get_id()) {
            return true;
        }
    }
    return false;
}

/// Waits until no other thread is in a callable on `queue`, if it takes one thread at a time.
template <backend B>
result<void> await_turn(device_state<B>& device, device_lock& lock, const queue_state<B>& queue) {
    if (!queue.is_lent()) [[likely]] {
        return {};
    }
    device.awaited_turns[std::this_thread::get_id()] = &queue;
    device.await(lock, [&] {
        return !queue.is_lent() || (queue.takes_turns() && waits_for_this_thread(device, &queue));
    });
    device.awaited_turns.erase(std::this_thread::get_id());
    if (queue.is_lent()) {
        return fail(errc::inside_callable,
                    "this would deadlock: another thread's callable has the ",
                    "command list, and waits for one that this thread's callable has");
    }
    return {};
}

} // namespace umem::detail
