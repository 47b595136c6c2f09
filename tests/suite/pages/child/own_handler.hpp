// The program's own SIGSEGV handlers, and a fault for them to handle.
#pragma once

#include "scene.hpp"

#include <sys/mman.h>

#include <atomic>

namespace suite::pages::child {

using plain_handler = void (*)(int);
using info_handler = void (*)(int, siginfo_t*, void*);

/// Returns the action that it replaces.
inline struct sigaction install(const struct sigaction& wanted) {
    struct sigaction replaced{};
    require(sigaction(SIGSEGV, &wanted, &replaced) == 0, "sigaction works");
    return replaced;
}

inline struct sigaction install(plain_handler handler, unsigned flags = 0) {
    struct sigaction wanted{};
    wanted.sa_handler = handler;
    wanted.sa_flags = static_cast<int>(flags);
    return install(wanted);
}

inline struct sigaction install(info_handler handler) {
    struct sigaction wanted{};
    wanted.sa_sigaction = handler;
    wanted.sa_flags = SA_SIGINFO;
    return install(wanted);
}

inline int* const own_page =
    static_cast<int*>(mmap(nullptr, page_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));

inline std::atomic<int> own_faults{0};

inline void open_own_page(int /*number*/) {
    ++own_faults;
    mprotect(own_page, page_bytes, PROT_READ | PROT_WRITE);
}

/// Faults on the program's own page, and returns how often its handlers ran.
inline int fault_on_own_page() {
    own_faults = 0;
    mprotect(own_page, page_bytes, PROT_NONE);
    store(own_page, 1);
    return own_faults;
}

} // namespace suite::pages::child
