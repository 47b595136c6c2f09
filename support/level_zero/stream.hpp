#pragma once

#include "event_store.hpp"

#include <deque>
#include <functional>

namespace support::level_zero {

enum class stream_sort : std::uint8_t { immediate, in_order, regular };

/// Somewhere to send commands: an immediate list, or a command queue that gets a regular list for
/// each. Thread-safe, as long as nothing else appends to the immediate list meanwhile.
class stream {
public:
    using appender = std::function<ze_result_t(ze_command_list_handle_t)>;

    stream(const session& owner, event_store& events, stream_sort sort, std::uint32_t ordinal,
           std::uint32_t index = 0)
        : session_(&owner), events_(&events), sort_(sort), ordinal_(ordinal) {
        ze_command_queue_desc_t description =
            queue_description(ordinal, sort == stream_sort::in_order ? in_order_flag : 0);
        description.index = index;
        if (sort == stream_sort::regular) {
            queue_ = owner.make_queue(description);
        } else if (sort == stream_sort::immediate ||
                   owner.info().api_minor_version >= in_order_since) {
            list_ = owner.make_immediate_list(description);
        } else {
            throw std::runtime_error("in-order lists need Level Zero 1.7, in headers and driver");
        }
    }
    stream(const stream&) = delete;
    stream& operator=(const stream&) = delete;

    ~stream() {
        despite_planned_failure([this] { return drain(); });
    }

    [[nodiscard]] stream_sort sort() const { return sort_; }
    [[nodiscard]] std::uint32_t ordinal() const { return ordinal_; }
    [[nodiscard]] ze_command_list_handle_t list() const { return list_.get(); }
    [[nodiscard]] ze_command_queue_handle_t queue() const { return queue_.get(); }

    /// Runs the command that `append` appends.
    [[nodiscard]] ze_result_t send(const appender& append) {
        const std::lock_guard lock(mutex_);
        return list_ ? append(list()) : status_of([&] { execute(append); });
    }

    /// A new event that follows all that was sent.
    [[nodiscard]] ze_event_handle_t mark() {
        ze_event_handle_t end = events_->make();
        signal_at_end(end);
        return end;
    }

    /// Blocks until all that was sent has ended.
    [[nodiscard]] ze_result_t drain() {
        return queue_ ? zeCommandQueueSynchronize(queue(), forever) : drain_list(list());
    }

private:
    struct execution {
        owned_list list;
        owned_fence fence;
    };

    /// Looking at a fence tells the strict driver that the host has seen work end, which could hide
    /// a missing wait. So lists are only given back when many have piled up.
    static constexpr std::size_t most_executions = 2048;

    void execute(const appender& append) {
        while (executions_.size() > most_executions &&
               zeFenceQueryStatus(executions_.front().fence.get()) == ZE_RESULT_SUCCESS) {
            executions_.pop_front();
        }
        execution next{session_->make_regular_list(ordinal_), make_fence(queue())};
        ze_command_list_handle_t filled = next.list.get();
        check(append(filled), "appending a command");
        check(zeCommandListClose(filled), "zeCommandListClose");
        check(zeCommandQueueExecuteCommandLists(queue(), 1, &filled, next.fence.get()),
              "zeCommandQueueExecuteCommandLists");
        executions_.push_back(std::move(next));
    }

    /// A template, so that headers before API 1.6 need not declare the call.
    template <class List>
    ze_result_t drain_list(List immediate) {
        if constexpr (requires { zeCommandListHostSynchronize(immediate, forever); }) {
            if (session_->info().api_minor_version >= 6) {
                return zeCommandListHostSynchronize(immediate, forever);
            }
        }
        return status_of([&] {
            const owned_event_pool pool = session_->make_event_pool(1);
            const owned_event end = make_event(pool, 0);
            signal_at_end(end.get());
            check(
                despite_planned_failure([&] { return zeEventHostSynchronize(end.get(), forever); }),
                "zeEventHostSynchronize");
        });
    }

    void signal_at_end(ze_event_handle_t end) {
        check(send([&](auto* on) { return zeCommandListAppendBarrier(on, end, 0, nullptr); }),
              "zeCommandListAppendBarrier");
    }

    const session* session_;
    event_store* events_;
    stream_sort sort_;
    std::uint32_t ordinal_;
    std::mutex mutex_;
    owned_list list_;
    owned_queue queue_;
    std::deque<execution> executions_;
};

} // namespace support::level_zero
