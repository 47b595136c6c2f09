#pragma once

#include <umem/detail/host_objects.hpp>
#include <umem/detail/on_exit.hpp>

#include <cstddef>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>

namespace umem {

namespace detail {
struct object_maker;
struct one_object {};
} // namespace detail

/// Owns an object, or with `T[]` an array, from `make_unique`, and keeps its heap alive. As
/// thread-safe as a `std::unique_ptr`. The pointer is its first word, so a kernel can follow one
/// that lies in a heap.
///
/// Dropping it never waits if `T` is trivially destructible. Otherwise it first waits for the work
/// that could use the object, so that the destructor runs on memory that the host has.
template <class T, backend Backend>
class unique_ptr {
    static constexpr bool is_array = std::is_unbounded_array_v<T>;

public:
    using element_type = std::remove_extent_t<T>;
    using pointer = element_type*;

    unique_ptr() = default;
    unique_ptr(std::nullptr_t) noexcept {}

    unique_ptr(unique_ptr&& other) noexcept { take(other); }

    /// From a pointer to a less const type, or to a derived class if `T`'s destructor is virtual.
    template <class Other>
        requires std::is_convertible_v<Other*, T*> &&
                 (std::is_same_v<std::remove_cv_t<Other>, std::remove_cv_t<T>> ||
                  std::has_virtual_destructor_v<T>)
    unique_ptr(unique_ptr<Other, Backend>&& other) noexcept {
        take(other);
    }

    // By value, so that `first = std::move(first->next)` takes the next before it drops the first.
    unique_ptr& operator=(unique_ptr other) noexcept {
        swap(other);
        return *this;
    }

    ~unique_ptr() {
        if (objects_ != nullptr) {
            destroy();
        }
    }

    void reset() noexcept { *this = nullptr; }

    /// The caller must then destroy and free the object, and keep a handle to its heap until then.
    [[nodiscard]] pointer release() noexcept {
        unique_ptr old = std::move(*this);
        return std::exchange(old.objects_, nullptr);
    }

    void swap(unique_ptr& other) noexcept {
        std::swap(objects_, other.objects_);
        std::swap(count_, other.count_);
        std::swap(heap_, other.heap_);
    }

    [[nodiscard]] pointer get() const noexcept { return objects_; }
    explicit operator bool() const noexcept { return objects_ != nullptr; }
    bool operator==(std::nullptr_t) const noexcept { return objects_ == nullptr; }

    element_type& operator*() const noexcept
        requires(!is_array)
    {
        return *objects_;
    }

    pointer operator->() const noexcept
        requires(!is_array)
    {
        return objects_;
    }

    element_type& operator[](std::size_t index) const noexcept
        requires is_array
    {
        return objects_[index];
    }

    [[nodiscard]] std::size_t size() const noexcept
        requires is_array
    {
        return count_;
    }

    [[nodiscard]] pointer begin() const noexcept
        requires is_array
    {
        return objects_;
    }

    [[nodiscard]] pointer end() const noexcept
        requires is_array
    {
        return objects_ + count_;
    }

private:
    template <class Other, backend>
    friend class unique_ptr;
    friend detail::object_maker;

    using count_type = std::conditional_t<is_array, std::size_t, detail::one_object>;

    unique_ptr(const basic_heap<Backend>& heap, pointer objects, count_type count) noexcept
        : objects_(objects), heap_(heap), count_(count) {}

    template <class Other>
    void take(unique_ptr<Other, Backend>& other) noexcept {
        objects_ = std::exchange(other.objects_, nullptr);
        heap_ = std::move(other.heap_);
        count_ = std::exchange(other.count_, {});
    }

