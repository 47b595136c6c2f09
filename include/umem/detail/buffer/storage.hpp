// Chooses the memory that a heap's buffers lie in.
#pragma once

#include <umem/detail/state/add_heap.hpp>

#include <optional>

namespace umem::detail {

/// The memory that both sides use in place for the buffers of a heap, or none if each side should
/// have its own.
template <backend B>
std::optional<memory_kind> shared_buffer_kind(const capabilities& offered,
                                              const heap_state<B>& heap) {
    const bool migrates =
        heap.kind == memory_kind::coarse_grain || heap.kind == memory_kind::usm_shared;
    if (!migrates) {
        return is_device_only(heap.kind) ? std::nullopt : std::optional(heap.kind);
    }
    const memory_kind on_host =
        B::traits.usm_pointers_differ && heap.kind == memory_kind::coarse_grain
            ? memory_kind::fine_grain
            : memory_kind::usm_host;
    if (heap.plan.atomics) {
        return heap.kind;
    }
    // A checked heap should behave as it would on a discrete device.
    return offered.integrated && offered[on_host].available && !heap.checks ? std::optional(on_host)
                                                                            : std::nullopt;
}

template <backend B>
[[gnu::noinline]] result<void> add_buffer_heaps(device_state<B>& device, heap_state<B>& heap) {
    const std::lock_guard lock(device.mutex);
    UMEM_TRY(device.calls.require_open());
    if (heap.buffer_blocks.load(std::memory_order_relaxed) != nullptr) {
        return {};
    }
    const capabilities& offered = device.calls.offers();
    const bool checked = heap.options.checked;
    heap_state<B>* blocks = nullptr;
    if (const std::optional<memory_kind> kind = shared_buffer_kind(offered, heap)) {
        blocks = &emplace_hidden_heap(
            device, heap, memory_role::buffer,
            {.kind = *kind, .atomics = heap.plan.atomics, .solitary = !offered[*kind].concurrent},
            checked);
    } else {
        // A view of one small buffer must not clash with the copy of its neighbour.
        const memory_kind host =
            offered[memory_kind::staging].concurrent ? memory_kind::staging : memory_kind::system;
        const bool usm =
            heap.kind == memory_kind::usm_shared || heap.kind == memory_kind::usm_device;
        const memory_kind far = usm && offered[memory_kind::usm_device].available
                                    ? memory_kind::usm_device
                                    : memory_kind::device;
        if (heap.buffer_staging == nullptr) { // An earlier call may have failed after this.
            heap.buffer_staging = &emplace_hidden_heap(device, heap, memory_role::buffer_host_side,
                                                       {.kind = host}, checked);
        }
        blocks = &emplace_hidden_heap(device, heap, memory_role::buffer, {.kind = far});
    }
    heap.buffer_blocks.store(blocks, std::memory_order_release);
    return {};
}

} // namespace umem::detail
