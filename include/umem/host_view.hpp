#pragma once

#include <umem/detail/buffer_calls.hpp>

#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>

namespace umem {

/// Some elements of a buffer on the host, from `buffer::host`: a contiguous range that converts to
/// `std::span`. It keeps its buffer alive, and no submit may name that until it is closed. As
/// thread-safe as an array.
template <class T, backend Backend>
class host_view {
public:
    using element_type = T;
    using value_type = std::remove_const_t<T>;
    using iterator = T*;

    host_view() = default;
    host_view(const host_view&) = delete;

    host_view(host_view&& other) noexcept
        : buffer_(std::move(other.buffer_)), elements_(std::exchange(other.elements_, {})) {}

    host_view& operator=(host_view other) noexcept {
        std::swap(buffer_, other.buffer_);
        std::swap(elements_, other.elements_);
        return *this;
    }

    ~host_view() { close(); }

    /// Leaves it empty. It moves nothing, and waits only as dropping its buffer would.
    void close() noexcept {
        if (buffer_) {
            detail::buffer_calls<Backend>::close(*buffer_);
            buffer_ = {};
            elements_ = {};
        }
    }

    [[nodiscard]] T* data() const noexcept { return elements_.data(); }
    [[nodiscard]] std::size_t size() const noexcept { return elements_.size(); }
    [[nodiscard]] std::size_t size_bytes() const noexcept { return elements_.size_bytes(); }
    [[nodiscard]] bool empty() const noexcept { return elements_.empty(); }
    [[nodiscard]] T* begin() const noexcept { return data(); }
    [[nodiscard]] T* end() const noexcept { return data() + size(); }
    [[nodiscard]] T& front() const { return elements_.front(); }
    [[nodiscard]] T& back() const { return elements_.back(); }
    T& operator[](std::size_t index) const { return elements_[index]; }

private:
    friend detail::internals;

    host_view(detail::buffer_handle<Backend> of, std::span<T> elements)
        : buffer_(std::move(of)), elements_(elements) {}

    detail::buffer_handle<Backend> buffer_;
    std::span<T> elements_;
};

} // namespace umem

#if !defined(UMEM_SEPARATE_COMPILATION)
#include <umem/definitions/buffer_calls.hpp>
#endif
