// Makes this program's own `operator new` fail. The linker wraps it, so drivers are not affected.
#pragma once

#include <cstddef>

namespace suite::faults {

/// Makes the nth next allocation fail, and then `count - 1` more. 0 ends that.
void fail_allocations(std::size_t nth, std::size_t count = 1);

/// Whether the first of those failures has yet to happen.
bool allocation_failure_pending();

/// Says, for its scope, whether this thread's allocations count and may fail. They do by default.
class exposure {
public:
    explicit exposure(bool exposed);
    exposure(const exposure&) = delete;
    exposure& operator=(const exposure&) = delete;
    ~exposure();

private:
    bool before_;
};

} // namespace suite::faults
