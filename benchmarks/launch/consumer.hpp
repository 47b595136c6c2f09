#pragma once

#include <common/opencl_sessions.hpp>
#include <common/sampling.hpp>
#include <support/svm_block.hpp>

#include <algorithm>
#include <cstddef>
#include <stdexcept>
#include <vector>

namespace bench {

/// A kernel that spins for a chosen time and then checks what the host wrote in a block. It keeps
/// its count in a cl_mem, so that no contender has a second block to move.
class consumer_kernel {
public:
    explicit consumer_kernel(const support::opencl_session& on)
        : kernel_(on.build_kernel(source, "consume")), tally_(on.make_buffer(2 * sizeof(cl_uint))) {
    }

    /// The block's first and last words must hold `token`.
    cl_int launch(cl_command_queue queue, const cl_uint* block, std::size_t words, cl_uint token,
                  cl_uint spins) {
        launches_ += words != 0 ? 1 : 0;
        return support::launch(queue, kernel_.get(), 1, block, static_cast<cl_uint>(words), token,
                               spins, tally_.get());
    }

    /// Throws unless every launch so far saw its token.
    void verify(cl_command_queue queue) const {
        cl_uint matches = 0;
        support::read_buffer(queue, tally_, matches);
        if (matches != launches_) {
            throw std::runtime_error("a kernel did not see what the host wrote in its block");
        }
    }

    /// How many spins keep the device busy for `duration`.
    static cl_uint spins_for(const support::opencl_session& on, clock::duration duration) {
        consumer_kernel kernel{on};
        const support::owned_queue queue = on.make_queue();
        const support::svm_block unread{on.context(), sizeof(cl_uint)};
        const auto time_spins = [&](cl_uint spins) {
            std::vector<double> samples(9);
            for (double& sample : samples) {
                sample = nanoseconds_for([&] {
                    const auto* block = static_cast<const cl_uint*>(unread.data());
                    support::check(kernel.launch(queue.get(), block, 0, 0, spins), "consume");
                    support::check(clFinish(queue.get()), "clFinish");
                });
            }
            return std::ranges::min(samples); // Noise only adds, and would shorten the kernel.
        };
        constexpr cl_uint trial_spins = 1'000'000;
        const double spin_ns = (time_spins(trial_spins) - time_spins(0)) / trial_spins;
        return static_cast<cl_uint>(nanoseconds(duration) / spin_ns);
    }

private:
    static constexpr const char* source = R"(
        kernel void consume(global const uint* block, uint words, uint token, uint spins,
                            global uint* tally) {
            uint noise = token + 1;
            for (uint spin = 0; spin < spins; ++spin)
                noise = (noise ^ (noise >> 7)) * 2654435761u;
            tally[1] = noise; // keeps the loop alive
            if (words != 0 && block[0] == token && block[words - 1] == token)
                ++tally[0];
        })";

    support::owned_kernel kernel_;
    support::owned_buffer tally_;
    cl_uint launches_ = 0;
};

} // namespace bench
