// Gives a heap back by closing its pages, and maps each piece when the host touches it.
#pragma once

#include <umem/detail/map_state/give_back.hpp>
#include <umem/detail/release/budget.hpp>
#include <umem/detail/release/retire.hpp>

#include <algorithm>
#include <vector>

namespace umem::detail {

/// The slabs that the next wait will map, because the host has been sweeping them.
template <backend B>
std::vector<slab*> eager_slabs(heap_state<B>& heap) {
    std::vector<slab*> slabs = heap.lazy->due();
    std::erase_if(slabs, [&](slab* record) {
        const held_slab<B>* held = heap.held_as(*record);
        return held == nullptr || held->retired || !heap.lazy->is_eager(*record);
    });
    return slabs;
}

/// Closes the slabs whose work up to `as_of` has ended. They stay the device's until they are
/// touched. Returns those that must be mapped or waited for instead.
template <backend B>
std::vector<slab*> close_due_slabs(heap_state<B>& heap, tick as_of) {
    std::vector<slab*> others;
    heap.lazy->filter_due([&](slab& record) {
        const held_slab<B>* held = heap.held_as(record);
        if (held == nullptr || held->retired) {
            return false;
        }
        if (heap.last_use_of(record) > as_of) {
            return true;
        }
        const bool settled = held->awaits == nullptr && heap.failed_transfers.empty();
        if (settled && !heap.lazy->is_eager(record) && heap.lazy->close(record)) {
            return false;
        }
        others.push_back(&record);
        return true;
    });
    return others;
}

/// Maps and opens what is closed of `part`, on a slab that no unfinished work can use.
template <backend B>
result<void> map_closed(device_state<B>& device, device_lock& lock, heap_state<B>& heap,
                        slab& record, range part) {
    const tick as_of = device.clock;
    return repeat_until_back(device, lock, [&](fence_list<B>& waits) -> result<void> {
        UMEM_TRY(settle(heap));
        held_slab<B>* held = heap.held_as(record);
        if (held == nullptr || heap.last_use_of(record) > as_of ||
            !heap.lazy->is_closed(record, part)) {
            return {};
        }
        if (held->awaits != nullptr || !heap.failed_transfers.empty()) {
            return step_back(device, heap, {&record}, as_of, waits);
        }
        std::vector<range> missing;
        record.mapped.for_each_missing(part, [&](range window) { missing.push_back(window); });
        transfer_builder<B> maps(heap, *device.own_queue, direction::to_host);
        for (const range& window : missing) {
            UMEM_TRY(maps.move(*held, window));
        }
        if (maps.built() != nullptr) {
            waits.push_back(maps.built()->end);
        } else if (!heap.lazy->open(record, part)) {
            return fail(errc::out_of_memory, "the system refuses to open the pages");
        }
        return {};
    });
}

/// The piece around `offset`. It is as long as the run of touches that led to it.
template <backend B>
range piece_at(const heap_state<B>& heap, const slab& record, std::size_t offset) {
    constexpr std::size_t least = 64 * kib;
    const std::size_t begin = offset / least * least;
    const auto [before, after] = heap.lazy->open_around(record, {begin, begin + least});
    if (before >= after) {
        return {begin, std::min(record.size(), begin + std::max(least, before))};
    }
    return {excess(begin + least, std::max(least, after)) / least * least, begin + least};
}

/// True if the slab's work is known to have ended, so that the host may have it.
template <backend B>
bool may_be_touched(heap_state<B>& heap, const slab& record) {
    const held_slab<B>* held = heap.held_as(record);
    return held == nullptr || !held->taken || heap.has_ended(heap.stamp_of(record));
}

/// `give_back_now`, in parts, so that opening the pages of one overlaps mapping the next.
template <backend B>
result<void> map_swept(device_state<B>& device, device_lock& lock, heap_state<B>& heap,
                       const std::vector<slab*>& swept) {
    constexpr std::size_t part_bytes = 16 * mib;
    fence_list<B> parts;
    transfer_builder<B> maps(heap, *device.own_queue, direction::to_host);
    std::size_t bytes = 0;
    for (slab* record : swept) {
        held_slab<B>& held = *heap.held_as(*record);
        if (held.awaits != nullptr || !heap.failed_transfers.empty()) {
            continue;
        }
        for (const range& window : missing_windows(heap, *record, {})) {
            for (std::size_t begin = window.begin; begin < window.end; begin += part_bytes) {
                const range next{begin, std::min(window.end, begin + part_bytes)};
                UMEM_TRY(maps.move(held, next));
                bytes += next.size();
                if (bytes >= part_bytes) {
                    parts.push_back(maps.built()->end);
                    maps = {heap, *device.own_queue, direction::to_host};
                    bytes = 0;
                }
            }
        }
    }
    UMEM_TRY(device.own_queue->flush());
    for (const fence<B>& part : parts) {
        UMEM_TRY(wait_unlocked<B>(device, lock, {part}));
        settle_known(heap);
    }
    std::vector<slab*> still = swept; // Only a wrong program can have submitted meanwhile.
    std::erase_if(still, [&](const slab* next) { return !may_be_touched(heap, *next); });
    return give_back_now(device, lock, heap, still);
}

/// A fault costs about as much as moving 1 MiB there and back. Once faults have cost a quarter of
/// what all of the heap would, or half of a slab is mapped, mapping the rest is the better bet.
template <backend B>
result<void> map_touched(device_state<B>& device, device_lock& lock, heap_state<B>& heap,
                         slab& record, std::size_t offset) {
    const range piece = piece_at(heap, record, offset);
    const std::size_t live =
        heap.inspect(record, [](const free_space& space) { return space.used(); });
    std::vector<slab*> swept;
    if (++heap.lazy->faults > std::max<std::size_t>(8, heap.counters.reserved_bytes / (4 * mib))) {
        swept = held_in_use(heap);
        std::erase_if(swept, [&](const slab* next) { return !may_be_touched(heap, *next); });
    } else if (heap.held_as(record) != nullptr &&
               2 * (record.mapped.bytes() + piece.size()) > live) {
        swept.push_back(&record);
    }
    for (slab* next : swept) {
        heap.lazy->note_swept(*next);
    }
    return swept.empty() ? map_closed(device, lock, heap, record, piece)
                         : map_swept(device, lock, heap, swept);
}

/// Runs on the heap's own thread, while the thread that touched `address` waits.
template <backend B>
fault_verdict answer_touch(device_state<B>& device, heap_state<B>& heap, std::byte* address) {
    device_lock lock(device.mutex);
    const sighting seen = device.slabs.slab_at(address);
    if (seen.layout.owner != &heap) {
        return fault_verdict::foreign;
    }
    slab& record = *seen.record;
    const std::size_t offset = seen.layout.offset_of(address);
    const auto is_closed = [&] { return heap.lazy->is_closed(record, {offset, offset + 1}); };
    if (!is_closed()) {
        // Another thread has had it opened, unless the fault has some other cause and so repeats.
        return heap.lazy->repeats(address) ? fault_verdict::foreign : fault_verdict::retry;
    }
    if (heap.held_as(record) == nullptr) {
        return fault_verdict::foreign; // No block is there.
    }
    if (!may_be_touched(heap, record)) {
        return report_fatal(join("the host touched ", static_cast<const void*>(address),
                                 " between a submit that took it and the next wait"));
    }
    const result<void> mapped = persist([&]() -> result<void> {
        UMEM_TRY(device.calls.require_usable());
        return map_touched(device, lock, heap, record, offset);
    });
    if (!mapped) {
        return report_fatal(join("the host touched ", static_cast<const void*>(address),
                                 ", which cannot be mapped: ", mapped.error().message()));
    }
    return fault_verdict::retry;
}

/// Does what touching each page of a range would, and returns the error if that fails.
template <backend B>
result<void> prefault(device_state<B>& device, device_lock& lock, const void* pointer,
                      std::size_t bytes) {
    UMEM_TRY(device.calls.require_open());
    const std::optional<found_block> found = device.slabs.find(pointer);
    if (!found || bytes == 0) {
        const bool freed = bytes != 0 && device.slabs.slab_at(pointer).record != nullptr;
        return freed ? fail(errc::unknown_pointer, pointer, " is not in a live block")
                     : result<void>{};
    }
    const std::size_t offset = found->layout.offset_of(pointer);
    if (bytes > found->where.bytes.end - offset) {
        return fail(errc::invalid_argument, bytes, " bytes at ", pointer,
                    " run past their block, which has ", found->where.bytes.end - offset, " left");
    }
    slab& record = *found->where.home;
    const ref<heap_state<B>> heap(&heap_of<B>(record));
    if (!heap->lazy) {
        return {};
    }
    if (!may_be_touched(*heap, record) ||
        (heap->lazy->is_due(record) && heap->held_as(record) != nullptr &&
         heap->held_as(record)->taken)) {
        return fail(errc::invalid_argument, "the device holds ", pointer, " until the next wait");
    }
    constexpr std::size_t page = lazy_pages::page;
    return map_closed(
        device, lock, *heap, record,
        {offset / page * page, std::min(record.size(), round_up(offset + bytes, page))});
}

} // namespace umem::detail
