// Adds queues to a device.
#pragma once

#include <umem/detail/list_room.hpp>
#include <umem/detail/on_exit.hpp>
#include <umem/detail/release/tidy.hpp>

namespace umem::detail {

template <backend B>
result<queue_state<B>*> adopt_queue(device_state<B>& device, typename B::queue_type native) {
    UMEM_TRY(device.calls.require_open());
    constexpr std::size_t looks = 2; // Keeps up with the drops, however many are still busy.
    UMEM_TRY(sweep(device, looks));
    native = backend_calls<B>::canonical(native);
    // What is attached has not been destroyed, so an equal handle is the same queue.
    if (const auto known = device.attached.find(native); known != device.attached.end()) {
        return known->second;
    }
    reserve_one_more(device.queues);
    const result<queue_traits> traits = device.calls.adopt_queue(native);
    UMEM_TRY(traits);
    on_exit release([&] {
        device.calls.unless_abandoned(
            [&](backend_calls<B>& calls) { calls.release_queue(native); });
    });
    const auto made = make_ref<queue_state<B>>(device.calls, native, traits.value());
    if (!made->is_thread_bound()) {
        device.attached.emplace(native, made.get());
    }
    release.cancel();
    queue_state<B>& queue = keep_in(device.queues, made);
    queue.device = &device;
    queue.is_observed = !device.observers.empty();
    queue.update_plainness();
    queue.bit = std::uint64_t{1} << (device.queues_adopted++ % 64);
    queue.number = device.queues_adopted;
    if (queue.is_default()) {
        device.default_queue = &queue;
    }
    return &queue;
}

} // namespace umem::detail
