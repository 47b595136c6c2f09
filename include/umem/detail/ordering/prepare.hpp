// What must be true, and on the queue, before a submit's callable runs.
#pragma once

#include <umem/detail/map_state/take.hpp>
#include <umem/detail/ordering/turns.hpp>
#include <umem/detail/ordering/wanted.hpp>
#include <umem/detail/release/reclaim.hpp>

#include <vector>

namespace umem::detail {

template <backend B>
result<void> require_attached(const device_state<B>& device, const queue_state<B>& queue) {
    UMEM_TRY(device.calls.require_open());
    if (!queue.is_attached()) [[unlikely]] {
        return fail(errc::closed, "the queue was detached");
    }
    return {};
}

/// A failure may be that of an unmap, which the caller's next submit must then make again.
template <backend B>
[[gnu::cold, gnu::noinline]] void settle_after_failure(queue_state<B>& queue) {
    for (heap_use<B>* use : queue.unwaited) {
        static_cast<void>(persist([&] { return settle(*use->heap); }));
    }
}

/// The one way to take what a queue in use has kept.
template <backend B>
result<void> take_unreported(queue_state<B>& queue) {
    if (!queue.unreported.empty()) [[unlikely]] {
        settle_after_failure(queue);
    }
    return queue.unreported.take();
}

template <backend B>
result<void> take_unreported(device_state<B>& device, queue_state<B>& queue) {
    UMEM_TRY(take_unreported(queue));
    return device.unreported.take();
}

template <backend B>
bool is_admissible(const device_state<B>& device, const queue_state<B>& queue) {
    return device.calls.is_open() && queue.is_attached() && queue.unreported.empty() &&
           device.unreported.empty();
}

/// The error for a submit that is not `is_admissible`.
template <backend B>
[[gnu::cold, gnu::noinline]] result<void> refuse(device_state<B>& device, queue_state<B>& queue) {
    UMEM_TRY(require_attached(device, queue));
    return take_unreported(device, queue);
}

template <backend B>
result<void> admit(device_state<B>& device, queue_state<B>& queue, const use_list& uses) {
    return is_admissible(device, queue) ? resolve(device, uses) : refuse(device, queue);
}

/// A marker costs microseconds, so a submit places one only once this much memory waits for it.
inline constexpr std::size_t bytes_worth_a_marker = 1 * mib;

template <backend B>
[[gnu::noinline]] result<void> reclaim_before_submit(device_state<B>& device, heap_state<B>& heap) {
    collect_frees(device, heap);
    // Under a limit an allocation may have to wait for exactly the work before this submit.
    const std::size_t worth = heap.options.max_bytes == unlimited ? bytes_worth_a_marker : 1;
    return heap.unwatched_bytes >= worth ? reclaim(device, heap) : result<void>{};
}

/// True if `enqueue_preparations` would find nothing to do for the claims.
template <backend B>
bool is_prepared(device_state<B>& device, queue_state<B>& queue) {
    for (const auto [heap, record] : device.claims) {
        if (heap->has_mail() ||
            (heap->changes_hands && (heap->starting_tasks != 0 || !is_taken(*heap, record) ||
                                     !is_after_transfers(use_of(*heap, queue))))) [[unlikely]] {
            return false;
        }
    }
    return device.limited_mail.size() == 0;
}

/// Everything that must be on the queue, or ordered before it, when the callable runs. If this
/// fails, `undo` is for `roll_back`.
template <backend B>
result<void> enqueue_preparations(device_state<B>& device, queue_state<B>& queue,
                                  std::vector<taken_slabs<B>>& undo) {
    group_claims(device);
    UMEM_TRY(queue.keep_order());
    if (queue.marks_each_submit()) {
        UMEM_TRY(queue.poll_now_and_then());
        UMEM_TRY(queue.follow_earlier_thread());
    }
    kept_failure first;
    for_each_with_mail<B>(device.limited_mail, [&](heap_state<B>& heap) {
        first.note(reclaim_before_submit(device, heap));
    });
    UMEM_TRY(first.take());
    for (heap_state<B>* heap : device.wanted_heaps) {
        if (heap->has_mail()) {
            UMEM_TRY(reclaim_before_submit(device, *heap));
        }
        if (heap->changes_hands) {
            heap_use<B>& use = use_of(*heap, queue);
            if (must_take(*heap)) {
                UMEM_TRY(take(device, use, undo));
            }
            UMEM_TRY(order_after_transfers(use));
        }
    }
    return {};
}

/// Gives the host back what a submit took before it failed with `cause`, and returns the error for
/// the caller. If giving back fails too, that says so, and the queue's next wait does it.
template <backend B>
[[gnu::cold, gnu::noinline]] error
roll_back(device_state<B>& device, device_lock& lock, queue_state<B>& queue,
          const std::vector<taken_slabs<B>>& undo, const error& cause) {
    const tick as_of = device.clock;
    for (const auto& [heap, slabs] : undo) {
        heap_use<B>& use = use_of(*heap, queue);
        enlist(queue.unwaited, use, use.unwaited);
        device.busy_queues.add(queue);
    }
    const result<void> back = persist([&] {
        return repeat_until_back(device, lock, [&](fence_list<B>& waits) -> result<void> {
            for (const auto& [heap, slabs] : undo) {
                UMEM_TRY(settle(*heap));
                UMEM_TRY(step_back(device, *heap, slabs, as_of, waits));
            }
            return {};
        });
    });
    if (back || !device.calls.is_open()) {
        return cause;
    }
    return fail_with(errc::still_taken, cause.driver_code(), cause.message().c_str(),
                     "; the device keeps the memory until the next wait, since ",
                     back.error().message().c_str());
}

template <backend B>
bool wants_heap_of_starting_task(const device_state<B>& device) {
    return std::any_of(device.claims.begin(), device.claims.end(),
                       [](const claim<B>& next) { return next.heap->starting_tasks != 0; });
}

/// Waits until the submit may begin, and resolves its claims again if that took any time.
template <backend B>
UMEM_HOT result<void> await_admission(device_state<B>& device, device_lock& lock,
                                      queue_state<B>& queue, const use_list& uses) {
    UMEM_TRY(queue.require_own_thread());
    for (backoff pace;;) {
        if (queue.is_lent()) {
            UMEM_TRY(await_turn(device, lock, queue));
        } else if ((device.awaiting_callables != 0 || wants_heap_of_starting_task(device)) &&
                   !device.callers.includes_this_thread()) {
            // Overlapping callables could otherwise keep those who await them waiting for ever.
            device.pause(lock, pace);
        } else {
            return {};
        }
        UMEM_TRY(admit(device, queue, uses));
    }
}

} // namespace umem::detail
