#pragma once

#include <umem/detail/errors.hpp>
#include <umem/observer.hpp>

#include <algorithm>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace umem::detail {

/// A device's observers. Its lock puts all observations in one order. That is taken after the
/// device's and before a shard's, and is never held across a driver call, so a free may take it.
///
/// The list changes under both its own lock and the device's, so either is enough to read it.
class observer_list {
public:
    /// Tells the observers, and keeps all other observations out for as long as it lives.
    class turn {
    public:
        explicit turn(observer_list& list) : list_(&list), lock_(list.mutex_) {}

        void tell(observation seen, observed_heap* heap = nullptr) const noexcept {
            if (heap != nullptr) {
                count(seen, *heap);
                seen.heap = heap;
            }
            if (!list_->closed_) {
                list_->closed_ = seen.what == activity::shutdown;
                for (const std::shared_ptr<observer>& next : list_->observers_) {
                    next->notice(seen);
                }
            }
        }

    private:
        observer_list* list_;
        std::lock_guard<std::mutex> lock_;
    };

    [[nodiscard]] bool empty() const { return observers_.empty(); }

    [[nodiscard]] observer_list* unless_empty() { return empty() ? nullptr : this; }

    /// This and the rest need the device's lock.
    result<void> add(const std::shared_ptr<observer>& added) {
        if (!added) {
            return fail(errc::invalid_argument, "the observer is null");
        }
        if (heaps_made_ != 0) {
            return fail(errc::invalid_argument,
                        "an observer must be attached before the device's first heap is made");
        }
        if (place_of(*added) != observers_.end()) {
            return fail(errc::invalid_argument, "the observer is attached already");
        }
        const std::lock_guard lock(mutex_);
        observers_.push_back(added);
        return {};
    }

    /// Null if it is not attached.
    std::shared_ptr<observer> remove(const observer& unwanted) {
        const std::lock_guard lock(mutex_);
        const auto place = place_of(unwanted);
        if (place == observers_.end()) {
            return nullptr;
        }
        std::shared_ptr<observer> removed = std::move(*place);
        observers_.erase(place);
        return removed;
    }

    std::uint64_t number_new_heap() { return ++heaps_made_; }

    /// For what concerns no heap.
    void tell(const observation& seen) noexcept {
        if (!empty()) [[unlikely]] {
            tell_in_turn(seen);
        }
    }

    /// Nobody is told anything more.
    void close() noexcept {
        const std::lock_guard lock(mutex_);
        closed_ = true;
    }

private:
    using list_type = std::vector<std::shared_ptr<observer>>;

    [[gnu::noinline]] void tell_in_turn(const observation& seen) noexcept {
        turn(*this).tell(seen);
    }

    list_type::iterator place_of(const observer& wanted) {
        return std::find_if(observers_.begin(), observers_.end(),
                            [&](const auto& next) { return next.get() == &wanted; });
    }

    static void count(observation& seen, observed_heap& heap) {
        switch (seen.what) {
        case activity::allocate:
            heap.live_bytes += seen.bytes;
            break;
        case activity::free:
            heap.live_bytes -= std::min(heap.live_bytes, seen.bytes);
            break;
        case activity::drop_heap:
            seen.bytes = std::exchange(heap.live_bytes, 0);
            break;
        case activity::driver_allocate:
            heap.reserved_bytes += seen.bytes;
            break;
        case activity::driver_free:
            heap.reserved_bytes -= seen.bytes;
            // A shutdown frees slabs that hold live blocks.
            heap.live_bytes = std::min(heap.live_bytes, heap.reserved_bytes);
            break;
        default:
            break;
        }
    }

    list_type observers_;
    std::mutex mutex_;
    std::uint64_t heaps_made_ = 0;
    bool closed_ = false;
};

/// Reports its scope as a wait. It begins and ends under the device's lock.
class [[nodiscard]] observed_wait {
public:
    static observed_wait for_work(observer_list& observers) {
        return {observers, activity::begin_wait, activity::end_wait};
    }

    static observed_wait in_driver(observer_list& observers) {
        return {observers, activity::begin_driver_wait, activity::end_driver_wait};
    }

    observed_wait(const observed_wait&) = delete;
    observed_wait& operator=(const observed_wait&) = delete;
    ~observed_wait() { tell(end_); }

private:
    observed_wait(observer_list& observers, activity begin, activity end)
        : observers_(observers.unless_empty()), end_(end) {
        tell(begin);
    }

    void tell(activity what) {
        if (observers_ != nullptr) [[unlikely]] {
            observers_->tell({.what = what});
        }
    }

    observer_list* observers_;
    activity end_;
};

} // namespace umem::detail
