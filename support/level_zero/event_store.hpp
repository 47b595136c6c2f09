#pragma once

#include "session.hpp"

#include <mutex>

namespace support::level_zero {

/// Host-visible events that last until `clear`, so that nobody need know when a command has done
/// with one. Thread-safe.
class event_store {
public:
    explicit event_store(const session& owner) : session_(&owner) {}

    [[nodiscard]] ze_event_handle_t make() {
        const std::lock_guard lock(mutex_);
        const std::size_t pool = events_.size() / pool_size;
        if (pool == pools_.size()) {
            pools_.push_back(session_->make_event_pool(pool_size));
        }
        const auto index = static_cast<std::uint32_t>(events_.size() % pool_size);
        return events_.emplace_back(make_event(pools_[pool], index)).get();
    }

    /// All work that used them has ended.
    void clear() {
        const std::lock_guard lock(mutex_);
        events_.clear();
    }

private:
    static constexpr std::uint32_t pool_size = 256;

    const session* session_;
    std::mutex mutex_;
    std::vector<owned_event_pool> pools_;
    std::vector<owned_event> events_;
};

} // namespace support::level_zero
