// Gets slabs from the driver.
#pragma once

#include <umem/detail/backoff.hpp>
#include <umem/detail/growth/slab_size.hpp>
#include <umem/detail/on_exit.hpp>
#include <umem/detail/release/tidy.hpp>
#include <umem/detail/threads.hpp>

namespace umem::detail {

template <backend B>
std::size_t room_under_limit(const heap_state<B>& heap) {
    std::size_t reserved = heap.max_padding();
    for (const heap_state<B>* relative : heap.family->members) {
        reserved += relative->counters.reserved_bytes;
    }
    return excess(heap.options.max_bytes, reserved) / slab_alignment * slab_alignment;
}

/// False in a host task or callable, if the driver's free would wait for that very queue.
template <backend B>
bool may_free_here(const device_state<B>& device) {
    return !B::traits.free_waits_for_device || !device.callers.includes_this_thread();
}

/// Frees empty slabs until `bytes` fit under the heap's limit, if it has enough.
template <backend B>
result<void> make_room(device_state<B>& device, device_lock& lock, heap_state<B>& heap,
                       std::size_t bytes) {
    if (!may_free_here(device)) {
        return {};
    }
    UMEM_TRY(free_spares(device, lock, heap, excess(bytes, room_under_limit(heap))));
    for (const ref<heap_state<B>>& relative : heap.relatives()) {
        if (relative.get() != &heap && bytes > room_under_limit(heap)) {
            collect_frees(device, *relative);
            shorten_quarantine(device, *relative, 0);
            UMEM_TRY(poll_heap(device, *relative));
            UMEM_TRY(free_spares(device, lock, *relative, excess(bytes, room_under_limit(heap))));
        }
    }
    return {};
}

/// Shrinks `bytes` to the heap's limit, or stretches it over a rest too small for another slab.
template <backend B>
std::size_t fit_to_limit(const heap_state<B>& heap, const request& wanted, std::size_t bytes) {
    const std::size_t room = room_under_limit(heap);
    const bool takes_rest = room < bytes || (room - bytes < min_slab_size && !wanted.is_large());
    return takes_rest ? std::min(room, heap.max_slab) : bytes;
}

template <backend B>
[[gnu::cold]] error out_of_memory(device_state<B>& device, heap_state<B>& heap, std::size_t bytes,
                                  const error* refusal) {
    heap_stats now;
    for (heap_state<B>* relative : heap.family->members) {
        now += measure(*relative);
    }
    const std::string limit =
        refusal != nullptr
            ? join(refusal->message(), " on a device of ", device.calls.offers().total_bytes)
            : join("the heap's limit is ", heap.options.max_bytes);
    return fail_with(errc::out_of_memory, refusal != nullptr ? refusal->driver_code() : 0,
                     "out of memory for ", bytes, " bytes: ", limit.c_str(), " bytes; ",
                     now.live_bytes, " are live, ", now.pending_bytes, " pending and ",
                     now.cached_bytes, " cached");
}

/// NVIDIA's OpenCL refuses about one allocation in six while another is under way. So umem makes
/// its own one at a time, and asks again in case the rest of the process was making one. Needs the
/// turn at `device.allocating`.
template <backend B>
result<void> ask_driver(device_state<B>& device, device_lock& lock, heap_state<B>& heap,
                        allocation& memory) {
    constexpr int attempts = 4;

    const typename B::queue_type own = device.own_queue->native();
    result<void> allocated;
    for (int failures = 0; failures < attempts; ++failures) {
        ++heap.counters.driver_calls;
        if (failures != 0) {
            device.unlocked(lock, [&] { nap(std::chrono::microseconds(300 * failures)); });
        }
        allocated = resize_driver_memory(device, lock, [&] {
            return device.calls.call(
                [&](backend_calls<B>& calls) { return calls.allocate(memory, own); });
        });
        if (allocated || allocated.error().code() != errc::driver_failure) {
            break;
        }
    }
    return allocated;
}

/// A new empty slab of `bytes`, which fit the limit. The caller adds it to the pool.
template <backend B>
result<slab*> new_slab(device_state<B>& device, device_lock& lock, heap_state<B>& heap,
                       const request& wanted, std::size_t bytes) {
    const resize_scope resizing(heap.resizing);
    // Protected pages must hold nothing else, and no driver promises to align to them.
    const std::size_t page = heap.faults ? page_size() : 1;
    bytes = round_up(bytes, page);
    allocation memory{heap.kind, heap.plan.atomics, bytes + (heap.faults ? page : 0)};
    heap.counters.reserved_bytes += memory.bytes; // Now, so that two threads cannot pass the limit.
    on_exit uncount([&] { heap.counters.reserved_bytes -= memory.bytes; });
    const turn_at alone(device, lock, device.allocating);
    const slab_format how = wanted.is_large()
                                ? large_format(bytes, block_table::max_cell_log2)
                                : heap.inspect(device.slabs.slots.mine(), [&](const arena& space) {
                                      return space.small_format(bytes, wanted);
                                  });
    const blank_slab blank =
        device.slabs.prepare({.size = bytes, .owner = &heap, .kind = heap.kind}, how);
    if (const result<void> allocated = ask_driver(device, lock, heap, memory); !allocated) {
        device.slabs.discard(blank);
        return allocated.error();
    }
    uncount.cancel();
    ++heap.counters.slabs;
    heap.tell(activity::driver_allocate, memory.base, memory.bytes);
    if (may_exceed_cache_limit(heap)) {
        device.untidy_heaps.add(heap);
    }
    heap.grown_since_take += bytes;
    const std::size_t lead = round_up(address_of(memory.base), page) - address_of(memory.base);
    slab& record = device.slabs.add(blank, static_cast<std::byte*>(memory.base) + lead);
    record.lead = static_cast<std::uint32_t>(lead);
    record.padding = static_cast<std::uint32_t>(memory.bytes - bytes);
    record.token.store(memory.token, std::memory_order_release);
    return &record;
}

/// Frees what every heap of the device holds and does not need.
template <backend B>
result<void> free_idle_memory(device_state<B>& device, device_lock& lock) {
    UMEM_TRY(tidy(device, lock, stall::always));
    const std::vector<ref<heap_state<B>>> heaps = device.heaps;
    for (const ref<heap_state<B>>& heap : heaps) {
        if (!heap->dropped.load(std::memory_order_acquire)) {
            UMEM_TRY(trim(device, lock, *heap));
        }
    }
    return {};
}

/// `new_slab`, but if the driver refuses, it frees idle memory and asks for the least that will do.
template <backend B>
result<slab*> new_slab_or_less(device_state<B>& device, device_lock& lock, heap_state<B>& heap,
                               const request& wanted, std::size_t bytes) {
    result<slab*> made = new_slab(device, lock, heap, wanted, bytes);
    if (made || made.error().code() != errc::driver_failure) {
        return made;
    }
    UMEM_TRY(may_free_here(device) ? free_idle_memory(device, lock) : result<void>{});
    const std::size_t least = least_slab_size(wanted);
    return least <= room_under_limit(heap) ? new_slab(device, lock, heap, wanted, least) : made;
}

} // namespace umem::detail
