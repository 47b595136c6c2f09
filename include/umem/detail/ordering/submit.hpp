// A submit: take the memory, run the caller's driver calls unlocked, and count them.
#pragma once

#include <umem/detail/map_state/take.hpp>
#include <umem/detail/ordering/wanted.hpp>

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

template <backend B>
result<void> take_unreported(device_state<B>& device, queue_state<B>& queue) {
    UMEM_TRY(queue.unreported.take());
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

/// True if `prepare` would find nothing to do.
template <backend B>
bool is_prepared(device_state<B>& device, queue_state<B>& queue) {
    for (const auto [heap, record] : device.claims) {
        if (heap->has_mail() ||
            (heap->changes_hands && (heap->starting_tasks != 0 || !is_taken(*heap, record) ||
                                     !is_after_transfers(use_of(*heap, queue))))) [[unlikely]] {
            return false;
        }
    }
    for (const heap_state<B>* heap : device.limited_heaps) [[unlikely]] {
        if (heap->has_mail()) {
            return false;
        }
    }
    return queue.in_order();
}

/// Everything that must be on the queue, or ordered before it, when the callable runs.
template <backend B>
result<void> enqueue_preparations(device_state<B>& device, queue_state<B>& queue,
                                  std::vector<taken_slabs<B>>& undo) {
    UMEM_TRY(queue.keep_order());
    for (heap_state<B>* heap : device.limited_heaps) {
        UMEM_TRY(heap->has_mail() ? reclaim_before_submit(device, *heap) : result<void>{});
    }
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

/// Gives the host back what a submit took before it failed. If that fails too, the next wait does.
template <backend B>
[[gnu::cold, gnu::noinline]] void roll_back(device_state<B>& device, device_lock& lock,
                                            const std::vector<taken_slabs<B>>& undo) {
    const tick as_of = device.clock;
    static_cast<void>(repeat_until_back(device, lock, [&](fence_list<B>& waits) -> result<void> {
        for (const auto& [heap, slabs] : undo) {
            UMEM_TRY(settle(*heap));
            UMEM_TRY(step_back(device, *heap, slabs, as_of, waits));
        }
        return {};
    }));
}

template <backend B>
bool wants_heap_of_starting_task(const device_state<B>& device) {
    return std::any_of(device.claims.begin(), device.claims.end(),
                       [](const claim<B>& next) { return next.heap->starting_tasks != 0; });
}

/// If this fails, nothing has changed.
template <backend B>
[[gnu::noinline]] result<void> prepare(device_state<B>& device, device_lock& lock,
                                       queue_state<B>& queue, const use_list& uses) {
    // Overlapping callables could otherwise keep a host task from ever starting.
    for (backoff pace;
         wants_heap_of_starting_task(device) && !device.callers.includes_this_thread();) {
        device.pause(lock, pace);
        UMEM_TRY(admit(device, queue, uses));
    }
    group_claims(device);
    std::vector<taken_slabs<B>> undo;
    result<void> prepared = enqueue_preparations(device, queue, undo);
    if (!prepared) [[unlikely]] {
        roll_back(device, lock, undo);
    }
    return prepared;
}

/// A submit from its start until its callable has returned or thrown. While one is open, no marker
/// counts as being behind it, so nothing can remap between its unmap and its command.
template <backend B>
class open_submit {
public:
    open_submit(device_state<B>& device, queue_state<B>& queue)
        : device_(&device), queue_(&queue), slot_(device.slabs.slots.mine()) {}

    open_submit(const open_submit&) = delete;
    open_submit& operator=(const open_submit&) = delete;

    ~open_submit() {
        if (at_ != 0) [[unlikely]] {
            static_cast<void>(close()); // The next submit enqueues the barrier if this could not.
        }
    }

    /// If this fails, nothing has changed. It fills `declared` if that is set.
    [[gnu::noinline, gnu::flatten]] result<void> open(const use_list& uses,
                                                      std::vector<void*>* declared) {
        device_state<B>& device = *device_;
        queue_state<B>& queue = *queue_;
        device_lock lock(device.mutex);
        if (!is_admissible(device, queue)) [[unlikely]] {
            return refuse(device, queue);
        }
        UMEM_TRY(resolve(device, uses));
        if (!is_prepared(device, queue)) [[unlikely]] {
            UMEM_TRY(prepare(device, lock, queue, uses));
            marks_ = std::exchange(device.marks_next_take, false);
        }
        overlaps_ = queue.has_open_submit();
        const tick at = count_submit(device, queue);
        note_claims(device, queue, at);
        if (declared != nullptr) {
            *declared = pointers_to_declare(device, queue, at);
        }
        has_receipt_ = !marks_ && queue.in_order() && thread_slots::is_exclusive(slot_) &&
                       !device.mutex.receipt_is_out();
        if (has_receipt_) [[likely]] {
            queue.open(device.mutex);
        } else {
            queue.open();
            ++device.threads_away;
        }
        device.callers.enter(slot_);
        at_ = at;
        return {};
    }

    /// Its place on the device's clock, or 0 if it overlaps an earlier callable on its queue, whose
    /// commands may then come after its own. Valid while it is open.
    [[nodiscard]] tick place_in_order() const { return overlaps_ ? 0 : at_; }

    /// `outcome` is what the callable's driver calls returned.
    result<void> close(driver_status outcome = {}) {
        if (!has_receipt_ || outcome.code != 0) [[unlikely]] {
            return close_locked(outcome);
        }
        leave_with_receipt();
        return {};
    }

private:
    void leave_with_receipt() {
        at_ = 0;
        device_->callers.leave(slot_);
        device_->mutex.return_receipt();
    }

    [[gnu::noinline]] result<void> close_locked(driver_status outcome) {
        device_state<B>& device = *device_;
        const std::lock_guard lock(device.mutex);
        if (has_receipt_) {
            leave_with_receipt();
        } else {
            queue_->close(std::exchange(at_, 0));
            device.callers.leave(slot_);
            --device.threads_away;
        }
        if (outcome.code != 0) {
            return device.calls.failure(errc::driver_failure, outcome);
        }
        UMEM_TRY(queue_->keep_order());
        return marks_ ? queue_->watch(queue_->submitted()) : result<void>{};
    }

    device_state<B>* device_;
    queue_state<B>* queue_;
    unsigned slot_;
    bool has_receipt_ = false;
    bool marks_ = false;
    bool overlaps_ = false;
    tick at_ = 0;
};

/// Submits `enqueue()`, which returns a `driver_status`.
template <backend B, class Enqueue>
result<void> submit(device_state<B>& device, queue_state<B>& queue, const use_list& uses,
                    std::vector<void*>* declared, Enqueue enqueue) {
    open_submit<B> submission(device, queue);
    UMEM_TRY(submission.open(uses, declared));
    return submission.close(enqueue());
}

} // namespace umem::detail
