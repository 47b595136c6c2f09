#pragma once

#include <umem/backend/concept.hpp>
#include <umem/backend/level_zero/handles.hpp>

namespace umem {

/// The Level Zero backend, for API 1.4 and later. It is thread-safe, except that one thread at a
/// time may name an immediate list.
struct level_zero {
    using context_type = level_zero_context;
    using device_type = ze_device_handle_t;
    using queue_type = level_zero_queue;
    using event_type = ze_event_handle_t;
    using status_type = ze_result_t;
    using advice_type = ze_memory_advice_t;
    using hold_type = ze_event_handle_t;

    static constexpr driver_traits traits{.maps = map_style::ordering};
};

} // namespace umem

namespace umem::detail {

class ze_calls;

template <>
struct built_in<level_zero> {
    using calls = ze_calls;
    using context = ze_context_handle_t;

    any_call<> make_resident;
    any_call<void> evict;
};

static_assert(backend<level_zero>);

} // namespace umem::detail
