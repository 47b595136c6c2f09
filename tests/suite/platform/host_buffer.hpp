#pragma once

#include "backend.hpp"

#include <cstddef>
#include <cstring>

namespace suite::platform {

/// A `buffer` on a driver whose kernels can write to pinned host memory.
class host_buffer {
public:
    explicit host_buffer(void* pinned) : memory_(pinned) {}

    [[nodiscard]] void* argument() const { return memory_; }

    [[nodiscard]] status read(queue_handle /*on*/, void* to, std::size_t bytes) const {
        std::memcpy(to, memory_, bytes);
        return success;
    }

private:
    void* memory_;
};

} // namespace suite::platform
