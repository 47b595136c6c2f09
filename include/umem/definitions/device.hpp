#pragma once

#include <umem/detail/buffer/lifetime.hpp>
#include <umem/detail/commands/locate.hpp>
#include <umem/detail/on_exit.hpp>
#include <umem/detail/ordering/wait.hpp>
#include <umem/detail/state/adopt.hpp>
#include <umem/device.hpp>

namespace umem {

template <backend Backend>
auto device<Backend>::adopt(Backend::context_type context, Backend::device_type id)
    -> result<device> {
    return adopt(context, std::span(&id, 1));
}

template <backend Backend>
auto device<Backend>::adopt(Backend::context_type context,
                            std::span<const typename Backend::device_type> ids) -> result<device> {
    return detail::public_call("device::adopt", [&]() -> result<device> {
        if (ids.empty()) {
            return detail::fail(errc::invalid_argument, "the list of devices is empty");
        }
        auto opened = backend_calls<Backend>::open(context, ids);
        UMEM_TRY(opened);
        detail::on_exit close([&] { opened.value().close(); });
        auto* state = new state_type(std::move(opened.value()));
        close.cancel();
        state->references = 1; // Held by the handles together.
        return device(detail::device_handle<Backend>(state));
    });
}

template <backend Backend>
auto device<Backend>::adopt(Backend::device_type id) -> result<device>
    requires std::is_empty_v<typename Backend::context_type>
{
    return adopt({}, id);
}

template <backend Backend>
result<queue<Backend>> device<Backend>::adopt(Backend::queue_type native) const {
    return detail::run_locked(handle_, "device::adopt",
                              [&](state_type& state, auto&) -> result<queue<Backend>> {
                                  const result<detail::queue_state<Backend>*> adopted =
                                      detail::adopt_queue(state, native);
                                  UMEM_TRY(adopted);
                                  return queue<Backend>({handle_, *adopted.value()});
                              });
}

template <backend Backend>
std::optional<block_info> device<Backend>::find(const void* pointer) const noexcept {
    if (!handle_) {
        return std::nullopt;
    }
    const std::optional<detail::found_block> found = handle_->slabs.find(pointer);
    return found ? std::optional(found->info()) : std::nullopt;
}

template <backend Backend>
std::optional<registered_info> device<Backend>::find_registered(const void* pointer) const {
    if (!handle_ || !handle_->has_ranges.load(std::memory_order_relaxed)) {
        return std::nullopt;
    }
    const std::lock_guard lock(handle_->mutex);
    const detail::registered_range* found = detail::find_range(*handle_, pointer);
    return found != nullptr ? std::optional(found->info()) : std::nullopt;
}

template <backend Backend>
result<void> device<Backend>::finish_using(const void* pointer) const {
    return detail::run_locked(handle_, "device::finish_using", [&](state_type& state, auto& lock) {
        return detail::finish_using(state, lock, pointer);
    });
}

template <backend Backend>
result<void> device<Backend>::prefault(const void* pointer, std::size_t bytes) const {
    return detail::run_locked(handle_, "device::prefault", [&](state_type& state, auto& lock) {
        return detail::prefault(state, lock, pointer, bytes);
    });
}

template <backend Backend>
result<void> device<Backend>::finish() const {
    return detail::run_locked(handle_, "device::finish", detail::finish_device<Backend>);
}

template <backend Backend>
result<void> device<Backend>::shutdown() const {
    return detail::run_locked(handle_, "device::shutdown",
                              [](state_type& state, auto& lock) -> result<void> {
                                  UMEM_TRY(detail::write_back_all(state, lock));
                                  return detail::shut_down(state, lock);
                              });
}

template <backend Backend>
void device<Backend>::abandon() const noexcept {
    if (handle_) {
        const std::lock_guard lock(handle_->mutex);
        detail::abandon(*handle_);
    }
}

template <backend Backend>
result<void> device<Backend>::observe(const std::shared_ptr<observer>& added) const {
    return detail::run_locked(handle_, "device::observe",
                              [&](state_type& state, auto&) -> result<void> {
                                  UMEM_TRY(state.calls.require_open());
                                  UMEM_TRY(state.observers.add(added));
                                  for (const auto& adopted : state.queues) {
                                      adopted->is_observed = true;
                                      adopted->update_plainness();
                                  }
                                  return {};
                              });
}

template <backend Backend>
result<void> device<Backend>::stop_observing(const observer& unwanted) const {
    std::shared_ptr<observer> removed; // It goes after the lock.
    return detail::run_locked(
        handle_, "device::stop_observing", [&](state_type& state, auto&) -> result<void> {
            removed = state.observers.remove(unwanted);
            if (!removed) {
                return detail::fail(errc::invalid_argument, "the observer is not attached");
            }
            return {};
        });
}

template <backend Backend>
umem::capabilities device<Backend>::capabilities() const {
    return handle_ ? handle_->calls.offers() : umem::capabilities{};
}

template <backend Backend>
std::vector<policy_report> device<Backend>::policies() const {
    return detail::report_policies<Backend>(capabilities());
}

} // namespace umem
