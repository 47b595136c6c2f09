#pragma once

#include <umem/backend/level_zero/inspect.hpp>
#include <umem/detail/event_ledger.hpp>

#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

namespace umem::detail {

using ze_events = std::span<const ze_event_handle_t>;

inline bool ze_has_ended(ze_event_handle_t event) {
    return zeEventQueryStatus(event) == ZE_RESULT_SUCCESS;
}

/// Host-visible events, reused once the device has finished with them. Thread-safe.
class ze_event_pools {
public:
    explicit ze_event_pools(const ze_facts& facts)
        : context_(facts.context), devices_(facts.devices) {}

    /// An event that is not signalled. The caller releases it.
    driver_status take(ze_event_handle_t& event) {
        const std::lock_guard lock(mutex_);
        ledger_.collect(ze_has_ended);
        const bool used = ledger_.has_spare();
        driver_status outcome = used ? driver_status{} : add_event();
        if (outcome.code != 0) {
            return outcome;
        }
        ze_event_handle_t taken = ledger_.take();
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
        std::unique_lock lock(mutex_);
        const std::vector pending(ledger_.pending().begin(), ledger_.pending().end());
        lock.unlock();
        for (ze_event_handle_t event : pending) {
            static_cast<void>(persist([&] {
                return ze_checked("zeEventHostSynchronize",
                                  zeEventHostSynchronize(event, UINT64_MAX));
            }));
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

    driver_status add_event() {
        if (next_index_ == events_in_a_pool) {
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

} // namespace umem::detail
