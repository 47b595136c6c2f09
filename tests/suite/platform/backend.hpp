// The backend that this test program is built for. Nothing here throws.
#pragma once

#if defined(UMEM_SUITE_OPENCL)
#include <umem/opencl.hpp>
#elif defined(UMEM_SUITE_LEVEL_ZERO)
#include <umem/level_zero.hpp>
#elif defined(UMEM_SUITE_HIP)
#include <umem/hip.hpp>
#else
#error "Define UMEM_SUITE_OPENCL, UMEM_SUITE_LEVEL_ZERO or UMEM_SUITE_HIP."
#endif

#include <cstdint>
#include <tuple>

namespace suite {

#if defined(UMEM_SUITE_OPENCL)
using backend = umem::opencl;
using status = cl_int;
using device_arguments = std::tuple<cl_context, cl_device_id>;
#elif defined(UMEM_SUITE_LEVEL_ZERO)
using backend = umem::level_zero;
using status = ze_result_t;
using device_arguments = std::tuple<ze_context_handle_t, ze_device_handle_t>;
#else
using backend = umem::hip;
using status = hipError_t;
using device_arguments = std::tuple<int>;
#endif

/// Every driver's success is zero.
inline constexpr status success{};

using device = umem::device<backend>;
using queue = umem::queue<backend>;
using event = umem::event<backend>;

/// What `device::adopt` takes and `queue::native` gives.
using queue_handle = backend::queue_type;
using event_handle = backend::event_type;

enum class queue_order : std::uint8_t { in_order, out_of_order };

/// `device::adopt`, with its arguments in a tuple.
template <class... Arguments>
umem::result<device> adopt_device(const std::tuple<Arguments...>& arguments) {
    return std::apply([](const auto&... each) { return device::adopt(each...); }, arguments);
}

} // namespace suite
