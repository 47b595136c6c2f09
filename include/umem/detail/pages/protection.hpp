// The system's page protection.
#pragma once

#include <cstddef>

#if defined(__linux__)
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace umem::detail {

/// 0 on a system where umem protects no pages.
inline std::size_t page_size() {
#if defined(__linux__)
    return static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
#else
    return 0;
#endif
}

/// `begin` starts a page. False if the system refuses, as when a process has too many mappings.
inline bool set_page_access([[maybe_unused]] void* begin, [[maybe_unused]] std::size_t bytes,
                            [[maybe_unused]] bool allowed) {
#if defined(__linux__)
    return mprotect(begin, bytes, allowed ? PROT_READ | PROT_WRITE : PROT_NONE) == 0;
#else
    return false;
#endif
}

} // namespace umem::detail
