// Waits for work, and gives back the heaps that it could use.
#pragma once

#include <umem/detail/ordering/owed_heaps.hpp>
#include <umem/detail/ordering/submit.hpp>
#include <umem/detail/release/tidy.hpp>

#include <algorithm>
#include <utility>
#include <vector>

namespace umem::detail {

/// A task's thread runs on for a moment after its task has ended. The caller of a wait may unload
/// the library that started it, so the wait joins it.
template <backend B>
void join_idle_task_thread(device_state<B>& device, device_lock& lock, queue_state<B>& queue) {
    device.await(lock, [&] { return !queue.runs_tasks || !queue.is_idle(); });
    if (!queue.runs_tasks && queue.task_thread.joinable()) [[unlikely]] {
        queue.task_thread.join();
    }
}

/// One blocking wait. Say what to wait for, then `run` it, all under the device's lock.
template <backend B>
class drain {
public:
    /// Without `remaps`, it waits for the named work alone and gives nothing back.
    drain(device_state<B>& device, bool remaps)
        : device_(&device), as_of_(device.clock), remaps_(remaps), number_(++device.waits_begun) {}

    /// Everything on the queue. With `foreign_work`, also what was enqueued without umem. `last`
    /// may be a fence that is known to be behind it all.
    void add_queue(queue_state<B>& queue, bool foreign_work, const fence<B>& last = {}) {
        goals_.push_back({ref(&queue), queue.submitted(), last, true, foreign_work});
        for (heap_use<B>* use : queue.unwaited) {
            add_heap(*use->heap, &queue);
        }
    }

    /// `add_queue`, and the work that the driver itself orders before the queue's end.
    void add_queue_and_implied(queue_state<B>& queue, bool foreign_work, const fence<B>& last) {
        add_queue(queue, foreign_work, last);
        if (!queue.is_default()) {
            if (foreign_work) {
                for_each_implied_heap(*device_, queue,
                                      [&](heap_state<B>& heap) { add_heap(heap); });
            }
            return;
        }
        // One call waits for them all. A marker would create the default queue, if it is unused.
        const bool by_one_call = foreign_work && queue.is_attached();
        if (by_one_call) {
            default_queue_ = ref(&queue);
            goals_[0].by_default_queue = true;
        }
        for (queue_state<B>* blocking : busy_blocking_queues(*device_)) {
            const std::size_t place = goals_.size();
            add_queue(*blocking, false);
            // Nobody can say whether the others' streams still exist.
            goals_[place].by_default_queue =
                by_one_call && blocking->is_attached() && !blocking->is_thread_bound();
        }
    }

    /// The queue's submits up to `until`, which `end` is behind.
    void add_fence(queue_state<B>& queue, tick until, const fence<B>& end) {
        goals_.push_back({ref(&queue), until, end});
    }

    /// The heap's work so far, on every queue. That on `covered` is a goal already.
    void add_heap(heap_state<B>& heap, const queue_state<B>* covered = nullptr) {
        if (!remaps_ || !can_be_owed(heap) || std::exchange(heap.owed_by, number_) == number_) {
            return;
        }
        owed_.push_back({ref(&heap), as_of_});
        for (heap_use<B>* user : heap.users) {
            if (user->queue != covered && !user->has_ended()) {
                goals_.push_back({ref(user->queue), user->last, {}});
            }
        }
    }

    /// The work so far that could use a block of `record`. If that changes hands, all its heap's.
    void add_users_of(const slab& record) {
        heap_state<B>& heap = heap_of<B>(record);
        maps_in_place_of_markers_ = true;
        add_heap(heap);
        for (heap_use<B>* user : heap.users) {
            if (const tick until = heap.stamp_of(record).last_of(*user);
                !user->queue->has_ended(until)) {
                goals_.push_back({ref(user->queue), until, {}});
            }
        }
    }

    /// The work so far that could use ordinary host memory, which has no ranges to tell apart.
    void add_users_of_host() {
        for (queue_state<B>* queue : device_->busy_queues) {
            if (!queue->has_ended(queue->last_host_use)) {
                goals_.push_back({ref(queue), queue->last_host_use, {}});
            }
        }
    }

