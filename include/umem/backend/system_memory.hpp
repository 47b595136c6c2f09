// `memory_kind::system`, which is the same on every backend.
#pragma once

#include <umem/backend/concept.hpp>

#include <new>

namespace umem {

namespace detail {
inline constexpr std::align_val_t system_alignment{128};
} // namespace detail

/// A backend's `allocate` for ordinary host memory. `out_of_memory` is the driver's code for that.
inline driver_status allocate_system(allocation& memory, int out_of_memory) {
    memory.base = ::operator new(memory.bytes, detail::system_alignment, std::nothrow);
    return {"operator new", memory.base != nullptr ? 0 : out_of_memory};
}

/// Frees what `allocate_system` gave.
inline void free_system(const allocation& memory) {
    ::operator delete(memory.base, detail::system_alignment);
}

} // namespace umem
