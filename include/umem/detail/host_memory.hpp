// Surviving a host that is out of memory. Code gets its memory first and changes state after, so
// that `std::bad_alloc` passes only where the state is true. Each public call turns it into an
// error.
#pragma once

#include <new>

namespace umem::detail {

/// Runs `action`. False if it ran out of memory.
template <class Action>
bool fits_in_memory(Action action) {
#if defined(__cpp_exceptions)
    try {
        action();
    } catch (const std::bad_alloc&) {
        return false;
    }
#else
    action();
#endif
    return true;
}

} // namespace umem::detail
