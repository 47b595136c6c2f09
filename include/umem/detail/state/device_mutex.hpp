#pragma once

#include <umem/detail/spin_lock.hpp>

#include <atomic>
#include <cstdint>
#include <mutex>

namespace umem::detail {

/// A place on the device's clock, which counts submits on all its queues. 0 is before the first.
using tick = std::uint64_t;

/// A device's lock. One submit at a time may hold its receipt, and so end without locking again:
/// it hands the receipt back, and whoever locks next marks the submit as ended. What the lock
/// guards therefore still changes only under the lock. Handing it back releases what the submit
/// did, and no new one is issued until that has been acquired, so two are never confused.
class device_mutex {
public:
    void lock() noexcept {
        lock_.lock();
        collect_receipt();
    }

    bool try_lock() noexcept {
        const bool locked = lock_.try_lock();
        if (locked) {
            collect_receipt();
        }
        return locked;
    }

    void unlock() noexcept { lock_.unlock(); }

    /// This and the next two need the lock.
    [[nodiscard]] bool receipt_is_out() const { return open_submit_ != nullptr; }

    /// `open_submit` becomes 0 after `return_receipt`.
    void issue_receipt(tick& open_submit) {
        open_submit_ = &open_submit;
        returned_.store(false, std::memory_order_relaxed);
    }

    void collect_receipt() {
        if (receipt_is_out() && returned_.load(std::memory_order_acquire)) {
            *open_submit_ = 0;
            open_submit_ = nullptr;
        }
    }

    void return_receipt() noexcept { returned_.store(true, std::memory_order_release); }

private:
    spin_lock lock_;
    std::atomic<bool> returned_{false};
    tick* open_submit_ = nullptr;
};

using device_lock = std::unique_lock<device_mutex>;

} // namespace umem::detail
