// Notes what captured submits could use, so that it stays valid for the graph's replays.
#pragma once

#include <umem/detail/list_room.hpp>
#include <umem/detail/ordering/wanted.hpp>

#include <algorithm>
#include <memory>

namespace umem::detail {

template <backend B>
graph_hold& hold_of(device_state<B>& device, capture_state<B>& capture, heap_state<B>& heap) {
    collect_frees(device, heap); // Earlier frees are none of this submit's business.
    const auto found =
        std::find_if(heap.graph_holds.begin(), heap.graph_holds.end(),
                     [&](const graph_hold& hold) { return hold.graph == capture.token; });
    if (found != heap.graph_holds.end()) {
        return *found;
    }
    reserve_one_more(capture.heaps);
    heap.graph_holds.push_back({capture.token});
    capture.heaps.emplace_back(&heap);
    heap.update_deferral();
    return heap.graph_holds.back();
}

/// `device.claims` are those of `uses`.
template <backend B>
void note_captured(device_state<B>& device, capture_state<B>& capture, const use_list& uses) {
    capture.uses_host = capture.uses_host || device.claims_host;
    for (const auto [buffer, mode] : device.buffer_claims) {
        // A replay moves it as one submit would that does all that the graph does.
        auto& noted =
            capture.buffers.try_emplace(buffer, buffer_handle<B>(buffer), mode).first->second;
        noted.second = noted.second == access::read && mode != access::read ? access::read_write
                                                                            : noted.second;
    }
    for (const auto [heap, record] : device.claims) {
        if (!heap->nameable) {
            continue;
        }
        graph_hold& hold = hold_of(device, capture, *heap);
        hold.covers_all = hold.covers_all || record == nullptr;
    }
    for (const use& named : uses.value_or(std::span<const use>{})) {
        if (const std::optional<found_block> found = device.slabs.find(named.pointer())) {
            hold_of(device, capture, heap_of<B>(*found->where.home))
                .runs.emplace(address_of(found->where.address()), found->where.bytes.size());
        }
    }
}

/// Narrows a hold on a whole heap to the blocks that it has now.
template <backend B>
void cover_present_blocks(heap_state<B>& heap, graph_hold& hold) {

    heap.flush_caches();
    decltype(hold.runs) runs;
    for (slab* record : heap.slabs()) {
        heap.inspect(*record, [&](const free_space& space) {
            space.for_each_used([&](range used) {
                runs.emplace(address_of(record->base()) + used.begin, used.size());
            });
        });
    }
    hold.runs = std::move(runs);
    hold.covers_all = false;
}

/// Marks the queue's work so far, since nothing can while the capture lasts.
template <backend B>
result<void> begin_capture(device_state<B>& device, queue_state<B>& queue) {
    if (queue.capture) {
        return fail(errc::capturing, "the queue is in a capture already");
    }
    UMEM_TRY(queue.require_own_thread());
    collect_frees_on(device, queue);
    UMEM_TRY(queue.expect_capture());
    queue.capture = std::make_unique<capture_state<B>>();
    queue.update_plainness();
    return {};
}

template <backend B>
std::vector<use> replay_uses(const capture_state<B>& capture) {
    std::vector<use> uses;
    uses.reserve(capture.heaps.size() + capture.buffers.size() + 1);
    for (const auto& heap : capture.heaps) {
        uses.emplace_back(*static_cast<block_pool*>(heap.get()), access::read_write);
    }
    for (const auto& [buffer, noted] : capture.buffers) {
        uses.emplace_back(*static_cast<buffer_base*>(buffer), noted.second);
    }
    if (capture.uses_host) {
        uses.emplace_back(nullptr, access::read_write);
    }
    return uses;
}

template <backend B>
result<std::unique_ptr<capture_state<B>>> end_capture(device_state<B>& device,
                                                      queue_state<B>& queue) {
    if (!queue.capture) {
        return fail(errc::invalid_argument, "the queue is in no capture");
    }
    for (const ref<heap_state<B>>& heap : queue.capture->heaps) {
        if (graph_hold& hold = hold_of(device, *queue.capture, *heap); hold.covers_all) {
            cover_present_blocks(*heap, hold);
        }
    }
    queue.capture->replay_uses = replay_uses(*queue.capture);
    std::unique_ptr<capture_state<B>> ended = std::move(queue.capture);
    queue.update_plainness();
    return ended;
}

} // namespace umem::detail
