// Freeing blocks.
#pragma once

#include <umem/detail/ordering/submit.hpp>

namespace umem::detail {

/// Says why the pool refused a free.
template <backend B>
[[gnu::cold, gnu::noinline]] result<void> explain_refused_free(device_state<B>& device,
                                                               heap_state<B>& heap, void* pointer,
                                                               bool on_queue = false) {
    if (pointer == nullptr) {
        return {};
    }
    UMEM_TRY(device.calls.require_open());
    const block_pool* owner = device.slabs.slab_at(pointer).layout.owner;
    if (owner != &heap) {
        return fail(errc::unknown_pointer, pointer,
                    owner != nullptr ? " belongs to another heap" : " is not in this heap");
    }
    const std::optional<found_block> found = device.slabs.find(pointer);
    if (found && found->info().base != pointer) {
        const block_info around = found->info();
        return fail(errc::invalid_free, pointer, " is not the start of a block: it is inside the ",
                    around.size, " bytes at ", around.base);
    }
    if (found && on_queue) {
        return no_host_memory();
    }
    return fail(errc::invalid_free, pointer, " is not allocated: it was freed already, or never ",
                "handed out");
}

template <backend B>
UMEM_HOT bool try_deallocate_plain(device_state<B>& device, heap_state<B>& heap, void* pointer,
                                   free_order order) {
    return device.calls.is_open() && heap.deallocate(device.slabs.slots.mine(), pointer, order);
}

template <backend B>
bool try_deallocate_checked(device_state<B>& device, heap_state<B>& heap, void* pointer,
                            call_site where, void* on) {
    if (!device.calls.is_open() || !heap.checks->freed(pointer, where, on != nullptr)) {
        return false;
    }
    const bool freed = heap.deallocate(device.slabs.slots.mine(), pointer, {.queue = on});
    if (!freed) {
        heap.checks->keep(pointer);
    }
    return freed;
}

/// Not marked cold: GCC then takes the code after every free for cold too.
template <backend B>
[[gnu::noinline]] bool try_deallocate_recorded(device_state<B>& device, heap_state<B>& heap,
                                               void* pointer, call_site where, free_order order) {
    if (heap.observers == nullptr) {
        return try_deallocate_checked(device, heap, pointer, where, order.queue);
    }
    // Held across the free, or the block's next allocation could be reported first.
    const observer_list::turn turn(*heap.observers);
    const std::optional<found_block> found = device.slabs.find(pointer);
    const bool freed =
        found && (heap.checks ? try_deallocate_checked(device, heap, pointer, where, order.queue)
                              : try_deallocate_plain(device, heap, pointer, order));
    if (freed) {
        heap.tell(turn, {.what = activity::free,
                         .address = pointer,
                         .bytes = found->where.bytes.size(),
                         .where = where});
    }
    return freed;
}

/// Takes no lock that a driver call is made under, and makes no driver call.
template <backend B>
UMEM_HOT bool try_deallocate(device_state<B>& device, heap_state<B>& heap, void* pointer,
                             call_site where = {}, free_order order = {}) {
    if (heap.records_blocks()) [[unlikely]] {
        return try_deallocate_recorded(device, heap, pointer, where, order);
    }
    return try_deallocate_plain(device, heap, pointer, order);
}

/// `try_deallocate`, behind everything now on `queue`.
template <backend B>
result<void> deallocate_on(device_state<B>& device, heap_state<B>& heap, queue_state<B>& queue,
                           void* pointer, call_site where) {
    // Only a submit can use memory that changes hands, and umem knows of those.
    bool counted_later = !heap.changes_hands;
    if (counted_later && (queue.is_thread_bound() || queue.awaits_capture())) [[unlikely]] {
        counted_later = false;
        if (queue.is_attached() && device.slabs.start_at(pointer).layout.owner == &heap) {
            const use freed = read_write(pointer);
            UMEM_TRY(submit(device, queue, std::span(&freed, 1), nullptr, where,
                            [] { return driver_status{}; }));
        }
    }
    if (!try_deallocate(device, heap, pointer, where, {.queue = counted_later ? &queue : nullptr}))
        [[unlikely]] {
        return explain_refused_free(device, heap, pointer, counted_later);
    }
    if (counted_later) {
        queue.has_ordered_frees.store(true, std::memory_order_release);
    }
    return {};
}

} // namespace umem::detail
