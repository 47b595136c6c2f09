// How much host memory this process has, the driver's included. It needs Linux and glibc.
#pragma once

#include <malloc.h>
#include <unistd.h>

#include <cstddef>
#include <fstream>

namespace soak {

/// It first makes malloc return its free pages, or this would only follow the highest peak.
inline std::size_t resident_bytes() {
    malloc_trim(0);
    std::size_t mapped_pages = 0;
    std::size_t resident_pages = 0;
    std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
    return resident_pages * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

/// Taken from malloc and not freed.
inline std::size_t malloc_bytes() {
    const struct mallinfo2 now = mallinfo2();
    return now.uordblks + now.hblkhd;
}

} // namespace soak
