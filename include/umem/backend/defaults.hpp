#pragma once

#include <umem/backend/concept.hpp>
#include <umem/backend/system_memory.hpp>

namespace umem {

/// A base for a backend of your own, with the parts of `umem::backend` that a simple driver has no
/// use for. Each says what it assumes. Where that is not so, declare the member again.
struct backend_defaults {
    /// The driver has no contexts, so `device::adopt` takes a device alone.
    struct context_type {};

    using status_type = int; ///< What a submit's callable returns: 0, or the driver's code.
    using advice_type = int; ///< What `advise` takes.

    /// Queues are borrowed, and maps move the data.
    static constexpr driver_traits traits{};

    /// `open` retained nothing.
    static void close() {}

    /// Each queue has one handle.
    static auto canonical(const auto& queue) { return queue; }

    /// Every handle but the default value is an in-order queue that any thread may enqueue on.
    template <class Queue>
    static result<queue_traits> adopt_queue(const Queue& queue) {
        if (queue == Queue{}) {
            return error(errc::invalid_argument, "the queue is null");
        }
        return queue_traits{};
    }

    /// `adopt_queue` retained nothing.
    static void release_queue(const auto& /*queue*/) {}

    /// Commands start without a flush.
    static driver_status flush(const auto& /*queue*/) { return {}; }

    /// An event frees itself when its last copy goes.
    static void release_event(const auto& /*event*/) {}

    /// There are no 2D copies, so umem copies row by row.
    static bool can_copy_rows(const operand& /*to*/, const operand& /*from*/) { return false; }

    /// Called only after `can_copy_rows` said yes, so it fails.
    static driver_status copy_rows(const auto& /*queue*/, const operand& /*to*/,
                                   const operand& /*from*/, std::size_t /*row_bytes*/,
                                   std::size_t /*rows*/) {
        return {"copy_rows, which the backend lacks,", -1};
    }

    /// There is no prefetch.
    static driver_status migrate(const auto& /*queue*/, const operand& /*at*/,
                                 std::size_t /*bytes*/, location /*to*/) {
        return {};
    }

    /// Memory takes no advice.
    static driver_status advise(const auto& /*queue*/, const operand& /*at*/, std::size_t /*bytes*/,
                                const auto& /*advice*/) {
        return {};
    }

    /// Codes have no names. Messages give their numbers too.
    static std::string_view code_name(int /*code*/) { return "an error"; }

    /// No failure is for good.
    static bool is_lost(int /*code*/, const auto& /*idle_queue*/) { return false; }
};

} // namespace umem
