// Gets part of a buffer ready for the host.
#pragma once

#include <umem/detail/buffer/moves.hpp>
#include <umem/detail/growth/allocate.hpp>
#include <umem/detail/ordering/drain.hpp>

#include <algorithm>
#include <vector>

namespace umem::detail {

/// Called with no lock, by the one thread that may open a view.
template <backend B>
result<void*> allocate_host_side(const buffer_state<B>& buffer, call_site where) {
    return allocate(buffer.owner(), *buffer.heap->buffer_staging, buffer.bytes,
                    std::size_t{1} << buffer.alignment_log2, where);
}

/// Where to write all of a buffer that no other thread or submit has seen, which needs no lock.
template <backend B>
result<std::byte*> open_new(buffer_state<B>& buffer, call_site where) {
    if (!buffer.has_two_sides || buffer.bytes == 0) {
        return buffer.on_device;
    }
    const result<void*> made = allocate_host_side(buffer, where);
    UMEM_TRY(made);
    buffer.set_host_side(made.value());
    buffer.set_newer({0, buffer.bytes}, newer::host);
    return buffer.on_host;
}

/// Opens one view. No submit can name the buffer meanwhile, and no other view can open.
template <backend B>
class view_opener {
public:
    view_opener(device_lock& lock, buffer_state<B>& buffer, access mode, range part)
        : device_(&buffer.owner()), lock_(&lock), buffer_(&buffer), mode_(mode), part_(part) {}

    result<void> run(call_site where) {
        buffer_state<B>& buffer = *buffer_;
        UMEM_TRY(ensure_host_side(where));
        UMEM_TRY(wait_for_work());
        UMEM_TRY(settle_uploads(*device_));
        UMEM_TRY(device_->unreported.take());
        find_stale();
        UMEM_TRY(download(*device_->own_queue));
        if (mode_ != access::read) {
            buffer.note_write(part_, newer::host);
        }
        return {};
    }

private:
    void find_stale() {
        if (mode_ != access::discard) {
            stale_ = buffer_->sides.runs_of(newer::device, part_);
        }
    }

    result<void> ensure_host_side(call_site where) {
        buffer_state<B>& buffer = *buffer_;
        if (!buffer.has_two_sides) {
            return {};
        }
        heap_state<B>& staging = *buffer.heap->buffer_staging;
        if (buffer.on_host == nullptr) {
            const result<void*> made =
                device_->unlocked(*lock_, [&] { return allocate_host_side(buffer, where); });
            UMEM_TRY(made);
            buffer.set_host_side(made.value());
        }
        if (staging.checks) {
            staging.checks->set_block_taken(buffer.on_host, std::nullopt);
        }
        return {};
    }

    /// A view that reads need not wait for readers, unless the sides may not share the memory.
    [[nodiscard]] tick awaited(const buffer_use<B>& user) const {
        const bool shares =
            mode_ == access::read && (buffer_->has_two_sides || !buffer_->blocks().solitary);
        return shares ? user.last_write : user.last;
    }

    [[nodiscard]] std::vector<buffer_use<B>> unfinished() const {
        std::vector<buffer_use<B>> users;
        for (const buffer_use<B>& user : buffer_->uses.items()) {
            if (!user.queue->has_ended(awaited(user))) {
                users.push_back(user);
            }
        }
        return users;
    }

    /// True if a download can follow the work on its own queue, so that one wait does for both.
    /// One that blocks would keep the lock until that work has ended.
    [[nodiscard]] bool can_follow(const buffer_use<B>& user) const {
        const queue_state<B>& queue = *user.queue;
        return !stale_.empty() && queue.ends_with(awaited(user)) && queue.is_attached() &&
               !queue.has_open_submit() && !queue.marks_each_submit() &&
               !device_->calls.offers().device_kind_is_shared;
    }

