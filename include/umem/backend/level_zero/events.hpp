#pragma once

#include <umem/backend/level_zero/inspect.hpp>
#include <umem/detail/event_ledger.hpp>

#include <bit>
#include <cstdint>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

namespace umem::detail {

using ze_events = std::span<const ze_event_handle_t>;

inline bool ze_has_ended(ze_event_handle_t event) {
    return zeEventQueryStatus(event) == ZE_RESULT_SUCCESS;
}

/// Host-visible events, reused once the device has finished with them. Only `take` allocates.
/// Thread-safe.
class ze_event_pools {
public:
    explicit ze_event_pools(const ze_facts& facts)
        : context_(facts.context), devices_(facts.devices) {}

    /// An event that is not signalled, for a command that waits for `wait_count` others. The caller
    /// releases it.
    driver_status take(ze_event_handle_t& event, std::size_t wait_count) {
        const std::lock_guard lock(mutex_);
        ledger_.collect(ze_has_ended);
        const bool used = ledger_.has_spare();
        driver_status outcome = used ? driver_status{} : add_event();
        if (outcome.code != 0) {
            return outcome;
        }
        ze_event_handle_t taken = ledger_.take(wait_count);
        outcome = {"zeEventHostReset", used ? zeEventHostReset(taken) : ZE_RESULT_SUCCESS};
        if (outcome.code == 0) {
            event = taken;
        } else {
            ledger_.release(taken);
        }
        return outcome;
    }

    void enqueued(ze_event_handle_t event, ze_events waits) {
        const std::lock_guard lock(mutex_);
        ledger_.enqueued(event, waits);
    }

    void release(ze_event_handle_t event) {
        const std::lock_guard lock(mutex_);
        ledger_.release(event);
    }

    /// Once no other thread enqueues. It returns at once on a lost device.
    void wait_for_all() {
        constexpr int attempts = 3;
        while (ze_event_handle_t event = forget_pending()) {
            for (int attempt = 0; attempt < attempts; ++attempt) {
                if (zeEventHostSynchronize(event, UINT64_MAX) == ZE_RESULT_SUCCESS) {
                    break;
                }
            }
        }
    }

    void destroy_all() {
        const std::lock_guard lock(mutex_);
        ledger_.clear(zeEventDestroy);
        for (ze_event_pool_handle_t pool : std::exchange(pools_, {})) {
            zeEventPoolDestroy(pool);
        }
    }

private:
    static constexpr std::uint32_t events_in_a_pool = 256;

    ze_event_handle_t forget_pending() {
        const std::lock_guard lock(mutex_);
        return ledger_.forget_pending();
    }

    driver_status add_event() {
        ledger_.make_room();
        if (next_index_ == events_in_a_pool) {
            pools_.reserve(std::bit_ceil(pools_.size() + 1));
            auto wanted = ze_blank<ze_event_pool_desc_t>(ZE_STRUCTURE_TYPE_EVENT_POOL_DESC);
            wanted.flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE;
            wanted.count = events_in_a_pool;
            ze_event_pool_handle_t pool = nullptr;
            const ze_result_t code =
                zeEventPoolCreate(context_, &wanted, static_cast<std::uint32_t>(devices_.size()),
                                  devices_.data(), &pool);
            if (code != ZE_RESULT_SUCCESS) {
                return {"zeEventPoolCreate", code};
            }
            pools_.push_back(pool);
            next_index_ = 0;
        }
        auto wanted = ze_blank<ze_event_desc_t>(ZE_STRUCTURE_TYPE_EVENT_DESC);
        wanted.index = next_index_;
        wanted.signal = ZE_EVENT_SCOPE_FLAG_HOST;
        wanted.wait = ZE_EVENT_SCOPE_FLAG_HOST;
        ze_event_handle_t event = nullptr;
        const ze_result_t code = zeEventCreate(pools_.back(), &wanted, &event);
        if (code == ZE_RESULT_SUCCESS) {
            ++next_index_;
            ledger_.add(event);
        }
        return {"zeEventCreate", code};
    }

    ze_context_handle_t context_;
    std::vector<ze_device_handle_t> devices_;
    std::mutex mutex_;
    std::vector<ze_event_pool_handle_t> pools_;
    std::uint32_t next_index_ = events_in_a_pool;
    event_ledger<ze_event_handle_t> ledger_;
};

/// Releases the event that it took, unless that was handed on.
class ze_taken_event {
public:
    explicit ze_taken_event(ze_event_pools& pools) : pools_(&pools) {}

    ze_taken_event(const ze_taken_event&) = delete;
    ze_taken_event& operator=(const ze_taken_event&) = delete;

    ~ze_taken_event() {
        if (event_ != nullptr) {
            pools_->release(event_);
        }
    }

    driver_status take(std::size_t wait_count = 0) { return pools_->take(event_, wait_count); }
    [[nodiscard]] ze_event_handle_t get() const { return event_; }
    [[nodiscard]] ze_event_handle_t hand_on() { return std::exchange(event_, nullptr); }

private:
    ze_event_pools* pools_;
    ze_event_handle_t event_ = nullptr;
};

} // namespace umem::detail
