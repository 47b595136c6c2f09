#pragma once

#include <umem/backend/arguments.hpp>
#include <umem/backend/traits.hpp>
#include <umem/capabilities.hpp>
#include <umem/detail/built_in.hpp>
#include <umem/result.hpp>

#include <concepts>
#include <cstddef>
#include <span>
#include <string_view>

namespace umem {

namespace detail {
// Apart from the calls, so that a compiler names a missing type without quoting all of those.
template <class B>
concept has_backend_types = requires {
    typename B::context_type;
    typename B::device_type;
    typename B::queue_type;
    typename B::event_type;
    typename B::advice_type;
    typename B::hold_type;
};
} // namespace detail

/// A driver's calls and capabilities, with no logic. One object stands for one device, or for
/// several of one context.
///
/// Every call must be thread-safe, within what a queue's traits allow. Only `close`, `wait`,
/// `allocate`, `free` and what the traits name may block. A call that fails has no
/// effect. A queue's or event's default value means none. `backend_defaults` has the calls that a
/// simple driver has no use for.
template <class B>
concept backend =
    detail::has_backend_types<B> && std::movable<detail::declared<B>> &&
    std::regular<typename B::queue_type> && std::semiregular<typename B::event_type> &&
    std::default_initializable<typename detail::declared<B>::hold_type> &&
    requires(detail::declared<B>& driver, typename B::context_type context,
             std::span<const typename B::device_type> devices, typename B::queue_type queue,
             typename B::event_type event, void* pointer, std::size_t bytes, allocation memory,
             const operand at, int code, typename B::advice_type advice,
             std::span<const typename B::event_type> events, std::span<const std::byte> pattern,
             command_state& state, typename detail::declared<B>::hold_type hold) {
        { B::traits } -> std::convertible_to<driver_traits>;

        // What a submit's callable returns. `int(status)` is the driver's code.
        typename B::status_type;

        // Checks and retains the caller's handles. `close` releases them.
        {
            detail::declared<B>::open(context, devices)
        } -> std::same_as<result<detail::declared<B>>>;
        driver.close();
        { driver.offers() } -> std::same_as<const capabilities&>;

        // umem looks queues up by their handles.
        std::hash<typename B::queue_type>{}(queue);
        // The one value for all handles that mean this queue.
        { detail::declared<B>::canonical(queue) } -> std::same_as<typename B::queue_type>;
        // Checks a queue of the caller's, and retains it if the driver can.
        { driver.adopt_queue(queue) } -> std::same_as<result<queue_traits>>;
        driver.release_queue(queue);
        // A queue of umem's own, on which a copy's or marker's event ends after every earlier
        // command.
        { driver.create_queue(queue, own_queue_role::prompt) } -> std::same_as<driver_status>;
        driver.destroy_queue(queue);
        { driver.flush(queue) } -> std::same_as<driver_status>;

        // Sets `base`, aligned to 128 bytes, and `token`. Coarse memory starts unmapped. `queue` is
        // umem's own, and is never busy for long.
        { driver.allocate(memory, queue) } -> std::same_as<driver_status>;
        driver.free(memory, queue);

        // Commands. The last argument receives their own event. They start after `events`: earlier
        // ones of the same queue or, with `map_style::required`, of one that is flushed.
        { driver.map(queue, pointer, bytes, events, event) } -> std::same_as<driver_status>;
        { driver.unmap(queue, pointer, bytes, events, event) } -> std::same_as<driver_status>;
        // Ends after every earlier command.
        { driver.mark(queue, event) } -> std::same_as<driver_status>;
        // Holds later commands until `events` have ended or, with none, every earlier command.
        { driver.barrier(queue, events) } -> std::same_as<driver_status>;
        // To, then from. The event may be null.
        { driver.copy(queue, at, at, bytes, events, &event) } -> std::same_as<driver_status>;
        // A 2D copy of rows of some bytes, between operands that `can_copy_rows` accepts.
        { driver.can_copy_rows(at, at) } -> std::same_as<bool>;
        { driver.copy_rows(queue, at, at, bytes, bytes) } -> std::same_as<driver_status>;
        { driver.fill(queue, at, pattern, bytes) } -> std::same_as<driver_status>;
        // Hints. They do nothing on memory that they do not apply to.
        { driver.migrate(queue, at, bytes, location::host) } -> std::same_as<driver_status>;
        { driver.advise(queue, at, bytes, advice) } -> std::same_as<driver_status>;

        { driver.query(event, state) } -> std::same_as<driver_status>;
        { driver.wait(event) } -> std::same_as<driver_status>;
        // The event may be pending still, and commands may be waiting for it.
        driver.release_event(event);

        // Holds later commands until the host lets go.
        { driver.hold(queue, hold) } -> std::same_as<driver_status>;
        { driver.let_go(hold) } -> std::same_as<driver_status>;

        { detail::declared<B>::code_name(code) } -> std::convertible_to<std::string_view>;
        // Asked after a failure. `queue` is an idle queue of umem's own, or none.
        { driver.is_lost(code, queue) } -> std::same_as<bool>;
    };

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
