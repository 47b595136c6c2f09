// Gets an object back for its destructor.
#pragma once

#include <umem/detail/ordering/drain.hpp>

namespace umem::detail {

/// Waits for the work that could use `object`, and gives it back. It leaves the queues' failures to
/// the program's own waits, and its own too. A callable or a host task cannot wait, so there the
/// program must have the memory already.
template <backend B>
bool regain(device_state<B>& device, heap_state<B>& heap, const void* object) noexcept {
    device_lock lock(device.mutex);
    if (!device.calls.is_open()) {
        return false;
    }
    if ((heap.users.empty() && heap.held.empty()) || device.callers.includes_this_thread()) {
        return true;
    }
    const result<void> back = persist([&]() -> result<void> {
        drain<B> wait(device, true);
        if (const std::optional<found_block> found = device.slabs.find(object)) {
            wait.add_users_of(*found->where.home);
        }
        return wait.run(lock);
    });
    device.unreported.note(reported_by("~unique_ptr", back));
    return static_cast<bool>(back);
}

} // namespace umem::detail
