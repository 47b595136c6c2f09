#pragma once

#include "../policy_rig.hpp"

#include <umem/allocator.hpp>
#include <umem/memory_resource.hpp>
#include <umem/unique_ptr.hpp>

#include <cstdint>
#include <vector>

namespace suite::ecosystem {

using umem::errc;

template <class T>
using allocator = umem::allocator<T, backend>;

template <class T>
using vector = std::vector<T, allocator<T>>;

template <class T>
using unique_ptr = umem::unique_ptr<T, backend>;

using memory_resource = umem::memory_resource<backend>;

struct alignas(4096) page_aligned {
    int value = 0;
};

inline bool is_aligned(const void* pointer, std::size_t alignment) {
    return reinterpret_cast<std::uintptr_t>(pointer) % alignment == 0;
}

inline bool lies_in(const some_heap& heap, const void* pointer) {
    const std::optional<umem::block_info> found = heap.owner().find(pointer);
    return found && found->heap == heap.id();
}

/// The error in the `Exception` that `action` throws.
template <class Exception>
umem::result<void> error_thrown(const auto& action) {
    try {
        action();
    } catch (const Exception& thrown) {
        return thrown.error();
    }
    return {};
}

} // namespace suite::ecosystem
