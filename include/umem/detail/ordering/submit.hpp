// A submit: take the memory, run the caller's driver calls unlocked, and count them.
#pragma once

#include <umem/detail/buffer/submit.hpp>
#include <umem/detail/list_room.hpp>
#include <umem/detail/ordering/capture.hpp>
#include <umem/detail/ordering/checked.hpp>
#include <umem/detail/ordering/indirect.hpp>
#include <umem/detail/ordering/prepare.hpp>

#include <vector>

namespace umem::detail {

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
        if (at_ != 0 || captured_) [[unlikely]] {
            static_cast<void>(close()); // The next submit enqueues the barrier if this could not.
        }
    }

    /// If this fails, nothing has changed. It fills `declared` if that is set.
    [[gnu::noinline, gnu::flatten]] result<void>
    open(const use_list& uses, std::vector<void*>* declared, call_site where) {
        device_state<B>& device = *device_;
        queue_state<B>& queue = *queue_;
        device_lock lock(device.mutex);
        if (!is_admissible(device, queue)) [[unlikely]] {
            return refuse(device, queue);
        }
        return attempt([&]() -> result<void> {
            UMEM_TRY(resolve(device, uses));
            if (declared != nullptr || !queue.is_plain || device.claims_need_care ||
                queue.is_lent() || !is_prepared(device, queue)) [[unlikely]] {
                return open_slowly(lock, uses, declared, where);
            }
            enter(device, queue, true);
            return {};
        });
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
    /// Counts the submit, which is prepared. Unless room was made for it, that can fail half-way,
    /// which counts some work that never was. That is harmless where nothing was taken for it.
    UMEM_HOT void enter(device_state<B>& device, queue_state<B>& queue, bool ends_with_no_call) {
        overlaps_ = queue.has_open_submit();
        const tick at = count_submit(device, queue);
        note_claims(device, queue, at);
        has_receipt_ = ends_with_no_call && thread_slots::is_exclusive(slot_) &&
                       !device.mutex.receipt_is_out();
        if (has_receipt_) [[likely]] {
            queue.open(device.mutex);
        } else {
            open_without_receipt();
        }
        device.callers.enter(slot_);
        at_ = at;
    }

    [[gnu::noinline]] void open_without_receipt() {
        reserve_open();
        queue_->open();
        ++device_->threads_away;
        ++device_->open_submits;
    }

    UMEM_HOT void reserve_open() {
        queue_->reserve_open();
        device_->callers.reserve_one_more();
    }

    [[gnu::noinline]] result<void> open_slowly(device_lock& lock, const use_list& uses,
                                               std::vector<void*>* declared, call_site where) {
        device_state<B>& device = *device_;
        queue_state<B>& queue = *queue_;
        UMEM_TRY(await_admission(device, lock, queue, uses));
        if (const result<void> runs = queue.require_not_capturing(); !runs) {
            return failed_by_capture(runs) && !queue.is_default() ? open_captured(uses, declared)
                                                                  : runs;
        }

        UMEM_TRY(prepare_buffers(device, queue));
        reserve_claims(device, queue);
        reserve_buffers(device, queue);
        reserve_open();
        checks_ = claims_checked_memory(device);
        device.to_prefetch.clear();
        const bool enqueues = checks_ || !queue.in_order() || queue.marks_each_submit() ||
                              !is_prepared(device, queue);
        if (enqueues || declared != nullptr) {
            UMEM_TRY(prepare(lock, enqueues, declared));
        }
        // Only a marker at its own end tells a view that a submit which overlaps another has ended.
        marks_ = marks_ || (queue.has_open_submit() && !device.buffer_claims.empty());
        enter(device, queue, !marks_ && !checks_ && queue.in_order());
        prefetch_taken(device, queue);
        note_buffers(device, queue, at_);
        if (queue.is_observed) [[unlikely]] {
            device.observers.tell(
                {.what = activity::submit, .queue = queue.number, .where = where});
        }
        if (checks_) {
            check_before_callable(device, lock, where);
        }
        return {};
    }

    /// The last step that can fail. If it does, it gives back what it took.
    [[gnu::noinline]] result<void> prepare(device_lock& lock, bool enqueues,
                                           std::vector<void*>* declared) {
        device_state<B>& device = *device_;
        queue_state<B>& queue = *queue_;
        std::vector<taken_slabs<B>> undo;
        const result<void> prepared = attempt([&]() -> result<void> {
            if (enqueues) {
                UMEM_TRY(enqueue_preparations(device, queue, undo));
                marks_ = std::exchange(device.marks_next_take, false) || queue.marks_each_submit();
            }
            if (declared != nullptr) {
                UMEM_TRY(make_claims_resident(device));
                *declared = pointers_to_declare(device, queue, device.clock + 1);
            }
            return {};
        });
        return prepared ? prepared : roll_back(device, lock, queue, undo, prepared.error());
    }

    /// The callable's commands go into a graph, so they take nothing and count as no work.
    result<void> open_captured(const use_list& uses, std::vector<void*>* declared) {
        if (!device_->buffer_claims.empty() && !queue_->capture) {
            return fail(errc::capturing,
                        "a captured submit can name a buffer only after begin_capture");
        }
        if (queue_->capture) {
            note_captured(*device_, *queue_->capture, uses);
        }
        if (declared != nullptr) {
            *declared = pointers_to_declare(*device_, *queue_, 0);
        }
        device_->callers.enter(slot_);
        ++device_->threads_away;
        ++device_->open_submits;
        captured_ = true;
        return {};
    }

    void leave_with_receipt() {
        at_ = 0;
        device_->callers.leave(slot_);
        device_->mutex.return_receipt();
    }

    [[gnu::noinline]] result<void> close_locked(driver_status outcome) {
        device_state<B>& device = *device_;
        device_lock lock(device.mutex);
        if (has_receipt_) {
            leave_with_receipt();
        } else {
            if (!std::exchange(captured_, false)) {
                queue_->close(std::exchange(at_, 0));
            }
            device.callers.leave(slot_);
            --device.threads_away;
            --device.open_submits;
        }
        if (outcome.code != 0) {
            error cause = device.calls.failure(errc::driver_failure, outcome);
            static_cast<void>(enqueue_ending(lock)); // The callable's own failure says more.
            return cause;
        }
        return enqueue_ending(lock);
    }

    result<void> enqueue_ending(device_lock& lock) {
        UMEM_TRY(queue_->keep_order());
        if (checks_ && !device_->callers.includes_this_thread()) {
            fits_in_memory([&] { check_after_callable(*device_, lock, *queue_); });
        }
        return marks_ ? attempt([&] { return queue_->watch(queue_->submitted()); })
                      : result<void>{};
    }

    device_state<B>* device_;
    queue_state<B>* queue_;
    unsigned slot_;
    bool has_receipt_ = false;
    bool marks_ = false;
    bool checks_ = false;
    bool overlaps_ = false;
    bool captured_ = false;
    tick at_ = 0;
};

/// Submits `enqueue()`, which returns a `driver_status`.
template <backend B, class Enqueue>
UMEM_HOT result<void> submit(device_state<B>& device, queue_state<B>& queue, const use_list& uses,
                             std::vector<void*>* declared, call_site where, Enqueue enqueue) {
    open_submit<B> submission(device, queue);
    UMEM_TRY(submission.open(uses, declared, where));
    return submission.close(enqueue());
}

} // namespace umem::detail
