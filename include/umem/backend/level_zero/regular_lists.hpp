#pragma once

#include <umem/backend/level_zero/events.hpp>

#include <iterator>
#include <list>
#include <mutex>
#include <unordered_map>

namespace umem::detail {

/// The regular lists that carry umem's commands to the caller's command queues. Each ends with a
/// barrier that signals an event. A fence would not do, since it may not outlive its queue.
/// Only `execute` allocates. Thread-safe.
class ze_regular_lists {
public:
    ze_regular_lists(const ze_facts& facts, ze_event_pools& events)
        : context_(facts.context), device_(facts.devices.front()), events_(&events) {}

    /// Executes a list that `append(list)` has filled, which waits for `waits` and whose last
    /// command signals `end`. On success it keeps that event.
    template <class Append>
    driver_status execute(const level_zero_queue& on, ze_taken_event& end, ze_events waits,
                          Append append) {
        lane& mine = lane_of(on);
        const std::lock_guard lock(mine.mutex);
        driver_status outcome = prepare_spare(mine, on);
        if (outcome.code != 0) {
            return outcome;
        }
        ze_command_list_handle_t list = mine.spare.front().list;
        outcome = ze_in_turn(
            [&] { return append(list); },
            [&] { return driver_status{"zeCommandListClose", zeCommandListClose(list)}; },
            [&] {
                return driver_status{
                    "zeCommandQueueExecuteCommandLists",
                    zeCommandQueueExecuteCommandLists(on.queue, 1, &list, nullptr)};
            });
        if (outcome.code == 0) {
            events_->enqueued(end.get(), waits);
            mine.spare.front().end = end.hand_on();
            mine.executed.splice(mine.executed.end(), mine.spare);
        }
        return outcome;
    }

    /// The handle may now come to mean another queue.
    void release(const level_zero_queue& done) {
        const std::lock_guard lock(mutex_);
        if (const auto found = lanes_.find(done.queue); found != lanes_.end()) {
            retire(found->second);
            lanes_.erase(found);
        }
        // Unfinished lists take turns, so that stalled queues do not make each release slower.
        for (int misses_left = 2; misses_left > 0 && !retired_.empty();) {
            if (ze_has_ended(retired_.front().end)) {
                destroy(retired_.front());
                retired_.pop_front();
            } else {
                retired_.splice(retired_.end(), retired_, retired_.begin());
                --misses_left;
            }
        }
    }

    /// Once every list has ended.
    void destroy_all() {
        const std::lock_guard lock(mutex_);
        for (auto& known : lanes_) {
            retire(known.second);
        }
        lanes_.clear();
        for (const executed_list& next : std::exchange(retired_, {})) {
            destroy(next);
        }
    }

private:
    struct executed_list {
        ze_command_list_handle_t list = nullptr;
        ze_event_handle_t end = nullptr;
    };

    struct lane {
        std::mutex mutex; ///< Keeps `executed` in the queue's order.
        std::list<executed_list> executed;
        std::list<executed_list> spare; ///< At most one, which has no event.
    };

    lane& lane_of(const level_zero_queue& on) {
        const std::lock_guard lock(mutex_);
        return lanes_[on.queue];
    }

    /// The device may read a list for a moment after its last event, but not after the next list's.
    driver_status prepare_spare(lane& mine, const level_zero_queue& on) {
        constexpr std::size_t lists_kept = 16;
        while (mine.executed.size() > 1 && ze_has_ended(std::next(mine.executed.begin())->end)) {
            if (mine.spare.empty()) {
                events_->release(mine.executed.front().end);
                mine.spare.splice(mine.spare.end(), mine.executed, mine.executed.begin());
            } else if (mine.executed.size() > lists_kept) {
                destroy(mine.executed.front());
                mine.executed.pop_front();
            } else {
                break;
            }
        }
        if (!mine.spare.empty()) {
            return {"zeCommandListReset", zeCommandListReset(mine.spare.front().list)};
        }
        auto wanted = ze_blank<ze_command_list_desc_t>(ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC);
        wanted.commandQueueGroupOrdinal = on.ordinal;
        ze_command_list_handle_t& made = mine.spare.emplace_back().list;
        const ze_result_t code = zeCommandListCreate(
            context_, on.device != nullptr ? on.device : device_, &wanted, &made);
        if (code != ZE_RESULT_SUCCESS) {
            mine.spare.clear();
        }
        return {"zeCommandListCreate", code};
    }

    void retire(lane& done) {
        retired_.splice(retired_.end(), done.executed);
        if (!done.spare.empty()) {
            zeCommandListDestroy(done.spare.front().list);
        }
    }

    void destroy(const executed_list& ended) {
        zeCommandListDestroy(ended.list);
        events_->release(ended.end);
    }

    ze_context_handle_t context_;
    ze_device_handle_t device_;
    ze_event_pools* events_;
    std::mutex mutex_;
    std::unordered_map<ze_command_queue_handle_t, lane> lanes_;
    std::list<executed_list> retired_;
};

} // namespace umem::detail
