// Makes the driver allocate or free while nobody else hands it a pointer, where it needs that.
#pragma once

#include <umem/detail/ordering/turns.hpp>
#include <umem/detail/threads.hpp>

namespace umem::detail {

/// A callable that takes longer is waiting for something, perhaps for this very allocation. It is
/// then not in the driver's look-up of a pointer.
inline constexpr std::chrono::milliseconds patience_with_callables{20};

/// Holds new submits back until other threads' callables have returned.
template <backend B>
[[gnu::noinline]] void await_callables(device_state<B>& device, device_lock& lock) {
    const bool in_callable =
        device.callers.includes_this_thread() && queue_of_this_task(device) == nullptr;
    const auto deadline = std::chrono::steady_clock::now() + patience_with_callables;
    ++device.awaiting_callables;
    device.claims_need_care = true;
    device.await(lock, [&] {
        const unsigned open = device.open_submits + (device.mutex.receipt_is_out() ? 1 : 0);
        return open <= (in_callable ? 1U : 0U) || std::chrono::steady_clock::now() > deadline;
    });
    --device.awaiting_callables;
}

/// Runs `resize()`, which allocates or frees: unlocked, unless `capabilities::allocates_alone`.
/// Then it keeps the lock, since umem's own commands need that, and so does each new submit.
template <backend B, class Resize>
auto resize_driver_memory(device_state<B>& device, device_lock& lock, Resize resize) {
    if (!device.calls.offers().allocates_alone) {
        return device.unlocked(lock, resize);
    }
    await_callables(device, lock);
    return resize();
}

} // namespace umem::detail
