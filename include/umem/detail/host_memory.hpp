// Surviving a host that is out of memory. Code gets its memory first and changes state after, so
// that `std::bad_alloc` passes only where the state is true. Each public call turns it into an
// error.
#pragma once

#include <new>
#include <utility>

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

/// Calls `action` when it goes out of scope, unless it was cancelled.
template <class Action>
class [[nodiscard]] on_exit {
public:
    explicit on_exit(Action action) : action_(std::move(action)) {}
    on_exit(const on_exit&) = delete;
    on_exit& operator=(const on_exit&) = delete;

    ~on_exit() {
        if (due_) {
            action_();
        }
    }

    void cancel() { due_ = false; }

private:
    Action action_;
    bool due_ = true;
};

} // namespace umem::detail
