// Copies between a buffer's two sides.
#pragma once

#include <umem/detail/on_exit.hpp>
#include <umem/detail/ordering/uses.hpp>
#include <umem/detail/release/retire.hpp>

#include <vector>

namespace umem::detail {

template <backend B>
[[gnu::noinline]] buffer_use<B>& look_up_use(buffer_state<B>& buffer, queue_state<B>& queue) {
    for (buffer_use<B>& known : buffer.uses.items()) {
        if (known.queue.get() == &queue) {
            return known;
        }
    }
    return buffer.uses.add({ref(&queue)},
                           [](const buffer_use<B>& old) { return old.queue->has_ended(old.last); });
}

template <backend B>
UMEM_HOT buffer_use<B>& use_of(buffer_state<B>& buffer, queue_state<B>& queue) {
    buffer_use<B>& only = buffer.uses.only();
    return only.queue.get() == &queue ? only : look_up_use(buffer, queue);
}

/// Counts the copies at `at` as work on both sides' blocks.
template <backend B>
void note_move(device_state<B>& device, queue_state<B>& lane, buffer_state<B>& buffer, tick at) {
    for (slab* side : {buffer.device_slab, buffer.host_slab}) {
        note_use(device, use_of(heap_of<B>(*side), lane), at, false);
        note_named(heap_of<B>(*side), *side, lane, at);
    }
    if (&lane == device.own_queue.get()) {
        buffer.moved = at;
    } else {
        buffer_use<B>& user = use_of(buffer, lane);
        user.last = at;
        user.last_write = at;
    }
}

/// Enqueues one copy. It gets an event, which is behind the earlier ones too, if `end` is set.
template <backend B>
result<void> enqueue_run(queue_state<B>& lane, buffer_state<B>& buffer, range run, direction way,
                         fence<B>* end) {
    operand host = operand_in(*buffer.host_slab, buffer.on_host + run.begin);
    host.must_not_block = host.kind == memory_kind::system;
    const operand far = operand_in(*buffer.device_slab, buffer.on_device + run.begin);
    const bool down = way == direction::to_host;
    const auto copy = [&](backend_calls<B>& calls, B::queue_type queue, B::event_type* done) {
        return calls.copy(queue, down ? host : far, down ? far : host, run.size(), {}, done);
    };
    if (end == nullptr) {
        UMEM_TRY(lane.run([&](backend_calls<B>& calls, B::queue_type queue) {
            return copy(calls, queue, nullptr);
        }));
    } else {
        result<fence<B>> last =
            lane.enqueue([&](backend_calls<B>& calls, B::queue_type queue, B::event_type& done) {
                return copy(calls, queue, &done);
            });
        UMEM_TRY(last);
        *end = std::move(last).value();
    }
    heap_stats& counters = buffer.blocks().counters;
    ++counters.driver_calls;
    (down ? counters.bytes_to_host : counters.bytes_to_device) += run.size();
    buffer.blocks().tell(down ? activity::download : activity::upload, buffer.on_device + run.begin,
                         run.size(), lane.number);
    return {};
}

/// Enqueues the moves on an in-order lane, as one submit. Returns their end. If it fails, those
/// that were enqueued still count as work on their buffers.
template <backend B>
result<fence<B>> enqueue_moves(device_state<B>& device, queue_state<B>& lane,
                               const std::vector<buffer_move<B>>& moves, direction way) {
    UMEM_TRY(lane.keep_order());
    UMEM_TRY(lane.poll_now_and_then());
    for (const buffer_move<B>& move : moves) {
        collect_frees(device, move.buffer->blocks());
        collect_frees(device, *move.buffer->heap->buffer_staging);
    }
    const tick at = count_submit(device, lane);
    on_exit unfinished([&] { lane.lose_order(); });
    fence<B> end;
    for (const auto& [buffer, runs] : moves) {
        note_move(device, lane, *buffer, at);
        for (const range& run : runs) {
            const bool last = &run == &moves.back().runs.back();
            UMEM_TRY(enqueue_run(lane, *buffer, run, way, last ? &end : nullptr));
        }
    }
    unfinished.cancel();
    lane.use_as_marker(end);
    return end;
}

template <backend B>
void set_newer(const std::vector<buffer_move<B>>& moves, newer side) {
    for (const auto& [buffer, runs] : moves) {
        for (const range& run : runs) {
            buffer->set_newer(run, side);
        }
    }
}

/// Forgets the uploads that have ended. One that failed is undone, and kept for the next caller.
template <backend B>
result<void> settle_uploads(device_state<B>& device) {
    for (; !device.uploads.empty(); device.uploads.pop_front()) {
        const buffer_upload<B>& oldest = device.uploads.front();
        UMEM_TRY(device.own_queue->flush());
        UMEM_TRY(oldest.end->poll());
        if (!oldest.end->has_ended()) {
            break;
        }
        if (oldest.end->has_failed()) [[unlikely]] {
            set_newer(oldest.moves, newer::host);
            device.unreported.note(oldest.end->outcome());
        }
    }
    return {};
}

} // namespace umem::detail
