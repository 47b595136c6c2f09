#pragma once

#include <umem/detail/list_room.hpp>

#include <cstddef>
#include <utility>
#include <vector>

namespace umem::detail {

/// A queue that, unlike `std::deque`, can get the memory for an item ahead of time.
template <class T>
class fifo {
public:
    [[nodiscard]] bool empty() const { return items_.empty(); }
    [[nodiscard]] std::size_t size() const { return items_.size() - first_; }
    [[nodiscard]] const T& front() const { return items_[first_]; }
    [[nodiscard]] const T& back() const { return items_.back(); }
    [[nodiscard]] const T* begin() const { return items_.data() + first_; }
    [[nodiscard]] const T* end() const { return items_.data() + items_.size(); }

    /// The next `push_back` cannot fail.
    void reserve_one_more() { detail::reserve_one_more(items_); }
    void push_back(T item) { items_.push_back(std::move(item)); }

    void pop_front() {
        items_[first_++] = {};
        if (2 * first_ >= items_.size()) {
            items_.erase(items_.begin(), items_.begin() + static_cast<std::ptrdiff_t>(first_));
            first_ = 0;
        }
    }

    void clear() {
        items_.clear();
        first_ = 0;
    }

private:
    std::vector<T> items_;
    std::size_t first_ = 0; // Those before it are gone.
};

} // namespace umem::detail
