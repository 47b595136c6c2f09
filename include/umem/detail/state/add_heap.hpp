// Adds heaps to a device.
#pragma once

#include <umem/detail/list_room.hpp>
#include <umem/detail/release/tidy.hpp>
#include <umem/detail/state/page_guard.hpp>

namespace umem::detail {

template <backend B>
ref<heap_family<B>> new_family(std::string_view label) {
    auto family = make_ref<heap_family<B>>();
    family->label = label;
    family->observed.label = family->label;
    return family;
}

/// The device has its own queue.
template <backend B>
heap_state<B>& emplace_heap(device_state<B>& device, memory_plan plan, heap_options options,
                            heap_state<B>* relative = nullptr) {
    // The caller cannot order work on two blocks that it does not know to be neighbours.
    plan.solitary = plan.solitary || device.calls.offers()[plan.kind].devices_take_turns;
    const bool may_pad = options.checked || options.remap == remap::on_touch;
    const auto max_slab = static_cast<std::size_t>(
        std::min<std::uint64_t>(device.calls.offers().max_allocation_bytes, max_slab_size) -
        (may_pad ? 2 * page_size() : 0));
    options.group = {};
    reserve_for_heap(device);
    const ref<heap_family<B>> family =
        relative != nullptr ? relative->family : new_family<B>(options.label);
    options.label = family->label;
    observer_list* observers =
        relative != nullptr ? relative->observers : device.observers.unless_empty();
    const auto made = make_ref<heap_state<B>>(
        device.slabs, plan, options, max_slab / slab_alignment * slab_alignment, observers);
    heap_state<B>& heap = *made;
    heap.drop_board = &device.heap_drops;
    heap.mail_board = options.max_bytes != unlimited ? &device.limited_mail : &device.other_mail;
    heap.device = &device;
    heap.family = family;
    reserve_one_more(heap.family->members);
    add_page_guard(device, heap);

    keep_in(device.heaps, made);
    heap.family->members.push_back(&heap);
    if (options.checked) {
        device.checked_heaps.push_back(&heap);
        device.claims_need_care = true;
    }
    if (!options.named_only) {
        device.public_heaps.add(heap);
    }
    return heap;
}

/// A heap of umem's own with the limits of `owner`, whose blocks stand for something else.
template <backend B>
heap_state<B>& emplace_hidden_heap(device_state<B>& device, heap_state<B>& owner, memory_role role,
                                   const memory_plan& plan, bool checked = false) {
    heap_state<B>& heap = emplace_heap(device, plan,
                                       {.max_bytes = owner.options.max_bytes,
                                        .named_only = true,
                                        .checked = checked,
                                        .max_cached_bytes = owner.options.max_cached_bytes},
                                       &owner);
    heap.nameable = false;
    heap.role = role;
    return heap;
}

template <backend B>
result<heap_state<B>*> add_heap(device_state<B>& device, device_lock& lock, const memory_plan& plan,
                                const heap_options& options) {
    const bool pads = options.checked ||
                      decide_remap(device.calls.offers(), plan, options).mode == remap::on_touch;
    const std::size_t least = min_slab_size + (pads ? 2 * page_size() : 0);
    if (options.max_bytes < least) {
        return fail(errc::invalid_argument, "max_bytes is ", options.max_bytes,
                    ", but a heap needs at least ", least);
    }
    UMEM_TRY(options.checked ? require_checkable(device.calls.offers(), plan) : result<void>{});
    UMEM_TRY(device.calls.require_open());
    if (!device.callers.includes_this_thread()) {
        UMEM_TRY(tidy(device, lock, stall::past_limit));
        UMEM_TRY(device.calls.require_open());
    }
    UMEM_TRY(ensure_own_queue(device, device.own_queue, own_queue_role::prompt));
    device.calls.set_probe_queue(device.own_queue->native());
    if (plan.kind == memory_kind::system) {
        device.zero_copy.store(true, std::memory_order_relaxed);
    }
    heap_state<B>& added = emplace_heap(device, plan, options);
    device.handles.fetch_add(1, std::memory_order_relaxed);
    added.family->observed.id = heap_id{address_of(static_cast<block_pool*>(&added))};
    added.family->observed.number = device.observers.number_new_heap();
    added.tell(activity::make_heap);
    return &added;
}

} // namespace umem::detail
