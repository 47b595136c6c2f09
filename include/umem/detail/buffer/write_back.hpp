// Buffers that were made over the caller's memory.
#pragma once

#include <umem/detail/buffer/view.hpp>

#include <cstring>
#include <memory>
#include <vector>

namespace umem::detail {

template <backend B>
void set_origin(buffer_state<B>& buffer, void* data) {
    buffer.origin = std::make_unique<buffer_origin>(buffer_origin{static_cast<std::byte*>(data)});
    const std::lock_guard lock(buffer.owner().mutex);
    buffer.owner().write_back_buffers.insert(&buffer);
}

template <backend B>
result<void> copy_changes_to_origin(buffer_state<B>& buffer) {
    device_state<B>& device = buffer.owner();
    device_lock lock(device.mutex);
    UMEM_TRY(buffer.origin->writing_back ? device.require_outside_callable("wait for a buffer")
                                         : result<void>{});
    const turn_at alone(device, lock, buffer.origin->writing_back);
    // An open view may write more, and a later one widens it again.
    const range changed = buffer.origin->changed;
    if (++buffer.views == 1) {
        buffer.origin->changed = {};
    }
    lock.unlock();
    const result<std::byte*> source =
        changed.empty() ? nullptr : open_view(buffer, access::read, changed, {});
    if (source && !changed.empty()) {
        std::memcpy(buffer.origin->data + changed.begin, source.value(), changed.size());
        close_view(buffer);
    }
    lock.lock();
    if (!source) {
        buffer.origin->widen(changed);
    }

    close_view(buffer);
    return source ? result<void>{} : source.error();
}

/// Copies what may have changed to the caller's memory.
template <backend B>
result<void> write_back(buffer_state<B>& buffer) {
    if (!buffer.origin) {
        return fail(errc::invalid_argument, "the buffer was not made over the caller's memory");
    }
    return hold_off_shutdown(buffer.owner(), [&] { return copy_changes_to_origin(buffer); });
}

/// For the last time. A first failure may be that of earlier work, which leaves the data there.
template <backend B>
[[gnu::noinline]] void write_back_unattended(buffer_state<B>& buffer) noexcept {
    device_state<B>& device = buffer.owner();
    const result<void> first = write_back(buffer);
    if (!first) {
        static_cast<void>(persist([&] { return write_back(buffer); }));
    }
    const std::lock_guard lock(device.mutex);
    device.write_back_buffers.erase(&buffer);
    device.unreported.note(reported_by("~buffer", first));
}

/// Before a shutdown, which frees their contents. A lost device has none left to save.
template <backend B>
result<void> write_back_all(device_state<B>& device, device_lock& lock) {
    UMEM_TRY(device.require_outside_callable("shut down"));
    std::vector<buffer_handle<B>> buffers;
    buffers.reserve(device.write_back_buffers.size());
    for (buffer_state<B>* buffer : device.write_back_buffers) {
        buffers.push_back(buffer_handle<B>::unless_ending(buffer));
    }
    // One whose last handle has gone is writing itself back.
    device.await(lock, [&] {
        return std::none_of(
            device.write_back_buffers.begin(), device.write_back_buffers.end(),
            [](const buffer_state<B>* buffer) { return buffer->handles.load() == 0; });
    });
    return device.unlocked(lock, [&]() -> result<void> {
        for (const buffer_handle<B>& buffer : std::exchange(buffers, {})) {
            const result<void> written = buffer ? write_back(*buffer) : result<void>{};
            UMEM_TRY(device.calls.is_open() ? written : result<void>{});
        }
        return {};
    });
}

} // namespace umem::detail