    /// A host task may not wait, but the work before it has ended, as its marker tells.
    result<void> require_no_wait(const std::vector<buffer_use<B>>& users) {
        for (const buffer_use<B>& user : users) {
            UMEM_TRY(user.queue->poll());
        }
        return unfinished().empty() ? result<void>{}
                                    : device_->require_outside_callable("wait for a buffer");
    }

    result<void> wait_for_work() {
        const std::vector<buffer_use<B>> users = unfinished();
        if (users.empty()) {
            return wait_for_moves();
        }
        find_stale();
        if (device_->callers.includes_this_thread()) {
            UMEM_TRY(require_no_wait(users));
        } else if (users.size() == 1 && can_follow(users[0])) {
            UMEM_TRY(users[0].queue->require_not_capturing());
            UMEM_TRY(download(*users[0].queue));
        } else {
            drain<B> wait(*device_, false);
            for (const buffer_use<B>& user : users) {
                wait.add_fence(*user.queue, awaited(user), {});
            }
            UMEM_TRY(wait.run(*lock_));
        }
        for (const buffer_use<B>& user : users) {
            UMEM_TRY(take_unreported(*user.queue));
        }
        return wait_for_moves();
    }

    /// An upload may be reading what the view will write. It waits for no other queue.
    result<void> wait_for_moves() {
        queue_state<B>& own = *device_->own_queue;
        const tick until = buffer_->moved;
        if (mode_ == access::read || own.has_ended(until)) {
            return {};
        }
        const result<fence<B>> end = own.marker_for(until);
        UMEM_TRY(end);
        return wait_on(own, end.value(), until);
    }

    result<void> wait_on(queue_state<B>& lane, const fence<B>& end, tick until) {
        UMEM_TRY(lane.flush());
        UMEM_TRY(wait_unlocked<B>(*device_, *lock_, {end}));
        lane.complete(until);
        return {};
    }

    result<void> download(queue_state<B>& lane) {
        if (stale_.empty()) {
            return {};
        }
        const result<fence<B>> end =
            enqueue_moves<B>(*device_, lane, {{ref(buffer_), stale_}}, direction::to_host);
        UMEM_TRY(end);
        UMEM_TRY(wait_on(lane, end.value(), lane.submitted()));
        if (end.value()->has_failed()) {
            static_cast<void>(take_unreported(lane)); // It is this one, or its cause.
            return end.value()->outcome();
        }
        for (const range& run : std::exchange(stale_, {})) {
            buffer_->set_newer(run, newer::neither);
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

/// Half of what the count holds, which leaves room for write-backs.
inline constexpr std::uint32_t max_open_views = 1U << 31U;

/// Counts one more open view, and returns where `part` is on the host.
template <backend B>
result<std::byte*> open_view(buffer_state<B>& buffer, access mode, range part, call_site where) {
    device_state<B>& device = buffer.owner();
    device_lock lock(device.mutex);
    UMEM_TRY(buffer.opening ? device.require_outside_callable("wait for a buffer")
                            : result<void>{});
    const turn_at alone(device, lock, buffer.opening);
    UMEM_TRY(device.calls.require_open());
    if (buffer.views.load(std::memory_order_relaxed) >= max_open_views) [[unlikely]] {
        return fail(errc::too_large, "the buffer has ", max_open_views,
                    " open views, which is the limit");
    }
    buffer.views.fetch_add(1, std::memory_order_relaxed);
    if (part.empty()) {
        return nullptr;
    }
    const result<void> opened =
        attempt([&] { return view_opener<B>(lock, buffer, mode, part).run(where); });
    if (!opened) {
        buffer.views.fetch_sub(1, std::memory_order_relaxed);
        return opened.error();
    }
    return (buffer.has_two_sides ? buffer.on_host : buffer.on_device) + part.begin;
}

template <backend B>
void close_view(buffer_state<B>& buffer) noexcept {
    buffer.views.fetch_sub(1, std::memory_order_release);
}

} // namespace umem::detail
