// How drivers and their queues differ. A backend states these facts, and the core acts on them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace umem {

/// What mapping and unmapping coarse memory do.
enum class map_style : std::uint8_t {
    required, ///< They move the data, and memory must be unmapped before it is freed.
    blocking, ///< They prefetch, which blocks behind earlier commands, so only on the prompt queue.
    ordering, ///< They only order. A submit prefetches on its own queue, with `migrate`.
};

/// What holds for a whole driver: a backend's `traits`.
struct driver_traits {
    /// An adopted queue stays valid until `release_queue`. Otherwise umem lets go of it as soon as
    /// the caller drops its last handle.
    bool retains_queues = false;

    /// No queue has `queue_threads` other than `any`.
    bool thread_safe_queues = false;

    map_style maps = map_style::required;

    /// A copy, fill or migration of anything but device memory may block until its queue reaches
    /// it, and so may every other thread's command on that queue meanwhile.
    bool commands_block_queue = false;

    /// `free` and `unpin` wait for every queue, even those that umem never saw.
    bool free_waits_for_device = false;

    /// Kernels take USM pointers by other calls than the rest.
    bool usm_pointers_differ = false;
};

/// What a queue of umem's own is for.
enum class own_queue_role : std::uint8_t {
    prompt,  ///< It never waits for other queues, and should share no hardware with them.
    waiting, ///< It waits for host tasks.
};

/// Who may enqueue on a queue.
enum class queue_threads : std::uint8_t {
    any,
    one_at_a_time,
    adopter, ///< The handle means another queue on each thread.
};

/// A default queue and the blocking queues wait for each other's earlier commands.
enum class implicit_order : std::uint8_t { none, blocking, default_queue };

/// What holds for one queue: the answer of a backend's `adopt_queue`.
struct queue_traits {
    bool in_order = true;
    queue_threads threads = queue_threads::any;
    implicit_order implicit = implicit_order::none;
    bool synchronous = false; ///< A command has ended when the call that enqueues it returns.
    std::size_t max_fill_pattern = 128; ///< A power of two.
};

} // namespace umem
