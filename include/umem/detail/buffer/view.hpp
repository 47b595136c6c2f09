// Gets part of a buffer ready for the host.
#pragma once

#include <umem/detail/buffer/moves.hpp>
#include <umem/detail/growth/allocate.hpp>
#include <umem/detail/ordering/drain.hpp>

#include <algorithm>
#include <vector>

namespace umem::detail {

/// Opens one view. No submit can name the buffer meanwhile, and no other view can open.
template <backend B>
class view_opener {
public:
    view_opener(device_lock& lock, buffer_state<B>& buffer, access mode, range part)
        : device_(&buffer.owner()), lock_(&lock), buffer_(&buffer), mode_(mode), part_(part) {}

    result<void> run(call_site where) {
        buffer_state<B>& buffer = *buffer_;
        UMEM_TRY(ensure_host_side(where));
        if (mode_ != access::discard) {
            stale_ = buffer.sides.runs_of(newer::device, part_);
        }
        UMEM_TRY(wait_for_work());
        UMEM_TRY(download(*device_->own_queue));
        if (mode_ != access::read) {
            buffer.note_write(part_, newer::host);
        }
        return {};
    }

private:
    result<void> ensure_host_side(call_site where) {
        buffer_state<B>& buffer = *buffer_;
        if (!buffer.has_two_sides()) {
            return {};
        }
        heap_state<B>& staging = *buffer.heap->buffer_staging;
        if (buffer.on_host == nullptr) {
            const result<void*> made = device_->unlocked(*lock_, [&] {
                return allocate(*device_, staging, buffer.bytes,
                                std::size_t{1} << buffer.alignment_log2, where);
            });
            UMEM_TRY(made);
            buffer.on_host = static_cast<std::byte*>(made.value());
        }
        if (staging.checks) {
            staging.checks->set_block_taken(buffer.on_host, std::nullopt);
        }
        return {};
    }

    /// A view that reads need not wait for readers, unless the sides may not share the memory.
    [[nodiscard]] tick awaited(const buffer_use<B>& user) const {
        const bool shares = mode_ == access::read && !buffer_->blocks().solitary;
        return shares ? user.last_write : user.last;
    }

    [[nodiscard]] std::vector<buffer_use<B>> unfinished() const {
        std::vector<buffer_use<B>> users;
        for (const buffer_use<B>& user : buffer_->uses) {
            if (!user.queue->has_ended(awaited(user))) {
                users.push_back(user);
            }
        }
        return users;
    }

    /// True if a download can follow the work on its own queue, so that one wait does for both.
    [[nodiscard]] bool can_follow(const buffer_use<B>& user) const {
        const queue_state<B>& queue = *user.queue;
        return !stale_.empty() && queue.ends_with(user.last) && queue.is_attached() &&
               !queue.has_open_submit() && !queue.marks_each_submit() &&
               std::all_of(buffer_->uses.begin(), buffer_->uses.end(), [&](const auto& other) {
                   // The work itself is behind any upload.
                   return other.queue == user.queue || other.queue->has_ended(awaited(other)) ||
                          (other.queue == device_->own_queue && other.last < user.last);
               });
    }

    result<void> wait_for_work() {
        const std::vector<buffer_use<B>> users = unfinished();
        if (users.empty()) {
            return {};
        }
        const auto latest =
            std::max_element(users.begin(), users.end(),
                             [](const auto& a, const auto& b) { return a.last < b.last; });
        if (can_follow(*latest)) {
            UMEM_TRY(device_->require_outside_callable("wait for a buffer"));
            UMEM_TRY(latest->queue->require_not_capturing());
            UMEM_TRY(download(*latest->queue));
        }
        drain<B> wait(*device_, false);
        bool any = false;
        for (const buffer_use<B>& user : users) {
            if (!user.queue->has_ended(awaited(user))) {
                wait.add_fence(*user.queue, awaited(user), {});
                any = true;
            }
        }
        UMEM_TRY(any ? wait.run(*lock_) : result<void>{});
        for (const buffer_use<B>& user : users) {
            UMEM_TRY(user.queue->unreported.take());
        }
        return {};
    }

    result<void> download(queue_state<B>& lane) {
        if (stale_.empty()) {
            return {};
        }
        const result<fence<B>> end =
            enqueue_moves<B>(*device_, lane, {{buffer_, stale_}}, direction::to_host);
        UMEM_TRY(end);
        const tick at = lane.submitted();
        UMEM_TRY(lane.flush());
        UMEM_TRY(wait_unlocked<B>(*device_, *lock_, {end.value()}));
        lane.complete(at);
        if (end.value()->has_failed()) {
            UMEM_TRY(lane.unreported.take());
            return end.value()->outcome();
        }
        for (const range& run : std::exchange(stale_, {})) {
            buffer_->sides.assign(run, newer::neither);
        }
        return {};
    }

    device_state<B>* device_;
    device_lock* lock_;
    buffer_state<B>* buffer_;
    access mode_;
    range part_;
    std::vector<range> stale_; // What must still come from the device.
};

/// Counts one more open view, and returns where `part` is on the host.
template <backend B>
result<std::byte*> open_view(buffer_state<B>& buffer, access mode, range part, call_site where) {
    device_state<B>& device = buffer.owner();
    device_lock lock(device.mutex);
    if (buffer.opening) [[unlikely]] {
        UMEM_TRY(device.require_outside_callable("wait for a buffer"));
        device.await(lock, [&] { return !buffer.opening; });
    }
    UMEM_TRY(device.calls.require_open());
    buffer.views.fetch_add(1, std::memory_order_relaxed);
    if (part.empty()) {
        return nullptr;
    }
    buffer.opening = true;
    const result<void> opened = view_opener<B>(lock, buffer, mode, part).run(where);
    buffer.opening = false;
    if (!opened) {
        buffer.views.fetch_sub(1, std::memory_order_relaxed);
        return opened.error();
    }
    return (buffer.has_two_sides() ? buffer.on_host : buffer.on_device) + part.begin;
}

template <backend B>
void close_view(buffer_state<B>& buffer) noexcept {
    buffer.views.fetch_sub(1, std::memory_order_release);
}

} // namespace umem::detail
