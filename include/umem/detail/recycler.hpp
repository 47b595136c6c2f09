#pragma once

#include <umem/detail/list_room.hpp>

#include <deque>
#include <vector>

namespace umem::detail {

/// Records that are reused but freed only with their owner, so that a stale pointer to one is still
/// safe to follow. Not thread-safe.
template <class T>
class recycler {
public:
    /// A new record, or one as its last user left it.
    T& take() {
        if (unused_.empty()) {
            reserve_for(unused_, records_.size() + 1);
            return records_.emplace_back();
        }
        T& record = *unused_.back();
        unused_.pop_back();
        return record;
    }

    void give(T& record) noexcept { unused_.push_back(&record); }

private:
    std::deque<T> records_;
    std::vector<T*> unused_;
};

} // namespace umem::detail
