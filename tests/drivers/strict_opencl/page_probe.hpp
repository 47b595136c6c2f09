#pragma once

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace strict {

/// Whether a system call can read the byte, which it cannot on a closed page. It causes no fault,
/// the sanitizers do not see it, and it needs no strict driver.
inline bool is_readable(const void* address) {
    static const int sink = memfd_create("page-probe", MFD_CLOEXEC);
    return syscall(SYS_pwrite64, sink, address, 1L, 0L) == 1;
}

} // namespace strict
