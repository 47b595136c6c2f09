// What a backend's calls take and return.
#pragma once

#include <umem/block_info.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace umem {

/// Where `queue::migrate` moves memory.
enum class location : std::uint8_t { host, device };

/// What one driver call returned.
struct driver_status {
    const char* call = "";
    int code = 0; ///< 0 on success.
};

/// How far a command has come.
struct command_state {
    bool ended = false;
    int failure = 0; ///< The driver's code, if it ended in failure.
};

/// One driver allocation.
struct allocation {
    memory_kind kind{};
    bool atomics = false;
    std::size_t bytes = 0;
    void* base = nullptr;
    void* token = nullptr; ///< Whatever else the backend needs to free it.
};

/// Memory that a command works on. The caller's own has the kind `system` and no allocation.
struct operand {
    void* pointer = nullptr;
    memory_kind kind = memory_kind::system;
    void* allocation_base = nullptr;
    std::size_t allocation_bytes = 0;
    std::atomic<void*>* token = nullptr; ///< The allocation's. A backend may set it once.
    std::size_t pitch = 0;               ///< From one row to the next, for `copy_rows`.
    bool must_not_block = false; ///< The caller's own, in a copy that umem makes under its lock.
};

} // namespace umem
