#pragma once

#include "opencl_handles.hpp"

#include <cstddef>

namespace support {

/// One coarse-grained clSVMAlloc. Its owner must unmap it and wait before destroying it.
class svm_block {
public:
    svm_block(cl_context context, std::size_t bytes)
        : memory_(clSVMAlloc(context, CL_MEM_READ_WRITE, bytes, 0), {context}), bytes_(bytes) {
        if (!memory_) {
            throw std::runtime_error("clSVMAlloc failed for " + std::to_string(bytes) + " bytes");
        }
    }

    [[nodiscard]] void* data() const { return memory_.get(); }
    [[nodiscard]] std::size_t size() const { return bytes_; }

    [[nodiscard]] cl_int map(cl_command_queue queue, cl_bool blocking) const {
        return clEnqueueSVMMap(queue, blocking, CL_MAP_READ | CL_MAP_WRITE, data(), bytes_, 0,
                               nullptr, nullptr);
    }
    cl_int unmap(cl_command_queue queue) const {
        return clEnqueueSVMUnmap(queue, data(), 0, nullptr, nullptr);
    }

private:
    struct svm_free {
        cl_context context;
        void operator()(void* memory) const { clSVMFree(context, memory); }
    };

    std::unique_ptr<void, svm_free> memory_;
    std::size_t bytes_;
};

} // namespace support
