// For programs that are built with UMEM_SEPARATE_COMPILATION. Their files then read only umem's
// declarations, and one of them includes this header and says, for each backend that it uses:
//
//     UMEM_IMPLEMENT(umem::opencl);
#pragma once

#include <umem/core.hpp>
#include <umem/definitions/basic_heap.hpp>
#include <umem/definitions/buffer_calls.hpp>
#include <umem/definitions/captured_memory.hpp>
#include <umem/definitions/copier.hpp>
#include <umem/definitions/device.hpp>
#include <umem/definitions/event.hpp>
#include <umem/definitions/map_table.hpp>
#include <umem/definitions/open_default.hpp>
#include <umem/definitions/queue.hpp>
#include <umem/definitions/sync_guard.hpp>

// A backend's header that comes later includes its calls itself.
#if defined(UMEM_DETAIL_INCLUDED_OPENCL)
#include <umem/backend/opencl/calls.hpp>
#endif
#if defined(UMEM_DETAIL_INCLUDED_LEVEL_ZERO)
#include <umem/backend/level_zero/calls.hpp>
#endif
#if defined(UMEM_DETAIL_INCLUDED_HIP)
#include <umem/backend/hip/calls.hpp>
#endif

/// Compiles umem for one backend. It stands outside any namespace.
#define UMEM_IMPLEMENT(Backend)                                                                    \
    namespace umem::detail {                                                                       \
    template struct opaque<device_state<Backend>, owns_handle>;                                    \
    template struct opaque<queue_state<Backend>, owns_handle>;                                     \
    template struct opaque<queue_state<Backend>, borrows_queue>;                                   \
    template struct opaque<heap_state<Backend>, owns_handle>;                                      \
    template struct opaque<buffer_state<Backend>, owns_buffer>;                                    \
    template struct opaque<event_state<Backend>, owns_memory>;                                     \
    template struct opaque<copier_state<Backend>, owns_memory>;                                    \
    template struct opaque<mapping_rules<Backend>, owns_memory>;                                   \
    template struct opener<Backend>;                                                               \
    template class buffer_calls<Backend>;                                                          \
    }                                                                                              \
    template class umem::basic_heap<Backend>;                                                      \
    template class umem::captured_memory<Backend>;                                                 \
    template class umem::copier<Backend>;                                                          \
    template class umem::device<Backend>;                                                          \
    template class umem::event<Backend>;                                                           \
    template class umem::map_table<Backend>;                                                       \
    template class umem::queue<Backend>;                                                           \
    template class umem::sync_guard<Backend>
