#pragma once

#include <umem/call_site.hpp>
#include <umem/detail/handles.hpp>
#include <umem/use.hpp>

#include <cstddef>
#include <span>
#include <string_view>

namespace umem::detail {

/// What buffers and views do, whatever their element. A null buffer is one that was moved from.
template <backend Backend>
class buffer_calls {
public:
    using state_type = buffer_state<Backend>;

    UMEM_HOT_MEMBER static std::span<std::byte> on_device(state_type* buffer) noexcept;

    UMEM_HOT_MEMBER static buffer_base* base_of(state_type* buffer) noexcept;

    /// Opens a view of `count` elements, or with `std::dynamic_extent` all the rest.
    UMEM_HOT_MEMBER static result<std::span<std::byte>> open(state_type* buffer, access mode,
                                                             std::size_t first, std::size_t count,
                                                             std::size_t element_bytes,
                                                             call_site where);

    UMEM_HOT_MEMBER static void close(state_type& buffer) noexcept;

    /// Gives a buffer that has just been made its first contents.
    static result<void> initialise(state_type& buffer, const void* values, call_site where);

    static result<void> set_label(state_type* buffer, std::string_view label);

    static result<void> write_back(state_type* buffer);

    static result<void> write_back_to(state_type& buffer, void* origin);
};

} // namespace umem::detail
