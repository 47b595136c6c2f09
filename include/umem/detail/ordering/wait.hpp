// Waits for a queue, a block or the whole device.
#pragma once

#include <umem/detail/ordering/drain.hpp>

#include <optional>
#include <vector>

namespace umem::detail {

struct wait_scope {
    bool remaps = true;
    bool foreign_work = true; ///< It also waits for what was enqueued without umem.
};

/// A failure of the wait itself comes before any that was kept.
template <backend B>
result<void> finish_queue(device_state<B>& device, device_lock& lock, queue_state<B>& queue,
                          wait_scope scope, const fence<B>& last = {}) {
    UMEM_TRY(device.calls.require_open());
    if (scope.foreign_work && !last) {
        collect_frees_on(device, queue);
    }
    drain<B> wait(device, scope.remaps);
    wait.add_queue_and_implied(queue, scope.foreign_work, last);
    UMEM_TRY(wait.run(lock));
    return take_unreported(device, queue);
}

/// Waits for the work that could use the block or registered range at `pointer`.
template <backend B>
result<void> finish_using(device_state<B>& device, device_lock& lock, const void* pointer) {
    UMEM_TRY(device.calls.require_open());
    drain<B> wait(device, true);
    if (const registered_range* range = find_range(device, pointer)) {
        wait.add_users_of(*range);
        if (const std::optional<found_block> mirror = device.slabs.find(range->mirror.pointer)) {
            wait.add_users_of(*mirror->where.home);
        }
    } else if (const std::optional<found_block> found = device.slabs.find(pointer)) {
        wait.add_users_of(*found->where.home);
    } else if (pointer != nullptr && is_zero_copy(device, pointer)) {
        wait.add_users_of_host();
    } else {
        return fail(errc::unknown_pointer, pointer, " is not in a live block of this device");
    }
    UMEM_TRY(wait.run(lock));
    return wait.take_failure();
}

/// Waits for everything submitted to the device.
template <backend B>
result<void> finish_device(device_state<B>& device, device_lock& lock) {
    UMEM_TRY(device.calls.require_open());
    collect_all_frees(device);
    forget_idle_queues(device);
    drain<B> wait(device, true);
    std::vector<ref<queue_state<B>>> queues;
    for (queue_state<B>* queue : device.busy_queues) {
        if (queue != device.own_queue.get()) {
            queues.emplace_back(queue);
            wait.add_queue(*queue, false);
        }
    }
    UMEM_TRY(wait.run(lock));
    if (B::traits.free_waits_for_device) {
        UMEM_TRY(tidy(device, lock, stall::always));
    }
    for (const ref<queue_state<B>>& queue : queues) {
        UMEM_TRY(take_unreported(*queue));
    }
    UMEM_TRY(device.orphaned.take());
    return device.unreported.take();
}

} // namespace umem::detail
