#pragma once

#include "platform/facts.hpp"
#include "platform/platform.hpp"

#include <deque>
#include <mutex>

namespace suite {

/// Owns native queues. Declare it before umem's handles, so that it outlives them. Thread-safe.
class queue_keeper {
public:
    explicit queue_keeper(platform::session& owner) : session_(&owner) {}

    [[nodiscard]] queue_handle make(queue_order order = queue_order::in_order) {
        const std::lock_guard lock(mutex_);
        return queues_.emplace_back(*session_, order).handle();
    }

    /// Where the driver counts references, umem is left with the only one.
    [[nodiscard]] queue adopt_new(const device& gpu, queue_order order = queue_order::in_order) {
        if (facts::counts_references) {
            return gpu.adopt(platform::native_queue(*session_, order).handle()).value();
        }
        return gpu.adopt(make(order)).value();
    }

private:
    platform::session* session_;
    std::mutex mutex_;
    std::deque<platform::native_queue> queues_;
};

} // namespace suite
