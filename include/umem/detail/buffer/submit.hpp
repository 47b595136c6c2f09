// What a submit does for the buffers that it names.
#pragma once

#include <umem/detail/buffer/moves.hpp>
#include <umem/detail/list_room.hpp>
#include <umem/detail/on_exit.hpp>
#include <umem/detail/ordering/prepare.hpp>

#include <algorithm>
#include <vector>

namespace umem::detail {

/// Marks the end of the queue's latest submit, unless the claims name all of its buffers again.
template <backend B>
result<void> mark_buffers_left_behind(device_state<B>& device, queue_state<B>& queue) {
    const bool all_follow = std::all_of(
        queue.latest_buffers.begin(), queue.latest_buffers.end(), [&](const auto& buffer) {
            return buffer->claimed_after == device.clock ||
                   buffer->handles.load(std::memory_order_relaxed) == 0;
        });
    if (!all_follow && !queue.has_ended(queue.enqueued())) {
        UMEM_TRY(queue.poll_now_and_then());
        UMEM_TRY(queue.has_ended(queue.enqueued()) ? fence<B>{}
                                                   : queue.marker_for(queue.enqueued()));
    }
    return {};
}

/// Uploads go on umem's own queue, so that they overlap running work and wait for none. That is
/// safe because a view that writes has waited for all of its buffer's work.
template <backend B>
result<void> upload_claimed(device_state<B>& device) {
    std::vector<buffer_move<B>> moves;
    on_exit still_needed([&] {
        for (const auto [buffer, mode] : device.buffer_claims) {
            buffer->may_need_upload = buffer->has_two_sides;
        }
    });
    for (const auto [buffer, mode] : device.buffer_claims) {
        if (mode == access::discard || !std::exchange(buffer->may_need_upload, false)) {
            continue;
        }
        std::vector<range> runs = buffer->sides.runs_of(newer::host, {0, buffer->bytes});
        if (!runs.empty()) {
            moves.push_back({ref(buffer), std::move(runs)});
        }
    }
    if (!moves.empty()) {
        const result<fence<B>> end =
            enqueue_moves(device, *device.own_queue, moves, direction::to_device);
        UMEM_TRY(end);
        device.uploads.push_back({end.value(), std::move(moves)});
        device.claims_moved = device.clock;
        set_newer(device.uploads.back().moves, newer::neither);
    }
    still_needed.cancel();
    return {};
}

template <backend B>
result<void> order_behind_moves(device_state<B>& device, queue_state<B>& queue) {
    queue_state<B>& own = *device.own_queue;
    const tick latest = device.claims_moved;
    if (latest <= queue.behind_moves || own.has_ended(latest)) {
        return {};
    }
    const result<fence<B>> end = own.marker_for(latest);
    UMEM_TRY(end);
    UMEM_TRY(own.flush());
    const typename B::event_type event = end.value()->native();
    UMEM_TRY(queue.barrier({&event, 1}));
    queue.behind_moves = latest;
    return {};
}

/// If this fails, every buffer still has its contents.
template <backend B>
UMEM_HOT result<void> prepare_buffers(device_state<B>& device, queue_state<B>& queue) {
    UMEM_TRY(mark_buffers_left_behind(device, queue));
    if (device.buffer_claims.empty()) {
        return {};
    }
    // Here, so that a loop that makes and drops buffers needs no other preparation.
    if (heap_state<B>& blocks = device.buffer_claims[0].buffer->blocks(); blocks.has_mail()) {
        UMEM_TRY(reclaim_before_submit(device, blocks));
    }
    UMEM_TRY(device.uploads.empty() ? result<void>{} : settle_uploads(device));
    UMEM_TRY(device.unreported.take());
    UMEM_TRY(device.claims_upload ? upload_claimed(device) : result<void>{});
    return order_behind_moves(device, queue);
}

/// After this, `note_buffers` cannot fail.
template <backend B>
UMEM_HOT void reserve_buffers(device_state<B>& device, queue_state<B>& queue) {
    reserve_for(queue.latest_buffers, device.buffer_claims.size());
    if (device.claims_user != &queue) {
        for (const auto [buffer, mode] : device.buffer_claims) {
            use_of(*buffer, queue);
        }
    }
}

/// Counts the submit at `at` as using the claimed buffers.
template <backend B>
void note_buffers(device_state<B>& device, queue_state<B>& queue, tick at) {
    std::vector<ref<buffer_state<B>>>& latest = queue.latest_buffers;
    latest.resize(device.buffer_claims.size());
    queue.update_plainness();
    auto noted = latest.begin();
    for (const auto [buffer, mode] : device.buffer_claims) {
        if (noted->get() != buffer) {
            *noted = ref(buffer);
        }
        ++noted;
        buffer_use<B>& user = use_of(*buffer, queue);
        user.last = at;
        if (mode != access::read) {
            user.last_write = at;
            buffer->note_write({0, buffer->bytes}, newer::device);
            buffer->may_need_upload = false;
        }
    }
}

} // namespace umem::detail
