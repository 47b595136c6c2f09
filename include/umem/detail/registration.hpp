// Registers ranges of the caller's own memory with a heap.
#pragma once

#include <umem/detail/commands/locate.hpp>
#include <umem/detail/growth/allocate.hpp>
#include <umem/detail/on_exit.hpp>
#include <umem/detail/ordering/wait.hpp>
#include <umem/detail/release/deallocate.hpp>
#include <umem/detail/state/add_heap.hpp>

namespace umem::detail {

template <backend B>
result<void> require_registrable(device_state<B>& device, const void* pointer, std::size_t bytes) {
    UMEM_TRY(device.calls.require_open());
    UMEM_TRY(device.require_outside_callable("register a range"));
    if (pointer == nullptr || bytes == 0) {
        return fail(errc::invalid_argument, "the range is ", bytes == 0 ? "empty" : "null");
    }
    const std::size_t limit =
        std::min<std::uint64_t>(device.calls.offers().total_bytes, max_slab_size);
    if (bytes > limit || bytes > UINTPTR_MAX - address_of(pointer)) {
        return fail(errc::too_large, "cannot register ", bytes, " bytes: the limit is ", limit);
    }
    for (const void* end :
         {pointer, static_cast<const void*>(static_cast<const std::byte*>(pointer) + bytes - 1)}) {
        if (device.slabs.slab_at(end).record != nullptr) {
            return fail(errc::invalid_argument, end, " was allocated by umem, so it cannot also ",
                        "be registered as the caller's own memory");
        }
    }
    if (const registered_range* other = find_range(device, pointer, bytes)) {
        return fail(errc::overlap, "the ", bytes, " bytes at ", pointer, " overlap the ",
                    other->size(), " registered at ", static_cast<const void*>(other->base()));
    }
    for (heap_state<B>* dropped : device.range_heaps) {
        const registered_range* stale = dropped->ranges->overlapping(pointer, bytes);
        if (stale != nullptr && stale->is_pinned()) {
            return fail(errc::overlap, "the ", bytes, " bytes at ", pointer, " overlap a range of ",
                        "a dropped heap, which stays pinned until device::finish or a trim");
        }
    }
    return {};
}

/// The heap of `owner`'s ranges, made with that of their mirrors if they need any.
template <backend B>
result<heap_state<B>*> range_heap_of(device_state<B>& device, heap_state<B>& owner) {
    if (owner.companion) {
        return owner.companion.get();
    }
    const capabilities& offered = device.calls.offers();
    const bool mirrors = !offered[memory_kind::system].available && !pinning_backend<B>;
    if (mirrors && !offered[memory_kind::device].available) {
        return fail(errc::unsupported, offered.name, " can neither reach nor mirror host memory");
    }
    auto ranges = std::make_unique<range_table>();
    heap_state<B>& heap = emplace_heap(
        device, {.kind = memory_kind::system, .changes_hands = mirrors, .needs_maps = mirrors},
        {.named_only = owner.options.named_only}, &owner);
    heap.ranges = std::move(ranges);
    heap.role = memory_role::range;
    if (mirrors) {
        on_exit drop([&] { heap.mark_dropped(); });
        heap.companion = ref(
            &emplace_hidden_heap(device, owner, memory_role::range, {.kind = memory_kind::device}));
        heap.companion->mirrored = &heap;
        drop.cancel();
    }
    device.range_heaps.push_back(&heap);
    device.has_ranges.store(true, std::memory_order_relaxed);
    owner.companion = ref(&heap);
    return &heap;
}

template <backend B>
void free_mirror(device_state<B>& device, heap_state<B>& mirrors, const operand& mirror) {
    if (const std::optional<found_block> stored = device.slabs.find(mirror.pointer)) {
        try_deallocate(device, mirrors, stored->info().base);
    }
}

/// A mirror is as far from a multiple of `slab_alignment` as its range, so it is as well aligned.
template <backend B>
result<operand> make_mirror(device_state<B>& device, device_lock& lock, heap_state<B>& mirrors,
                            const void* pointer, std::size_t bytes) {
    const std::size_t padding = address_of(pointer) % slab_alignment;
    const result<void*> stored = device.unlocked(
        lock, [&] { return allocate(device, mirrors, padding + bytes, slab_alignment, {}); });
    UMEM_TRY(stored);
    // Another thread may have registered the range meanwhile.
    if (result<void> still = require_registrable(device, pointer, bytes); !still) {
        try_deallocate(device, mirrors, stored.value());
        return still.error();
    }
    return operand_in_new(device, stored.value(), padding);
}

/// The device's address for the range, or null if it need not be pinned.
template <backend B>
result<void*> pin_range(device_state<B>& device, device_lock& lock, void* pointer,
                        std::size_t bytes) {
    void* on_device = nullptr;
    if constexpr (pinning_backend<B>) {
        if (!device.calls.offers()[memory_kind::system].available) {
            UMEM_TRY(require_registrable(device, pointer, bytes));
            UMEM_TRY(device.unlocked(lock, [&] {
                return device.calls.call(
                    [&](backend_calls<B>& calls) { return calls.pin(pointer, bytes, on_device); });
            }));
        }
    }
    return on_device;
}

template <backend B>
result<void*> register_range(device_state<B>& device, device_lock& lock, heap_state<B>& owner,
                             void* pointer, std::size_t bytes) {
    UMEM_TRY(require_registrable(device, pointer, bytes));
    const result<heap_state<B>*> made = range_heap_of(device, owner);
    UMEM_TRY(made);
    heap_state<B>& heap = *made.value();
    const unsigned slot = device.slabs.slots.mine();
    if (heap.companion) {
        heap.admit(slot);
    }
    const result<operand> mirror =
        heap.companion ? make_mirror(device, lock, *heap.companion, pointer, bytes) : operand{};
    UMEM_TRY(mirror);
    const turn_at alone(device, lock, device.pinning);
    const result<void*> pinned_at = pin_range(device, lock, pointer, bytes);
    UMEM_TRY(pinned_at);
    on_exit undo([&] {
        if (heap.companion) {
            free_mirror(device, *heap.companion, mirror.value());
        } else if (pinned_at.value() != nullptr) {
            static_cast<void>(persist([&] { return unpin(device, lock, pointer); }));
        }
    });
    registered_range& added = heap.ranges->add({.base = static_cast<std::byte*>(pointer),
                                                .size = bytes,
                                                .owner = &heap,
                                                .kind = heap.kind},
                                               mirror.value(), pinned_at.value());
    undo.cancel();
    if (added.is_mirrored()) {
        heap.add_full(slot, added);
    }
    return added.info().device_base;
}

template <backend B>
result<void> unregister_range(device_state<B>& device, device_lock& lock, heap_state<B>& owner,
                              void* pointer) {
    UMEM_TRY(device.calls.require_open());
    UMEM_TRY(device.require_outside_callable("unregister a range"));
    heap_state<B>* heap = owner.companion.get();
    for (bool waited = false;; waited = true) {
        std::optional<turn_at> alone;
        if (waited) {
            alone.emplace(device, lock, device.pinning);
        }
        registered_range* found = heap != nullptr ? heap->ranges->overlapping(pointer) : nullptr;
        if (found == nullptr || found->base() != pointer) {
            return fail(errc::unknown_pointer, static_cast<const void*>(pointer),
                        " is not the start of a range registered with this heap");
        }
        // Another thread's submit may take a mirrored range again during the wait.
        if (waited && heap->held_as(*found) == nullptr) {
            if (found->is_mirrored()) {
                pool::remove_full(*found);
                free_mirror(device, *heap->companion, found->mirror);
            }
            return remove_range(device, lock, *heap, *found);
        }
        alone.reset();
        UMEM_TRY(finish_using(device, lock, pointer));
    }
}

} // namespace umem::detail
