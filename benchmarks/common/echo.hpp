#pragma once

#include <common/sampling.hpp>
#include <support/opencl_session.hpp>

#include <stdexcept>

namespace bench {

/// The smallest kernel that proves a round trip: it answers the host's store in the next word.
class echo_kernel {
public:
    explicit echo_kernel(const support::opencl_session& on)
        : kernel_(on.build_kernel("kernel void echo(global uint* words) { words[1] = ~words[0]; }",
                                  "echo")) {}

    [[nodiscard]] cl_int launch(cl_command_queue queue, void* block) const {
        return support::launch(queue, kernel_.get(), 1, block);
    }

    /// Times a host store, `launch_and_wait`, and a host read. Throws if either side saw old data.
    double time_trip(void* block, auto&& launch_and_wait) {
        auto* words = static_cast<cl_uint*>(block);
        const cl_uint token = ++last_token_;
        return nanoseconds_for([&] {
            words[0] = token;
            launch_and_wait();
            if (words[1] != ~token) {
                throw std::runtime_error("a store was lost between the host and the kernel");
            }
        });
    }

private:
    support::owned_kernel kernel_;
    cl_uint last_token_ = 0;
};

} // namespace bench
