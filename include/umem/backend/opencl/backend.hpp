#pragma once

#include <umem/backend/concept.hpp>
#include <umem/backend/opencl/api.hpp>

namespace umem {

/// The OpenCL backend. It is thread-safe, as OpenCL is.
struct opencl {
    using context_type = cl_context;
    using device_type = cl_device_id;
    using queue_type = cl_command_queue;
    using event_type = cl_event;
    using status_type = cl_int;
    using advice_type = cl_mem_advice_intel;
    using hold_type = cl_event;

    static constexpr driver_traits traits{
        .retains_queues = true, .thread_safe_queues = true, .usm_pointers_differ = true};
};

} // namespace umem

namespace umem::detail {

class opencl_calls;

template <>
struct built_in<opencl> {
    using calls = opencl_calls;
    using context = cl_context;
};

static_assert(backend<opencl>);

} // namespace umem::detail
