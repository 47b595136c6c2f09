#pragma once

#include <umem/detail/state/handle.hpp>
#include <umem/sync_guard.hpp>

namespace umem {

namespace detail {

template <backend Backend, class Guarded, class Keeper>
void finish_unattended(const Guarded& guarded, device_state<Backend>* owner,
                       Keeper* keeper) noexcept {
    const result<void> finished = guarded.finish();
    if (finished || owner == nullptr) [[likely]] {
        return;
    }
    error failure = finished.error().from("~sync_guard");
    // The second try may be the one that collects a failure kept from earlier.
    if (const result<void> again = guarded.finish();
        !again && again.error().message() != finished.error().message()) {
        failure = fail_with(failure.code(), failure.driver_code(), failure.message().c_str(),
                            "; also ", again.error().message().c_str());
    }
    const std::lock_guard lock(owner->mutex);
    keeper->unreported.note(failure);
    if constexpr (std::same_as<Guarded, queue<Backend>>) {
        owner->busy_queues.add(*keeper); // So that the device's finish reports it too.
    }
}

} // namespace detail

template <backend Backend>
sync_guard<Backend>::~sync_guard() {
    // The code after the guard will touch the memory, so a failed remap gets a second try.
    if (device_) {
        detail::finish_unattended(*device_, device_->handle_.get(), device_->handle_.get());
    }
    for_each_queue([](const queue<Backend>& guarded) {
        detail::finish_unattended(guarded, guarded.handle_.device(), guarded.handle_.get());
    });
}

template <backend Backend>
result<void> sync_guard<Backend>::finish() {
    detail::kept_failure first;
    if (device_) {
        first.note(device_->finish());
    }
    for_each_queue([&](const queue<Backend>& guarded) { first.note(guarded.finish()); });
    device_.reset();
    first_.reset();
    others_.clear();
    return first.take();
}

template <backend Backend>
void sync_guard<Backend>::for_each_queue(
    detail::function_ref<void(const queue<Backend>&)> visit) const {
    if (first_) {
        visit(*first_);
    }
    for (const queue<Backend>& other : others_) {
        visit(other);
    }
}

} // namespace umem
