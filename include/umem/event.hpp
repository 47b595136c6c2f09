#pragma once

#include <umem/detail/handles.hpp>

#include <cstdint>
#include <utility>

namespace umem {

template <backend Backend>
class queue;

/// Whether the work before an event has ended.
enum class event_status : std::uint8_t { pending, done };

/// A point on a queue, from `queue::record`. A cheap shared handle; thread-safe.
///
/// If the work before it failed, its waits and queries return `errc::work_failed`, once the memory
/// is back.
template <backend Backend>
class event {
public:
    event(const event&) = default;
    event(event&&) noexcept = default;
    ~event() = default;

    // Swaps, so that the old event is released before its device.
    event& operator=(event other) noexcept {
        std::swap(queue_, other.queue_);
        std::swap(state_, other.state_);
        return *this;
    }

    /// Waits for the work before the event, and gives back the heaps that it could use and any
    /// other idle heap. For that it also waits for later work already submitted on those heaps.
    result<void> wait() const { return block("event::wait", true); }

    /// Waits for the work before the event and nothing else. The host gets no memory back.
    result<void> wait_without_remap() const { return block("event::wait_without_remap", false); }

    /// `wait` without blocking: it says `done` only once the memory is back.
    result<event_status> status() const { return poll("event::status", true); }

    /// Whether the work before the event has ended. The host gets no memory back.
    result<event_status> status_without_remap() const {
        return poll("event::status_without_remap", false);
    }

    /// The driver's event, already flushed. It is valid while this handle is.
    [[nodiscard]] Backend::event_type native() const noexcept;

    /// @cond
    template <class Other>
    event(const event<Other>&) = delete; // The event belongs to another backend.
    /// @endcond

private:
    friend class queue<Backend>;
    using queue_handle = detail::handle<Backend, detail::queue_state<Backend>>;

    event(queue_handle on, detail::event_state<Backend>& state)
        : queue_(std::move(on)), state_(&state) {}

    result<void> block(const char* call, bool remaps) const;

    result<event_status> poll(const char* call, bool remaps) const;

    queue_handle queue_;
    detail::opaque_ref<detail::event_state<Backend>> state_;
};

} // namespace umem

#if !defined(UMEM_SEPARATE_COMPILATION)
#include <umem/definitions/event.hpp>
#endif
