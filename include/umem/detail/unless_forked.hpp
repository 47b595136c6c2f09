#pragma once

#if __has_include(<unistd.h>)
#include <unistd.h>
#endif

namespace umem::detail {

/// A value that only the process that made it destroys. A child of `fork` has none of its threads,
/// and would wait for them for ever.
template <class T>
class unless_forked {
public:
    unless_forked() : value() {}
    unless_forked(const unless_forked&) = delete;
    unless_forked& operator=(const unless_forked&) = delete;

    ~unless_forked() {
        if (maker_ == this_process()) {
            value.~T();
        }
    }

    union {
        T value;
    };

private:
    static long this_process() {
#if __has_include(<unistd.h>)
        return getpid();
#else
        return 0;
#endif
    }

    long maker_ = this_process();
};

} // namespace umem::detail
