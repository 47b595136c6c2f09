#pragma once

#include <utility>

namespace umem::detail {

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
