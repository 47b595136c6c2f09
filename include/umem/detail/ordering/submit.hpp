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
result<void> admit(device_state<B>& device, queue_state<B>& queue, const use_list& uses) {
    UMEM_TRY(require_attached(device, queue));
    UMEM_TRY(take_unreported(device, queue));
    return resolve(device, uses);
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

/// Everything that must be on the queue, or ordered before it, when the callable runs.
template <backend B>
result<void> prepare(device_state<B>& device, queue_state<B>& queue,
                     std::vector<taken_slabs<B>>& undo) {
    UMEM_TRY(queue.keep_order());
    for (heap_state<B>* heap : device.wanted_heaps) {
        if (heap->has_mail()) [[unlikely]] {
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
    return queue.keep_order();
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
    return std::any_of(device.wanted_heaps.begin(), device.wanted_heaps.end(),
                       [](const heap_state<B>* heap) { return heap->starting_tasks != 0; });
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
    result<void> open(const use_list& uses, std::vector<void*>* declared) {
        device_state<B>& device = *device_;
        device_lock lock(device.mutex);
        UMEM_TRY(admit(device, *queue_, uses));
        // Overlapping callables could otherwise keep a host task from ever starting.
        while (wants_heap_of_starting_task(device) && !device.callers.includes_this_thread())
            [[unlikely]] {
            device.pause(lock);
            UMEM_TRY(admit(device, *queue_, uses));
        }
        std::vector<taken_slabs<B>> undo;
        if (result<void> prepared = prepare(device, *queue_, undo); !prepared) [[unlikely]] {
            roll_back(device, lock, undo);
            return prepared;
        }
        device.callers.enter(slot_);
        at_ = begin_submit(device, *queue_);
        ++device.threads_away;
        note_wanted(device, *queue_, at_);
        if (declared != nullptr) {
            *declared = pointers_to_declare(device, *queue_, at_);
        }
        return {};
    }

    /// `outcome` is what the callable's driver calls returned.
    result<void> close(driver_status outcome = {}) {
        device_state<B>& device = *device_;
        const std::lock_guard lock(device.mutex);
        queue_->end_submit(std::exchange(at_, 0));
        device.callers.leave(slot_);
        --device.threads_away;
        device.wake_sleepers();
        if (outcome.code != 0) [[unlikely]] {
            return device.calls.failure(errc::driver_failure, outcome);
        }
        return queue_->keep_order();
    }

private:
    device_state<B>* device_;
    queue_state<B>* queue_;
    unsigned slot_;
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
