#pragma once

#include <umem/detail/hot_path.hpp>

#include <atomic>
#include <cstddef>
#include <utility>

namespace umem::detail {

/// Base of what `ref` points to.
struct counted {
    std::atomic<std::size_t> references{0};
};

/// Counts the owners of an object's memory.
struct owns_memory {
    static std::atomic<std::size_t>& count(counted& object) { return object.references; }

    template <class T>
    [[gnu::noinline]] static void drop(T* object) noexcept {
        // The only owner has nobody to race with, which spares an atomic write: a `ref` is only
        // made while another exists. Each decrement releases, and the last owner acquires them all.
        if (object->references.load(std::memory_order_acquire) == 1 ||
            object->references.fetch_sub(1, std::memory_order_acq_rel) == 1) {
            delete object;
        }
    }
};

/// A shared pointer with the count in the object. `std::shared_ptr` would keep a vtable of the
/// shared library that made the object, and crash once that library is unloaded.
template <class T, class Ownership = owns_memory>
class ref {
public:
    ref() = default;

    explicit ref(T* object) : object_(object) {
        if (object_ != nullptr) {
            Ownership::count(*object_).fetch_add(1, std::memory_order_relaxed);
        }
    }

    /// Empty if the count has reached 0. The caller knows that the object's memory is still there.
    static ref unless_ending(T* object) {
        std::atomic<std::size_t>& count = Ownership::count(*object);
        std::size_t seen = count.load();
        while (seen != 0 && !count.compare_exchange_weak(seen, seen + 1)) {
        }
        return already_counted(seen != 0 ? object : nullptr);
    }

    static ref already_counted(T* object) {
        ref made;
        made.object_ = object;
        return made;
    }

    ref(const ref& other) : ref(other.object_) {}
    ref(ref&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}

    ref& operator=(ref other) noexcept {
        std::swap(object_, other.object_);
        return *this;
    }

    UMEM_HOT ~ref() {
        if (object_ != nullptr) {
            Ownership::drop(object_);
        }
    }

    [[nodiscard]] T* get() const noexcept { return object_; }
    T& operator*() const noexcept { return *object_; }
    T* operator->() const noexcept { return object_; }
    explicit operator bool() const noexcept { return object_ != nullptr; }
    bool operator==(const ref&) const = default;

private:
    T* object_ = nullptr;
};

template <class T, class... Arguments>
ref<T> make_ref(Arguments&&... arguments) {
    T* made = new T(std::forward<Arguments>(arguments)...);
    made->references.store(1, std::memory_order_relaxed);
    return ref<T>::already_counted(made);
}

} // namespace umem::detail
