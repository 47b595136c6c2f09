#pragma once

#include <common/echo.hpp>
#include <common/opencl_sessions.hpp>
#include <support/svm_block.hpp>

namespace bench {

/// The least that is correct: move only the block used, queue the map behind the kernel, and wait
/// once.
class floor_trips {
public:
    floor_trips(cl_command_queue queue, std::size_t bytes)
        : queue_(queue), block_(session().context(), bytes) {
        support::check(block_.map(queue_, CL_TRUE), "clEnqueueSVMMap");
    }
    floor_trips(const floor_trips&) = delete;
    floor_trips& operator=(const floor_trips&) = delete;
    ~floor_trips() {
        block_.unmap(queue_);
        clFinish(queue_);
    }

    double operator()() {
        return echo_.time_trip(block_.data(), [&] {
            support::check(block_.unmap(queue_), "clEnqueueSVMUnmap");
            support::check(echo_.launch(queue_, block_.data()), "launching echo");
            support::check(block_.map(queue_, CL_FALSE), "clEnqueueSVMMap");
            support::check(clFinish(queue_), "clFinish");
        });
    }

private:
    echo_kernel echo_{session()};
    cl_command_queue queue_;
    support::svm_block block_;
};

} // namespace bench
