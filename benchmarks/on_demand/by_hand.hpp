// Plain driver calls, for the floors.
#pragma once

#include <common/opencl_sessions.hpp>

#include <algorithm>
#include <limits>
#include <string>

namespace bench {

/// Pinned host memory, which OpenCL gives only as a mapped buffer.
class pinned_words {
public:
    pinned_words(cl_command_queue queue, std::size_t bytes) : queue_(queue) {
        cl_int status = CL_SUCCESS;
        buffer_.reset(
            clCreateBuffer(session().context(), CL_MEM_ALLOC_HOST_PTR, bytes, nullptr, &status));
        support::check(status, "clCreateBuffer");
        data_ = clEnqueueMapBuffer(queue, buffer_.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                   bytes, 0, nullptr, nullptr, &status);
        support::check(status, "clEnqueueMapBuffer");
    }
    pinned_words(const pinned_words&) = delete;
    pinned_words& operator=(const pinned_words&) = delete;
    ~pinned_words() {
        clEnqueueUnmapMemObject(queue_, buffer_.get(), data_, 0, nullptr, nullptr);
        clFinish(queue_);
    }

    [[nodiscard]] cl_uint* data() const { return static_cast<cl_uint*>(data_); }

private:
    cl_command_queue queue_;
    support::owned_buffer buffer_;
    void* data_ = nullptr;
};

inline void copy_by_hand(cl_command_queue queue, cl_bool blocking, void* to, const void* from,
                         std::size_t bytes) {
    support::check(clEnqueueSVMMemcpy(queue, blocking, to, from, bytes, 0, nullptr, nullptr),
                   "clEnqueueSVMMemcpy");
}

/// The least of the readings whose names start with "floor".
inline double best_floor(const readings& times) {
    double best = std::numeric_limits<double>::infinity();
    for (const auto& [name, time] : times) {
        best = name.starts_with("floor") ? std::min(best, time) : best;
    }
    add_note("A floor is the fastest of the hand-written ways, with copies or with maps. The "
             "counters above the table give each.");
    return best;
}

} // namespace bench