    result<void> run(device_lock& lock) {
        device_state<B>& device = *device_;
        UMEM_TRY(device.require_outside_callable("wait"));
        const observed_wait slice = observed_wait::for_work(device.observers);
        device.await(lock, [&] {
            return std::all_of(goals_.begin(), goals_.end(), [](const goal& next) {
                return next.queue->has_enqueued(next.until) &&
                       ((next.end && !next.whole_queue) || !next.queue->is_lent());
            });
        });
        UMEM_TRY(wait_for_goals(lock));
        for (const goal& reached : goals_) {
            join_idle_task_thread(device, lock, *reached.queue);
        }
        UMEM_TRY(device.calls.require_usable());
        UMEM_TRY(settle_uploads(device));
        if (!remaps_) {
            for (heap_state<B>* checked : device.checked_heaps) {
                forget_ended_users(*checked);
            }
            return {};
        }
        UMEM_TRY(add_idle_heaps(device, owed_));
        UMEM_TRY(repeat_until_back(
            device, lock, [&](fence_list<B>& waits) { return step_back(device, owed_, waits); }));
        for (const goal& reached : goals_) {
            if (reached.whole_queue) {
                clear_unwaited(*reached.queue, reached.until);
            }
        }
        return tidy(device, lock, stall::never);
    }

    /// After `run`: a failure that one of the queues that it waited for has kept.
    result<void> take_failure() {
        for (const goal& reached : goals_) {
            UMEM_TRY(take_unreported(*reached.queue));
        }
        return {};
    }

private:
    struct goal {
        ref<queue_state<B>> queue;
        tick until;
        fence<B> end;
        bool whole_queue = false;
        bool foreign_work = false;
        bool by_default_queue = false;
    };

    result<void> wait_for_goals(device_lock& lock) {
        fence_list<B> waits;
        for (goal& next : goals_) {
            UMEM_TRY(next.by_default_queue ? result<void>{} : place_fence(next));
            if (next.end && !next.end->has_ended()) {
                UMEM_TRY(next.queue->flush());
                waits.push_back(next.end);
            }
        }
        UMEM_TRY(finish_default_queue(lock));
        if (!waits.empty()) {
            UMEM_TRY(wait_unlocked(*device_, lock, waits));
        }
        for (const goal& reached : goals_) {
            reached.queue->complete(reached.until);
            if (reached.whole_queue && reached.end) {
                reached.queue->unreported.note(reached.end->outcome());
            }
        }
        return device_->calls.require_usable();
    }

    result<void> finish_default_queue(device_lock& lock) {
        if constexpr (default_queue_backend<B>) {
            if (default_queue_) {
                UMEM_TRY(default_queue_->require_not_capturing());
                const observed_wait slice = observed_wait::in_driver(device_->observers);
                return device_->unlocked(lock, [&, native = default_queue_->native()] {
                    return device_->calls.call(
                        [&](backend_calls<B>& calls) { return calls.finish_default(native); });
                });
            }
        }
        return {};
    }

    result<void> place_fence(goal& next) {
        queue_state<B>& queue = *next.queue;
        // A new marker would be behind all that is on the queue, so maps there wait no longer.
        const bool needs_new_marker = maps_in_place_of_markers_ && !next.end &&
                                      !queue.has_ended(next.until) &&
                                      !queue.has_marker_for(next.until);
        const bool can_enqueue = (next.whole_queue || needs_new_marker) && queue.is_attached() &&
                                 !queue.belongs_elsewhere();
        if (can_enqueue && remaps_ && queue.submitted() == next.until &&
            B::traits.maps != map_style::blocking) {
            UMEM_TRY(map_behind(next));
        }
        if (next.end || (queue.has_ended(next.until) && !(can_enqueue && next.foreign_work))) {
            return {};
        }
        result<fence<B>> end =
            can_enqueue && next.foreign_work ? queue.mark() : queue.marker_for(next.until);
        UMEM_TRY(end);
        next.end = std::move(end).value();
        return {};
    }

    /// Heaps that only this queue is using are mapped behind its work, so that one wait does.
    result<void> map_behind(goal& next) {
        queue_state<B>& queue = *next.queue;
        fence<B> last;
        for (heap_use<B>* use : queue.unwaited) {
            heap_state<B>& heap = *use->heap;
            if (!can_be_owed(heap) || heap.held.empty()) {
                continue;
            }
            settle_known(heap); // Asking after the unmap would delay the map by 4 µs on an H100.
            release_finished(*device_, heap);
            if (heap.users.size() == 1 && use->pending && heap.failed_transfers.empty()) {
                const result<transfer<B>*> maps =
                    map_behind_work(*use, heap.lazy ? eager_slabs(heap) : held_in_use(heap));
                UMEM_TRY(maps);
                last = maps.value() != nullptr ? maps.value()->end : last;
            }
        }
        if (last && queue.in_order()) {
            queue.use_as_marker(last);
            next.end = std::move(last);
        }
        return {};
    }

    device_state<B>* device_;
    tick as_of_;
    bool remaps_;
    bool maps_in_place_of_markers_ = false;
    std::uint64_t number_;
    std::vector<goal> goals_;
    ref<queue_state<B>> default_queue_; // If it is to be finished.
    std::vector<owed_heap<B>> owed_;
};

} // namespace umem::detail
