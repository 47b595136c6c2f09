// What the test's shared library exports.
#pragma once

#include <support/opencl_handles.hpp>
#include <umem/opencl.hpp>

namespace suite::pool {

/// All that a runtime holds of umem.
struct runtime {
    umem::device<umem::opencl> gpu;
    umem::queue<umem::opencl> queue;
    umem::heap<umem::CoarseGrainMapped<umem::opencl>> heap;
};

inline runtime open_runtime(cl_context context, cl_device_id id, cl_command_queue native) {
    const auto gpu = umem::device<umem::opencl>::adopt(context, id).value();
    return {gpu, gpu.adopt(native).value(), umem::make_heap<umem::CoarseGrainMapped>(gpu).value()};
}

/// Each copy of the library does these with its own copy of umem's code.
struct library_calls {
    runtime* (*open)(cl_context, cl_device_id, cl_command_queue);
    int* (*produce)(const runtime&, int value);
    int (*consume)(const runtime&, int* block);
    void (*close)(runtime*);
};

} // namespace suite::pool
