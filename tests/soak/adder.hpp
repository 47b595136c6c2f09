#pragma once

#include <suite/platform/platform.hpp>

namespace soak {

/// Launches the `add` kernel, for one thread at a time. It must outlive that work.
#ifdef UMEM_SUITE_OPENCL
class adder {
public:
    // The session keeps a new kernel object for each launch, which would look like a leak.
    suite::status launch(suite::queue_handle on, int* values, std::size_t count, int amount) const {
        return support::launch(on, kernel_.get(), count, pointers_.argument(values), amount);
    }

private:
    support::pointer_calls pointers_{suite::the_session().driver};
    support::owned_kernel kernel_ = suite::the_session().make_kernel("add");
};
#else
class adder {
public:
    suite::status launch(suite::queue_handle on, int* values, std::size_t count, int amount) const {
        return session_.launch(on, "add", count, {}, values, amount);
    }

private:
    suite::platform::session& session_ = suite::the_session();
};
#endif

} // namespace soak
