#pragma once

#include <umem/backend/concept.hpp>
#include <umem/backend/hip/headers.hpp>

namespace umem::detail::inline UMEM_HIP_NAMESPACE {

class hip_calls;
class hip_hold;
struct hip_no_context {};

} // namespace umem::detail::inline UMEM_HIP_NAMESPACE

namespace umem::inline UMEM_HIP_NAMESPACE {

/// The HIP backend, for ROCm 5.2 to 7 and HIP's NVIDIA platform. It is thread-safe, as HIP is.
struct hip {
    using context_type = detail::hip_no_context;
    using device_type = int;
    using queue_type = hipStream_t;
    using event_type = hipEvent_t;
    using status_type = hipError_t;
    using advice_type = hipMemoryAdvise;
    using hold_type = detail::hip_hold;

    static constexpr driver_traits traits{
        .maps = map_style::blocking, .commands_block_queue = true, .free_waits_for_device = true};
};

} // namespace umem::inline UMEM_HIP_NAMESPACE

namespace umem::detail {

template <>
struct built_in<hip> {
    using calls = hip_calls;
    using context = hip_no_context;

    static bool is_capture_refusal(int code);
    any_call<> is_capturing, finish_default, pin, unpin;
    any_call<void> expect_capture;
};

static_assert(backend<hip>);

} // namespace umem::detail
