#pragma once

#include <umem/detail/errors.hpp>
#include <umem/host_view.hpp>
#include <umem/use.hpp>

#include <cstddef>
#include <span>
#include <string_view>
#include <type_traits>

namespace umem {

/// What a `buffer` can hold.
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
    [[nodiscard]] std::size_t size_bytes() const noexcept {
        return calls::on_device(handle_.get()).size();
    }

    /// For the kernels of a submit that names the buffer. It never changes.
    [[nodiscard]] T* device_data() const noexcept {
        return reinterpret_cast<T*>(calls::on_device(handle_.get()).data());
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
    result<void> write_back() const { return calls::write_back(handle_.get()); }

    /// Names it in traces and leak reports. Only observers keep the label.
    result<void> set_label(std::string_view label) const {
        return calls::set_label(handle_.get(), label);
    }

    bool operator==(const buffer&) const = default;

private:
    friend class use;
    friend detail::internals;
    using calls = detail::buffer_calls<Backend>;

    explicit buffer(detail::buffer_handle<Backend> made) : handle_(std::move(made)) {}

    [[nodiscard]] detail::buffer_base* state() const noexcept {
        return calls::base_of(handle_.get());
    }

    template <class Element>
    result<host_view<Element, Backend>> open(access mode, slice part, call_site where) const {
        const result<std::span<std::byte>> bytes =
            calls::open(handle_.get(), mode, part.first, part.count, sizeof(T), where);
        UMEM_TRY(bytes);
        return detail::internals::make<host_view<Element, Backend>>(
            handle_, std::span(reinterpret_cast<Element*>(bytes.value().data()),
                               bytes.value().size() / sizeof(T)));
    }

    detail::buffer_handle<Backend> handle_;
};

} // namespace umem
