#pragma once

#include <umem/host_view.hpp>
#include <umem/use.hpp>

#include <cstddef>
#include <span>
#include <type_traits>

namespace umem {

template <class T>
concept buffer_element = std::is_trivially_copyable_v<T> && std::is_same_v<T, std::remove_cv_t<T>>;

/// Some of a buffer's elements.
struct slice {
    std::size_t first = 0;
    std::size_t count = std::dynamic_extent; ///< By default, all the rest.
};

/// An array that stays where it was last used, from a heap's `make_buffer`. A submit that names it
/// moves it to the device, and `host` moves part of it back. A cheap shared handle that keeps its
/// heap alive; thread-safe.
///
/// Dropping it never waits, unless it writes back. A call that fails loses none of its contents.
template <buffer_element T, backend Backend>
class buffer {
public:
    using value_type = T;

    [[nodiscard]] std::size_t size() const noexcept { return size_bytes() / sizeof(T); }
    [[nodiscard]] std::size_t size_bytes() const noexcept { return handle_ ? handle_->bytes : 0; }

    /// For the kernels of a submit that names the buffer. It never changes.
    [[nodiscard]] T* device_data() const noexcept {
        return handle_ ? reinterpret_cast<T*>(handle_->on_device) : nullptr;
    }

    /// A view to read. It waits for the work that writes this buffer, and never for another's.
    result<host_view<const T, Backend>> host(access::read_only mode, slice part = {},
                                             call_site where = call_site::current()) const {
        return open<const T>(mode, part, where);
    }

    /// A view to write, which waits for all of this buffer's work. Since it is not const, a mode
    /// that turns out to be `read` at run time counts as `read_write`.
    result<host_view<T, Backend>> host(access mode, slice part = {},
                                       call_site where = call_site::current()) const {
        return open<T>(mode == access::read ? access::read_write : mode, part, where);
    }

    /// For a buffer from `make_buffer_over`: waits, and copies any changes to the caller's memory.
    result<void> write_back() const {
        return detail::reported_by<void>(
            "buffer::write_back", handle_ ? detail::write_back(*handle_) : detail::moved_from());
    }

    bool operator==(const buffer&) const = default;

private:
    friend class use;
    friend detail::internals;

    explicit buffer(detail::buffer_handle<Backend> made) : handle_(std::move(made)) {}

    [[nodiscard]] detail::buffer_base* state() const noexcept { return handle_.get(); }

    template <class Element>
    result<host_view<Element, Backend>> open(access mode, slice part, call_site where) const {
        constexpr const char* call = "buffer::host";
        if (!handle_) {
            return detail::moved_from().from(call);
        }
        const std::size_t count =
            part.count == std::dynamic_extent ? detail::excess(size(), part.first) : part.count;
        if (part.first > size() || count > size() - part.first) {
            return detail::fail(errc::invalid_argument, call, ": ", count, " elements from number ",
                                part.first, " run past the end of a buffer of ", size());
        }
        const result<std::byte*> first = detail::open_view(
            *handle_, mode, {part.first * sizeof(T), (part.first + count) * sizeof(T)}, where);
        if (!first) {
            return first.error().from(call);
        }
        return detail::internals::make<host_view<Element, Backend>>(
            handle_, std::span(reinterpret_cast<Element*>(first.value()), count));
    }

    detail::buffer_handle<Backend> handle_;
};

} // namespace umem
