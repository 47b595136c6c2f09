#pragma once

#include <umem/detail/buffer/lifetime.hpp>
#include <umem/detail/buffer_calls.hpp>
#include <umem/detail/observe/label.hpp>

#include <algorithm>

namespace umem::detail {

template <backend Backend>
std::span<std::byte> buffer_calls<Backend>::on_device(state_type* buffer) noexcept {
    return buffer != nullptr ? std::span(buffer->on_device, buffer->bytes) : std::span<std::byte>{};
}

template <backend Backend>
buffer_base* buffer_calls<Backend>::base_of(state_type* buffer) noexcept {
    return buffer;
}

template <backend Backend>
result<std::span<std::byte>>
buffer_calls<Backend>::open(state_type* buffer, access mode, std::size_t first, std::size_t count,
                            std::size_t element_bytes, call_site where) {
    constexpr const char* call = "buffer::host";
    if (buffer == nullptr) {
        return moved_from().from(call);
    }
    const std::size_t size = buffer->bytes / element_bytes;
    count = count == std::dynamic_extent ? excess(size, first) : count;
    if (first > size || count > size - first) {
        return fail(errc::invalid_argument, call, ": ", count, " elements from number ", first,
                    " run past the end of a buffer of ", size);
    }
    const range part{first * element_bytes, (first + count) * element_bytes};
    const result<std::byte*> begin = open_view(*buffer, mode, part, where);
    if (!begin) {
        return begin.error().from(call);
    }
    return std::span(begin.value(), part.size());
}

template <backend Backend>
void buffer_calls<Backend>::close(state_type& buffer) noexcept {
    close_view(buffer);
}

template <backend Backend>
result<void> buffer_calls<Backend>::initialise(state_type& buffer, const void* values,
                                               call_site where) {
    const auto copy = [&]() -> result<void> {
        const result<std::byte*> contents = open_new(buffer, where);
        UMEM_TRY(contents);
        std::copy_n(static_cast<const std::byte*>(values), buffer.bytes, contents.value());
        return {};
    };
    return public_call("heap::make_buffer_from",
                       [&] { return hold_off_shutdown(buffer.owner(), copy); });
}

template <backend Backend>
result<void> buffer_calls<Backend>::set_label(state_type* buffer, std::string_view label) {
    return public_call("buffer::set_label", [&]() -> result<void> {
        if (buffer == nullptr) {
            return moved_from();
        }
        return label_block(buffer->owner(), buffer->blocks(), buffer->on_device, label);
    });
}

template <backend Backend>
result<void> buffer_calls<Backend>::write_back(state_type* buffer) {
    return reported_by<void>("buffer::write_back",
                             buffer != nullptr ? detail::write_back(*buffer) : moved_from());
}

template <backend Backend>
result<void> buffer_calls<Backend>::write_back_to(state_type& buffer, void* origin) {
    return public_call("heap::make_buffer_over", [&] {
        set_origin(buffer, origin);
        return result<void>{};
    });
}

} // namespace umem::detail
