// Host accesses that the compiler must make, and ways to see what they will meet.
#pragma once

#include <strict_opencl/page_probe.hpp>

#include <csignal>
#include <cstddef>

namespace suite::pages {

using strict::is_readable;

inline constexpr std::size_t page_bytes = 4096;
inline constexpr std::size_t piece_bytes = 16 * page_bytes;
inline constexpr std::size_t page_ints = page_bytes / sizeof(int);
inline constexpr std::size_t piece_ints = piece_bytes / sizeof(int);

inline int load(const volatile int* from) {
    return *from;
}

inline void store(volatile int* to, int value) {
    *to = value;
}

/// Stands for whatever handles SIGSEGV now.
inline void* current_handler() {
    struct sigaction current{};
    sigaction(SIGSEGV, nullptr, &current);
    return reinterpret_cast<void*>(current.sa_handler);
}

} // namespace suite::pages
