// `memory_kind::system`, which is the same on every backend.
#pragma once

#include <umem/backend/concept.hpp>

#include <new>

namespace umem::detail {

inline constexpr std::align_val_t system_alignment{128};

/// `out_of_memory` is the driver's code for it.
inline driver_status allocate_system(allocation& memory, int out_of_memory) {
    memory.base = ::operator new(memory.bytes, system_alignment, std::nothrow);
    return {"operator new", memory.base != nullptr ? 0 : out_of_memory};
}

inline void free_system(const allocation& memory) {
    ::operator delete(memory.base, system_alignment);
}

} // namespace umem::detail
