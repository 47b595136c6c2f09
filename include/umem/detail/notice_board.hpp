#pragma once

#include <umem/detail/roster.hpp>
#include <umem/detail/spin_lock.hpp>

#include <atomic>
#include <mutex>

namespace umem::detail {

/// An object's place on a `notice_board`.
template <class T>
struct notice {
    T* const about;
    std::atomic<bool> is_posted{false};
    ring_hook<notice> hook{};
};

/// Where a thread that cannot take the device's lock names an object that needs attention, so that
/// nobody has to search for it. Any thread may post. Removing needs the device's lock, and must
/// come before the object is destroyed. It never allocates, and takes no other lock under its own.
template <class T>
class notice_board {
public:
    [[nodiscard]] std::size_t size() const { return size_.load(std::memory_order_acquire); }

    /// Posts if `decide()`. No removal comes between the two, so `decide` may be what lets another
    /// thread destroy the object.
    template <class Decide>
    void post_if(notice<T>& posted, Decide decide) {
        const std::lock_guard lock(lock_);
        if (decide()) {
            notices_.add(posted);
            size_.store(notices_.size(), std::memory_order_release);
            posted.is_posted.store(true, std::memory_order_release);
        }
    }

    void post(notice<T>& posted) {
        if (!posted.is_posted.load(std::memory_order_acquire)) [[unlikely]] {
            post_if(posted, [] { return true; });
        }
    }

    /// There is one.
    [[nodiscard]] T& oldest() {
        const std::lock_guard lock(lock_);
        return *notices_.oldest()->about;
    }

    void remove(notice<T>& posted) {
        const std::lock_guard lock(lock_);
        notices_.remove(posted);
        size_.store(notices_.size(), std::memory_order_release);
        posted.is_posted.store(false, std::memory_order_release);
    }

private:
    spin_lock lock_;
    std::atomic<std::size_t> size_{0};
    roster<notice<T>, &notice<T>::hook> notices_;
};

} // namespace umem::detail