    void destroy() noexcept {
        const volatile void* block = objects_;
        if constexpr (!std::is_trivially_destructible_v<element_type>) {
            if (!detail::internals::regain(heap_, objects_)) [[unlikely]] {
                return; // Its memory has gone, or is the device's still. It ends with the heap.
            }
            if constexpr (is_array) {
                for (std::size_t left = count_; left != 0; --left) {
                    std::destroy_at(objects_ + left - 1);
                }
            } else {
                if constexpr (std::is_polymorphic_v<T>) {
                    block = dynamic_cast<const volatile void*>(objects_); // It needs no RTTI.
                }
                std::destroy_at(objects_);
            }
        }
        detail::free_or_stop(heap_, const_cast<void*>(block));
    }

    pointer objects_ = nullptr;
    basic_heap<Backend> heap_ = detail::internals::make<basic_heap<Backend>>();
    [[no_unique_address]] count_type count_{};
};

namespace detail {

struct object_maker {
    /// `construct(first)` makes `count` objects, or throws and leaves none.
    template <class T, backend B, class Construct>
    UMEM_HOT static result<unique_ptr<T, B>> make(const basic_heap<B>& heap, std::size_t count,
                                                  call_site where, Construct construct) {
        using element = std::remove_cv_t<std::remove_extent_t<T>>;
        if (is_device_only(heap.kind())) [[unlikely]] {
            return out_of_host_reach("make_unique");
        }
        const result<void*> block = allocate_objects<element>(heap, count, where);
        if (!block) [[unlikely]] {
            return block.error().from("make_unique");
        }
        on_exit undo([&] { free_or_stop(heap, block.value()); });
        element* const objects = construct(static_cast<element*>(block.value()));
        undo.cancel();
        if constexpr (std::is_array_v<T>) {
            return unique_ptr<T, B>(heap, objects, count);
        } else {
            return unique_ptr<T, B>(heap, objects, {});
        }
    }
};

} // namespace detail

/// A `T(arguments...)` in `heap`. It fails if the heap does, or if the host cannot touch it. An
/// exception from the constructor passes through, and leaks nothing.
template <class T, backend Backend, class... Arguments>
    requires(!std::is_array_v<T>)
result<unique_ptr<T, Backend>> make_unique(const basic_heap<Backend>& heap,
                                           Arguments&&... arguments) {
    return detail::object_maker::make<T>(
        heap, 1, call_site::current(), [&]<class Object>(Object* place) {
            return ::new (static_cast<void*>(place)) Object(std::forward<Arguments>(arguments)...);
        });
}

/// `count` value-initialised elements. A count of 0 gives an empty pointer.
template <class T, backend Backend>
    requires std::is_unbounded_array_v<T>
result<unique_ptr<T, Backend>> make_unique(const basic_heap<Backend>& heap, std::size_t count,
                                           call_site where = call_site::current()) {
    return detail::object_maker::make<T>(heap, count, where, [&](auto* first) {
        std::uninitialized_value_construct_n(first, count);
        return first;
    });
}

/// A default-initialised `T`, so a trivial one is not touched.
template <class T, backend Backend>
    requires(!std::is_array_v<T>)
result<unique_ptr<T, Backend>> make_unique_for_overwrite(const basic_heap<Backend>& heap,
                                                         call_site where = call_site::current()) {
    return detail::object_maker::make<T>(heap, 1, where, []<class Object>(Object* place) {
        return ::new (static_cast<void*>(place)) Object;
    });
}

template <class T, backend Backend>
    requires std::is_unbounded_array_v<T>
result<unique_ptr<T, Backend>> make_unique_for_overwrite(const basic_heap<Backend>& heap,
                                                         std::size_t count,
                                                         call_site where = call_site::current()) {
    return detail::object_maker::make<T>(heap, count, where, [&](auto* first) {
        std::uninitialized_default_construct_n(first, count);
        return first;
    });
}

/// @cond
template <class T>
    requires std::is_bounded_array_v<T>
misuse::array_with_bound make_unique(misuse::anything);

template <class T>
    requires std::is_bounded_array_v<T>
misuse::array_with_bound make_unique_for_overwrite(misuse::anything);
/// @endcond

} // namespace umem
