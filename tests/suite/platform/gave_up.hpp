#pragma once

#include <cstdio>
#include <cstdlib>

namespace suite::platform {

/// Fails the program at exit. Any thread may call it, so it cannot use Catch2's assertions.
inline void report_gate_gave_up() {
    std::puts("FAILED: a gate gave up, so something waited for it while it was shut");
    std::atexit([] {
        std::fflush(nullptr);
        std::_Exit(EXIT_FAILURE);
    });
}

} // namespace suite::platform
