#pragma once

namespace umem::detail {

template <class T>
struct ring_hook {
    T* previous = nullptr;
    T* next = nullptr;
};

/// An intrusive circular list, newest first. It owns nothing and never allocates.
template <class T, ring_hook<T> T::* Hook>
class ring {
public:
    [[nodiscard]] bool empty() const { return front_ == nullptr; }
    [[nodiscard]] T* front() const { return front_; }
    [[nodiscard]] T* back() const { return empty() ? nullptr : (front_->*Hook).previous; }

    /// Null past the back.
    [[nodiscard]] T* after(const T& item) const {
        T* next = (item.*Hook).next;
        return next == front_ ? nullptr : next;
    }

    /// Null past the front.
    [[nodiscard]] T* before(const T& item) const {
        return &item == front_ ? nullptr : (item.*Hook).previous;
    }

    void push_front(T& item) {
        if (empty()) {
            item.*Hook = {&item, &item};
        } else {
            T* last = back();
            item.*Hook = {last, front_};
            (last->*Hook).next = &item;
            (front_->*Hook).previous = &item;
        }
        front_ = &item;
    }

    void erase(T& item) {
        const auto [previous, next] = item.*Hook;
        (previous->*Hook).next = next;
        (next->*Hook).previous = previous;
        if (front_ == &item) {
            front_ = next == &item ? nullptr : next;
        }
    }

private:
    T* front_ = nullptr;
};

} // namespace umem::detail
