// Keeps copies through ordinary host memory in order, on a driver that `reads_host_early`.
#pragma once

#include <umem/detail/ordering/host_task.hpp>

#include <algorithm>
#include <memory>

namespace umem::detail {

/// The latest submit on `queue` copies to `addresses`.
template <backend B>
[[gnu::noinline]] void note_download(device_state<B>& device, queue_state<B>& queue,
                                     range addresses) {
    const std::lock_guard lock(device.mutex);
    queue.downloaded =
        queue.has_ended(queue.last_download) ? addresses : queue.downloaded.with(addresses);
    queue.last_download = queue.submitted();
}

/// If a pending copy may write `addresses`, puts a host task on the queue. The driver looks at no
/// later command until that has run.
template <backend B>
[[gnu::noinline]] result<void> hold_behind_downloads(device_state<B>& device, queue_state<B>& queue,
                                                     range addresses) {
    const auto nothing = [] {};
    device_lock lock(device.mutex);
    bool pending = false;
    for (queue_state<B>* other : device.busy_queues) {
        if (!other->has_ended(other->last_download) && other->downloaded.overlaps(addresses)) {
            UMEM_TRY(other->poll());
            pending = pending || !other->has_ended(other->last_download);
        }
    }
    if (!pending) {
        return {};
    }
    std::unique_ptr<task_body> body = std::make_unique<task_of<decltype(nothing)>>(nothing);
    return append_task(device, lock, queue, std::span<const use>{}, body);
}

} // namespace umem::detail
