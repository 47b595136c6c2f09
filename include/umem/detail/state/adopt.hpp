// Adds queues and heaps to a device.
#pragma once

#include <umem/detail/release/tidy.hpp>
#include <umem/policy/concept.hpp>

namespace umem::detail {

template <backend B>
result<queue_state<B>*> adopt_queue(device_state<B>& device, typename B::queue_type native) {
    UMEM_TRY(device.calls.require_open());
    UMEM_TRY(sweep(device));
    native = B::canonical(native);
    // What is attached has not been destroyed, so an equal handle is the same queue.
    if (const auto known = device.attached.find(native); known != device.attached.end()) {
        return known->second;
    }
    const result<queue_traits> traits = device.calls.adopt_queue(native);
    UMEM_TRY(traits);
    queue_state<B>& queue =
        *device.queues.emplace_back(make_ref<queue_state<B>>(device.calls, native, traits.value()));
    queue.device = &device;
    queue.bit = std::uint64_t{1} << (device.queues_adopted++ % 64);
    if (!queue.is_thread_bound()) {
        device.attached.emplace(native, &queue);
    }
    if (queue.is_default()) {
        device.default_queue = &queue;
    }
    return &queue;
}

/// The device has its own queue.
template <backend B>
heap_state<B>& emplace_heap(device_state<B>& device, const memory_plan& plan,
                            heap_options options) {
    const auto max_slab = static_cast<std::size_t>(
        std::min<std::uint64_t>(device.calls.offers().max_allocation_bytes, max_slab_size));
    options.group = {};
    heap_state<B>& heap = *device.heaps.emplace_back(make_ref<heap_state<B>>(
        device.slabs, plan, options, max_slab / slab_alignment * slab_alignment));
    heap.drop_signal = &device.handles_dropped;
    if (!options.named_only) {
        device.public_heaps.push_back(&heap);
    }
    if (options.max_bytes != unlimited) {
        device.limited_heaps.push_back(&heap);
    }
    if (options.max_cached_bytes != unlimited) {
        enlist(device.untidy_heaps, heap, heap.listed_untidy);
    }
    return heap;
}

template <backend B>
result<heap_state<B>*> add_heap(device_state<B>& device, device_lock& lock, const memory_plan& plan,
                                const heap_options& options) {
    if (options.max_bytes < min_slab_size) {
        return fail(errc::invalid_argument, "max_bytes is ", options.max_bytes,
                    ", but a heap needs at least ", min_slab_size);
    }
    UMEM_TRY(device.calls.require_open());
    if (!device.callers.includes_this_thread()) {
        UMEM_TRY(tidy(device, lock, stall::past_limit));
        UMEM_TRY(device.calls.require_open());
    }
    UMEM_TRY(ensure_own_queue(device, device.own_queue));
    device.calls.set_probe_queue(device.own_queue->native());
    if (plan.kind == memory_kind::system) {
        device.zero_copy.store(true, std::memory_order_relaxed);
    }
    return &emplace_heap(device, plan, options);
}

} // namespace umem::detail
