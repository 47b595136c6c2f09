#pragma once

#include <umem/detail/pool/ring.hpp>

#include <cstddef>

namespace umem::detail {

/// Some of a set of objects, oldest first. It owns nothing and never allocates, and adding or
/// removing one takes the same time however many there are.
template <class T, ring_hook<T> T::* Hook>
class roster {
public:
    /// The loop's body may remove the item that it is at.
    class iterator {
    public:
        iterator(const roster& list, T* at) : list_(&list) { go_to(at); }

        T* operator*() const { return at_; }
        void operator++() { go_to(next_); }
        bool operator==(const iterator& other) const { return at_ == other.at_; }

    private:
        void go_to(T* item) {
            at_ = item;
            next_ = item != nullptr ? list_->items_.before(*item) : nullptr;
        }

        const roster* list_;
        T* at_ = nullptr;
        T* next_ = nullptr;
    };

    [[nodiscard]] iterator begin() const { return {*this, oldest()}; }
    [[nodiscard]] iterator end() const { return {*this, nullptr}; }
    [[nodiscard]] bool empty() const { return items_.empty(); }
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] T* oldest() const { return items_.back(); }
    [[nodiscard]] bool contains(const T& item) const { return (item.*Hook).next != nullptr; }

    /// Does nothing if it is there already.
    void add(T& item) {
        if (!contains(item)) [[unlikely]] {
            insert(item);
        }
    }

    /// Does nothing if it is not there.
    void remove(T& item) {
        if (contains(item)) {
            items_.erase(item);
            item.*Hook = {};
            --size_;
        }
    }

private:
    [[gnu::noinline]] void insert(T& item) {
        items_.push_front(item);
        ++size_;
    }

    ring<T, Hook> items_;
    std::size_t size_ = 0;
};

} // namespace umem::detail
