#pragma once

#include <csignal>

namespace lock_free {

/// Installs a SIGSEGV handler of the program's own, for as long as it lives.
class own_handler {
public:
    explicit own_handler(void (*handle)(int, siginfo_t*, void*)) {
        struct sigaction wanted{};
        wanted.sa_sigaction = handle;
        wanted.sa_flags = SA_SIGINFO;
        sigaction(SIGSEGV, &wanted, &replaced_);
    }
    own_handler(const own_handler&) = delete;
    own_handler& operator=(const own_handler&) = delete;
    ~own_handler() { sigaction(SIGSEGV, &replaced_, nullptr); }

private:
    struct sigaction replaced_{};
};

} // namespace lock_free
