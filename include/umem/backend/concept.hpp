#pragma once

#include <umem/backend/requirements.hpp>
#include <umem/detail/built_in.hpp>

#include <concepts>
#include <cstddef>

namespace umem {

/// A driver's calls and capabilities, with no logic. One object stands for one device, or for
/// several of one context.
///
/// `umem/backend/requirements.hpp` lists its members. Every call must be thread-safe, within what a
/// queue's traits allow. Only `close`, `wait`, `allocate`, `free` and what the traits name may
/// block. A call that fails has no effect. A queue's or event's default value means none.
/// `backend_defaults` has the calls that a simple driver has no use for.
template <class B>
concept backend =
    detail::has_backend_types<B> && std::movable<detail::declared<B>> &&
    std::regular<typename B::queue_type> && std::semiregular<typename B::event_type> &&
    std::convertible_to<decltype(B::traits), driver_traits> &&
    detail::opens_devices<detail::declared<B>, typename B::context_type, typename B::device_type> &&
    detail::adopts_queues<detail::declared<B>, typename B::queue_type> &&
    detail::runs_queues<detail::declared<B>, typename B::queue_type> &&
    detail::allocates<detail::declared<B>, typename B::queue_type> &&
    detail::maps_memory<detail::declared<B>, typename B::queue_type, typename B::event_type> &&
    detail::orders_commands<detail::declared<B>, typename B::queue_type, typename B::event_type> &&
    detail::copies_memory<detail::declared<B>, typename B::queue_type, typename B::event_type> &&
    detail::passes_hints<detail::declared<B>, typename B::queue_type, typename B::advice_type> &&
    detail::watches_events<detail::declared<B>, typename B::event_type> &&
    detail::holds_queues<detail::declared<B>, typename B::queue_type> &&
    detail::explains_codes<detail::declared<B>, typename B::queue_type>;

/// Its queues can record commands into a graph in place of running them.
template <class B>
concept capturing_backend =
    requires(detail::declared<B>& driver, typename B::queue_type queue, bool& capturing) {
        // True too for a default queue whose use would spoil another queue's capture.
        { driver.is_capturing(queue, capturing) } -> std::same_as<driver_status>;
        // The queue's events so far should stay usable during a capture that is about to begin.
        driver.expect_capture(queue);
        // Whether a code means that a capture forbids the call.
        { detail::declared<B>::is_capture_refusal(0) } -> std::same_as<bool>;
    };

/// It has a queue with `implicit_order::default_queue`.
template <class B>
concept default_queue_backend =
    requires(detail::declared<B>& driver, typename B::queue_type queue) {
        // Blocks until that queue and every blocking queue have drained.
        { driver.finish_default(queue) } -> std::same_as<driver_status>;
    };

/// It can let the device reach the caller's own memory where it is. Both calls may block.
template <class B>
concept pinning_backend =
    requires(detail::declared<B>& driver, void* host, std::size_t bytes, void*& on_device) {
        { driver.pin(host, bytes, on_device) } -> std::same_as<driver_status>;
        { driver.unpin(host) } -> std::same_as<driver_status>;
    };

/// An allocation must be made resident before a kernel reaches it through a stored pointer.
template <class B>
concept residency_backend = requires(detail::declared<B>& driver, const operand whole) {
    { driver.make_resident(whole) } -> std::same_as<driver_status>;
    // The host has it again.
    driver.evict(whole);
};

/// The class that makes a backend's driver calls, and is a backend too. For one of your own it is
/// that class itself. Derive from it to change some calls of a built-in backend.
template <class B>
using backend_calls = detail::built_in<B>::calls;

namespace detail {

/// What `built_in<B>` declares is what its calls have.
template <class B, class Calls = backend_calls<B>>
concept declares_its_calls = backend<Calls> && (capturing_backend<B> == capturing_backend<Calls>) &&
                             (default_queue_backend<B> == default_queue_backend<Calls>) &&
                             (pinning_backend<B> == pinning_backend<Calls>) &&
                             (residency_backend<B> == residency_backend<Calls>);

} // namespace detail

} // namespace umem
