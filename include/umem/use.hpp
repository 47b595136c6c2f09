#pragma once

#include <umem/access.hpp>
#include <umem/misuse.hpp>

#include <concepts>
#include <cstdint>
#include <optional>
#include <span>

namespace umem {

namespace detail {
class block_pool;
struct buffer_base;

template <class T>
concept owning_pointer = requires(const T& owner) {
    { owner.get() } -> std::same_as<typename T::element_type*>;
};

template <class T>
concept heap_container = requires(const T& container) { container.get_allocator().heap().plan(); };

// Only those that may lie in a heap. An ordinary vector in a use list is a mistake.
template <class T>
concept contiguous_container =
    requires(const T& container) { static_cast<const void*>(container.data()); } &&
    (heap_container<T> || requires(const T& container) { container.get_allocator().resource(); } ||
     requires { T::extent; });
} // namespace detail

/// One entry of a submit's use list: a block, a buffer or a whole heap. It owns nothing.
class use {
public:
    /// The block that holds `pointer`. A null pointer names nothing.
    use(const void* pointer, access mode) : pointer_(pointer), mode_(mode) {}

    /// Every raw block of `heap`.
    template <class Heap>
        requires requires(const Heap& heap) { heap.plan(); }
    use(const Heap& heap, access mode) : named_(heap.pool()), mode_(mode), sort_(sort::heap) {}

    template <class Buffer>
        requires requires(const Buffer& buffer) { buffer.device_data(); }
    use(const Buffer& buffer, access mode)
        : named_(buffer.state()), mode_(mode), sort_(sort::buffer) {}

    /// The block of a smart pointer.
    template <detail::owning_pointer Owner>
    use(const Owner& owner, access mode) : use(static_cast<const void*>(owner.get()), mode) {}

    /// The block of a span, or of a vector with a umem or pmr allocator. What its elements point to
    /// is not named.
    template <detail::contiguous_container Container>
    use(const Container& container, access mode)
        : use(static_cast<const void*>(container.data()), mode) {}

    /// The whole heap of any other container with a `umem::allocator`.
    template <detail::heap_container Container>
        requires(!detail::contiguous_container<Container>)
    use(const Container& container, access mode) : use(container.get_allocator().heap(), mode) {}

    /// For umem's own heaps, which have no handle.
    use(detail::block_pool& heap, access mode) : named_(&heap), mode_(mode), sort_(sort::heap) {}

    use(detail::buffer_base& buffer, access mode)
        : named_(&buffer), mode_(mode), sort_(sort::buffer) {}

    [[nodiscard]] access mode() const noexcept { return mode_; }
    [[nodiscard]] bool names_heap() const noexcept { return sort_ == sort::heap; }
    [[nodiscard]] bool names_buffer() const noexcept { return sort_ == sort::buffer; }
    [[nodiscard]] const void* pointer() const noexcept { return pointer_; }

    [[nodiscard]] detail::block_pool* heap() const noexcept {
        return names_heap() ? static_cast<detail::block_pool*>(named_) : nullptr;
    }

    [[nodiscard]] detail::buffer_base* buffer() const noexcept {
        return names_buffer() ? static_cast<detail::buffer_base*>(named_) : nullptr;
    }

private:
    enum class sort : std::uint8_t { block, heap, buffer };

    const void* pointer_ = nullptr;
    void* named_ = nullptr;
    access mode_;
    sort sort_ = sort::block;
};

/// A pointer into a block, a smart pointer, a container, a buffer, or a heap.
template <class T>
concept usable = requires(const T& memory) { use(memory, access::read); };

/// The work only reads it, so the host's copy of a buffer stays good.
[[nodiscard]] use read(const usable auto& memory) {
    return {memory, access::read};
}

/// The work writes it, and keeps what it does not overwrite.
[[nodiscard]] use write(const usable auto& memory) {
    return {memory, access::write};
}

/// The work reads and writes it.
[[nodiscard]] use read_write(const usable auto& memory) {
    return {memory, access::read_write};
}

/// The work writes all of a buffer, so nothing is moved to the device first.
[[nodiscard]] use discard(const usable auto& memory) {
    return {memory, access::discard};
}

/// @cond
misuse::not_nameable read(misuse::anything);
misuse::not_nameable write(misuse::anything);
misuse::not_nameable read_write(misuse::anything);
misuse::not_nameable discard(misuse::anything);
/// @endcond

namespace detail {
/// With no value, every heap that is not `named_only`.
using use_list = std::optional<std::span<const use>>;
} // namespace detail

} // namespace umem
