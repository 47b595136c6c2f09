#pragma once

#include <umem/detail/list_room.hpp>
#include <umem/detail/pool/range.hpp>

#include <algorithm>
#include <vector>

namespace umem::detail {

/// The driver mappings of one slab, lowest first. Neighbours stay apart, since each mapping needs
/// its own unmap.
class window_set {
public:
    [[nodiscard]] bool empty() const { return windows_.empty(); }
    [[nodiscard]] range back() const { return windows_.back(); }

    /// From the first window to the last. There is at least one.
    [[nodiscard]] range hull() const { return {windows_.front().begin, windows_.back().end}; }

    [[nodiscard]] std::size_t bytes() const {
        std::size_t total = 0;
        for (const range& window : windows_) {
            total += window.size();
        }
        return total;
    }

    /// The next `add` cannot fail.
    void reserve_one_more() { detail::reserve_one_more(windows_); }

    void add(range window) {
        const auto above = std::partition_point(windows_.begin(), windows_.end(), [&](range other) {
            return other.begin < window.begin;
        });
        windows_.insert(above, window);
    }

    void remove(range window) {
        const auto found = std::find(windows_.begin(), windows_.end(), window);
        if (found != windows_.end()) {
            windows_.erase(found);
        }
    }

    void clear() { windows_.clear(); }

    /// Calls `visit(range)` for each part of `wanted` that is not mapped.
    template <class Visit>
    void for_each_missing(range wanted, Visit visit) const {
        for (const range& window : windows_) {
            if (window.begin >= wanted.end) {
                break;
            }
            if (window.begin > wanted.begin) {
                visit(range{wanted.begin, window.begin});
            }
            wanted.begin = std::max(wanted.begin, window.end);
        }
        if (wanted.begin < wanted.end) {
            visit(wanted);
        }
    }

    [[nodiscard]] bool covers(range wanted) const {
        bool covered = true;
        for_each_missing(wanted, [&](range) { covered = false; });
        return covered;
    }

private:
    std::vector<range> windows_;
};

} // namespace umem::detail
