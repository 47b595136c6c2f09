#pragma once

#include <utility>

namespace umem::detail {

/// A host task's callable, which may be move-only.
struct task_body {
    task_body() = default;
    task_body(const task_body&) = delete;
    task_body& operator=(const task_body&) = delete;
    virtual ~task_body() = default;
    virtual void run() = 0;
};

template <class Function>
class task_of final : public task_body {
public:
    explicit task_of(Function function) : function_(std::move(function)) {}
    void run() override { static_cast<void>(function_()); }

private:
    Function function_;
};

} // namespace umem::detail
