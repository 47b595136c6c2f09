#pragma once

#include <umem/detail/list_room.hpp>
#include <umem/detail/pool/thread_slots.hpp>
#include <umem/detail/threads.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <vector>

namespace umem::detail {

/// The threads that are inside a callable or a host task. A thread with an exclusive slot needs no
/// lock, and nor does `may_include`. Others need the device's. So a count has one writer at a time,
/// and a thread asks only about itself, for which relaxed order will do.
class caller_set {
public:
    explicit caller_set(thread_slots& slots) : slots_(&slots) {}

    /// False if the thread with this slot is surely outside.
    [[nodiscard]] bool may_include(unsigned slot) const {
        return depths_[slot].inside.load(std::memory_order_relaxed) != 0;
    }

    [[nodiscard]] bool includes_this_thread() const {
        const unsigned slot = slots_->mine();
        return may_include(slot) && (thread_slots::is_exclusive(slot) ||
                                     std::find(sharers_.begin(), sharers_.end(),
                                               std::this_thread::get_id()) != sharers_.end());
    }

    /// Needs the lock. The next `enter` cannot fail.
    void reserve_one_more() { detail::reserve_one_more(sharers_); }

    void enter(unsigned slot) {
        if (!thread_slots::is_exclusive(slot)) [[unlikely]] {
            enter_shared();
        }
        add(slot, 1);
    }

    void leave(unsigned slot) {
        if (!thread_slots::is_exclusive(slot)) [[unlikely]] {
            leave_shared();
        }
        add(slot, -1);
    }

private:
    struct alignas(cache_line) depth {
        std::atomic<int> inside{0};
    };

    void add(unsigned slot, int change) {
        std::atomic<int>& inside = depths_[slot].inside;
        inside.store(inside.load(std::memory_order_relaxed) + change, std::memory_order_relaxed);
    }

    [[gnu::cold, gnu::noinline]] void enter_shared() {
        sharers_.push_back(std::this_thread::get_id());
    }

    [[gnu::cold, gnu::noinline]] void leave_shared() {
        sharers_.erase(std::find(sharers_.begin(), sharers_.end(), std::this_thread::get_id()));
    }

    std::array<depth, thread_slots::count> depths_{};
    thread_slots* slots_;
    std::vector<std::thread::id> sharers_;
};

} // namespace umem::detail
