// Copies between a buffer's two sides.
#pragma once

#include <umem/detail/ordering/uses.hpp>
#include <umem/detail/release/retire.hpp>

#include <algorithm>
#include <vector>

namespace umem::detail {

template <backend B>
buffer_use<B>& use_of(buffer_state<B>& buffer, queue_state<B>& queue) {
    for (buffer_use<B>& known : buffer.uses) {
        if (known.queue.get() == &queue) {
            return known;
        }
    }
    std::erase_if(buffer.uses,
                  [](const buffer_use<B>& old) { return old.queue->has_ended(old.last); });
    return buffer.uses.emplace_back(buffer_use<B>{ref(&queue)});
}

/// The copies of one buffer, in one direction.
template <backend B>
struct buffer_move {
    buffer_state<B>* buffer;
    std::vector<range> runs;
};

/// Enqueues the moves on an in-order lane, as one submit that names both sides' blocks. Returns
/// their end. If it fails, those that were enqueued still count as work on their buffers.
template <backend B>
result<fence<B>> enqueue_moves(device_state<B>& device, queue_state<B>& lane,
                               const std::vector<buffer_move<B>>& moves, direction way) {
    UMEM_TRY(lane.poll_now_and_then());
    for (const buffer_move<B>& move : moves) {
        collect_frees(device, move.buffer->blocks());
        collect_frees(device, *move.buffer->heap->buffer_staging);
    }
    const tick at = count_submit(device, lane);
    fence<B> end;
    for (const auto& [buffer, runs] : moves) {
        slab& host_slab = *device.slabs.slab_at(buffer->on_host).record;
        for (slab* side : {buffer->device_slab, &host_slab}) {
            note_use(device, use_of(heap_of<B>(*side), lane), at, false);
            note_named(heap_of<B>(*side), *side, lane, at);
        }
        buffer_use<B>& user = use_of(*buffer, lane);
        user.last = at;
        user.last_write = way == direction::to_host ? at : user.last_write;
        buffer->uploaded = way == direction::to_device ? at : buffer->uploaded;
        heap_stats& counters = buffer->blocks().counters;
        for (const range& run : runs) {
            const operand host = operand_in(host_slab, buffer->on_host + run.begin);
            const operand far = operand_in(*buffer->device_slab, buffer->on_device + run.begin);
            const auto copy = [&](B& calls, B::queue_type queue, B::event_type* done) {
                return way == direction::to_host
                           ? calls.copy(queue, host, far, run.size(), {}, done)
                           : calls.copy(queue, far, host, run.size(), {}, done);
            };
            if (&run != &moves.back().runs.back()) {
                UMEM_TRY(lane.run(
                    [&](B& calls, B::queue_type queue) { return copy(calls, queue, nullptr); }));
            } else {
                result<fence<B>> last =
                    lane.enqueue([&](B& calls, B::queue_type queue, B::event_type& done) {
                        return copy(calls, queue, &done);
                    });
                UMEM_TRY(last);
                end = std::move(last).value();
            }
            ++counters.driver_calls;
            (way == direction::to_host ? counters.bytes_to_host : counters.bytes_to_device) +=
                run.size();
        }
    }
    lane.use_as_marker(end);
    return end;
}

} // namespace umem::detail
