#pragma once

#include <umem/backend/concept.hpp>
#include <umem/backend/level_zero/handles.hpp>

namespace umem {

namespace detail {
class ze_calls;
} // namespace detail

/// The Level Zero backend, for API 1.4 and later. It is thread-safe, except that one thread at a
/// time may name an immediate list.
struct level_zero final {
    using context_type = level_zero_context;
    using native_context_type = ze_context_handle_t;
    using device_type = ze_device_handle_t;
    using queue_type = level_zero_queue;
    using event_type = ze_event_handle_t;
    using status_type = ze_result_t;
    using advice_type = ze_memory_advice_t;
    using hold_type = ze_event_handle_t;
    using calls_type = detail::ze_calls;

    static constexpr driver_traits traits{.maps = map_style::ordering};
    static constexpr detail::optional_calls has{.residency = true};
};

static_assert(backend<level_zero> && residency_backend<level_zero>);

} // namespace umem
