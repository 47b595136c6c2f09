// What `umem::backend` requires, in parts. They are small, since a compiler quotes all of the one
// that fails. `D` is the backend's class, and `Queue` and `Event` are its types.
#pragma once

#include <umem/backend/arguments.hpp>
#include <umem/backend/traits.hpp>
#include <umem/capabilities.hpp>
#include <umem/result.hpp>

#include <concepts>
#include <cstddef>
#include <span>
#include <string_view>

namespace umem::detail {

template <class B>
concept has_backend_types = requires {
    typename B::context_type;
    typename B::device_type;
    typename B::queue_type;
    typename B::event_type;
    typename B::advice_type;
    typename B::hold_type;
    // What a submit's callable returns. `int(status)` is the driver's code.
    typename B::status_type;
};

template <class D, class Context, class Device>
concept opens_devices = requires(D& driver, Context context, std::span<const Device> devices) {
    // Checks and retains the caller's handles. `close` releases them.
    { D::open(context, devices) } -> std::same_as<result<D>>;
    driver.close();
    { driver.offers() } -> std::same_as<const capabilities&>;
};

template <class D, class Queue>
concept adopts_queues = requires(D& driver, Queue queue) {
    // umem looks queues up by their handles.
    std::hash<Queue>{}(queue);
    // The one value for all handles that mean this queue.
    { D::canonical(queue) } -> std::same_as<Queue>;
    // Checks a queue of the caller's, and retains it if the driver can.
    { driver.adopt_queue(queue) } -> std::same_as<result<queue_traits>>;
    driver.release_queue(queue);
};

template <class D, class Queue>
concept runs_queues = requires(D& driver, Queue queue) {
    // A queue of umem's own, on which a copy's or marker's event ends after every earlier command.
    { driver.create_queue(queue, own_queue_role::prompt) } -> std::same_as<driver_status>;
    driver.destroy_queue(queue);
    { driver.flush(queue) } -> std::same_as<driver_status>;
};

template <class D, class Queue>
concept allocates = requires(D& driver, allocation memory, Queue queue) {
    // Sets `base`, aligned to 128 bytes, and `token`. Coarse memory starts unmapped. `queue` is
    // umem's own, and is never busy for long.
    { driver.allocate(memory, queue) } -> std::same_as<driver_status>;
    driver.free(memory, queue);
};

/// A command's last argument receives its own event. It starts after `events`: earlier ones of the
/// same queue or, with `map_style::required`, of one that is flushed.
template <class D, class Queue, class Event>
concept maps_memory = requires(D& driver, Queue queue, void* pointer, std::size_t bytes,
                               std::span<const Event> events, Event event) {
    { driver.map(queue, pointer, bytes, events, event) } -> std::same_as<driver_status>;
    { driver.unmap(queue, pointer, bytes, events, event) } -> std::same_as<driver_status>;
};

template <class D, class Queue, class Event>
concept orders_commands =
    requires(D& driver, Queue queue, std::span<const Event> events, Event event) {
        // Ends after every earlier command.
        { driver.mark(queue, event) } -> std::same_as<driver_status>;
        // Holds later commands until `events` have ended or, with none, every earlier command.
        { driver.barrier(queue, events) } -> std::same_as<driver_status>;
    };

template <class D, class Queue, class Event>
concept copies_memory =
    requires(D& driver, Queue queue, const operand at, std::size_t bytes,
             std::span<const Event> events, Event event, std::span<const std::byte> pattern) {
        // To, then from. The event may be null.
        { driver.copy(queue, at, at, bytes, events, &event) } -> std::same_as<driver_status>;
        // A 2D copy of rows of some bytes, between operands that `can_copy_rows` accepts.
        { driver.can_copy_rows(at, at) } -> std::same_as<bool>;
        { driver.copy_rows(queue, at, at, bytes, bytes) } -> std::same_as<driver_status>;
        { driver.fill(queue, at, pattern, bytes) } -> std::same_as<driver_status>;
    };

/// Hints do nothing on memory that they do not apply to.
template <class D, class Queue, class Advice>
concept passes_hints =
    requires(D& driver, Queue queue, const operand at, std::size_t bytes, Advice advice) {
        { driver.migrate(queue, at, bytes, location::host) } -> std::same_as<driver_status>;
        { driver.advise(queue, at, bytes, advice) } -> std::same_as<driver_status>;
    };

template <class D, class Event>
concept watches_events = requires(D& driver, Event event, command_state& state) {
    { driver.query(event, state) } -> std::same_as<driver_status>;
    { driver.wait(event) } -> std::same_as<driver_status>;
    // The event may be pending still, and commands may be waiting for it.
    driver.release_event(event);
};

template <class D, class Queue>
concept holds_queues = std::default_initializable<typename D::hold_type> &&
                       requires(D& driver, Queue queue, typename D::hold_type hold) {
                           // Holds later commands until the host lets go.
                           { driver.hold(queue, hold) } -> std::same_as<driver_status>;
                           { driver.let_go(hold) } -> std::same_as<driver_status>;
                       };

template <class D, class Queue>
concept explains_codes = requires(D& driver, int code, Queue queue) {
    { D::code_name(code) } -> std::convertible_to<std::string_view>;
    // Asked after a failure. `queue` is an idle queue of umem's own, or none.
    { driver.is_lost(code, queue) } -> std::same_as<bool>;
};

} // namespace umem::detail
