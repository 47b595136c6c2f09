#pragma once

#include <umem/detail/ordering/event_state.hpp>
#include <umem/detail/state/handle.hpp>
#include <umem/event.hpp>

namespace umem {

template <backend Backend>
auto event<Backend>::native() const noexcept -> Backend::event_type {
    return state_ ? state_->end->native() : typename Backend::event_type{};
}

template <backend Backend>
result<void> event<Backend>::block(const char* call, bool remaps) const {
    return queue_.run_locked(call, [&](auto& device, auto& lock, auto& on) {
        return detail::wait_for_event(device, lock, on, *state_, remaps);
    });
}

template <backend Backend>
result<event_status> event<Backend>::poll(const char* call, bool remaps) const {
    return queue_.run_locked(call, [&](auto& device, auto&, auto& on) -> result<event_status> {
        const result<bool> done = detail::poll_event(device, on, *state_, remaps);
        UMEM_TRY(done);
        return done.value() ? event_status::done : event_status::pending;
    });
}

} // namespace umem
