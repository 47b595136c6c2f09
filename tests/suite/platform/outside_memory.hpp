#pragma once

#include "backend.hpp"

#include <stdexcept>
#include <tuple>

namespace suite {

/// Host memory that umem does not know of, for a copy behind a gate. It is pinned on HIP, where a
/// copy of pageable memory blocks. Unpinning waits for the device, so declare it before the gate.
template <class T>
class outside_memory {
public:
    explicit outside_memory(const T& initial = {}) : value(initial) {
#ifdef UMEM_SUITE_HIP
        if (hipHostRegister(&value, sizeof value, hipHostRegisterDefault) != hipSuccess) {
            throw std::runtime_error("hipHostRegister failed");
        }
#endif
    }
    outside_memory(const outside_memory&) = delete;
    outside_memory& operator=(const outside_memory&) = delete;
#ifdef UMEM_SUITE_HIP
    ~outside_memory() { std::ignore = hipHostUnregister(&value); }
#endif

    alignas(4096) T value; ///< In pages of its own, since drivers pin whole ones.
};

} // namespace suite
