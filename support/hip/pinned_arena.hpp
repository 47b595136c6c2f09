#pragma once

#include "handles.hpp"

#include <atomic>
#include <cstddef>
#include <cstring>

namespace support::hip {

/// Coherent pinned memory that is allocated once, since hipHostFree waits for every stream.
class pinned_arena {
public:
    pinned_arena() {
        void* memory = nullptr;
        check(hipHostMalloc(&memory, capacity, hipHostMallocPortable | hipHostMallocMapped),
              "hipHostMalloc");
        memory_.reset(static_cast<std::byte*>(memory));
    }

    /// Zeroed, and valid until `clear`. Thread-safe.
    void* take(std::size_t bytes) {
        const std::size_t rounded = (bytes + line - 1) / line * line;
        const std::size_t start = used_.fetch_add(rounded);
        if (start + rounded > capacity) {
            throw std::runtime_error("the pinned arena is full");
        }
        return std::memset(memory_.get() + start, 0, bytes);
    }

    /// No work may still use what was taken.
    void clear() { used_ = 0; }

private:
    static constexpr std::size_t line = 64;
    static constexpr std::size_t capacity = std::size_t{2} << 20U;

    owned<std::byte*> memory_;
    std::atomic<std::size_t> used_{0};
};

} // namespace support::hip
