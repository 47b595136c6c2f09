#pragma once

#include <umem/device.hpp>

#include <algorithm>
#include <concepts>
#include <iterator>
#include <optional>
#include <utility>
#include <vector>

namespace umem {

/// Finishes queues, or a whole device, when it goes out of scope, so that the host has its memory
/// back on every path. For one thread at a time.
///
/// The destructor never throws. If its wait fails, the next submit or wait on that queue, or on
/// any queue of a guarded device, returns the error. A guard of several queues needs memory, and
/// its constructor may throw `std::bad_alloc`.
template <backend Backend>
class [[nodiscard]] sync_guard {
public:
    explicit sync_guard(const queue<Backend>& first,
                        const std::same_as<queue<Backend>> auto&... others)
        : first_(first), others_{others...} {}

    template <std::ranges::input_range Queues>
        requires std::same_as<std::ranges::range_value_t<Queues>, queue<Backend>>
    explicit sync_guard(const Queues& queues) {
        for (const queue<Backend>& guarded : queues) {
            others_.push_back(guarded);
        }
    }

    explicit sync_guard(const device<Backend>& whole) : device_(whole) {}

    sync_guard(const sync_guard&) = delete;
    sync_guard& operator=(const sync_guard&) = delete;

    ~sync_guard() {
        // The code after the guard will touch the memory, so a failed remap gets a second try.
        if (device_) {
            finish_unattended(*device_, device_->handle_.get(), device_->handle_.get());
        }
        for_each_queue([](const queue<Backend>& guarded) {
            finish_unattended(guarded, guarded.handle_.device(), guarded.handle_.get());
        });
    }

    /// Finishes now, and returns the first error. The destructor then does nothing.
    result<void> finish() {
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

private:
    void for_each_queue(auto visit) const {
        if (first_) {
            visit(*first_);
        }
        std::for_each(others_.begin(), others_.end(), visit);
    }

    template <class Guarded, class Keeper>
    static void finish_unattended(const Guarded& guarded, detail::device_state<Backend>* owner,
                                  Keeper* keeper) noexcept {
        const result<void> finished = guarded.finish();
        if (finished || owner == nullptr) [[likely]] {
            return;
        }
        error failure = finished.error().from("~sync_guard");
        // The second try may be the one that collects a failure kept from earlier.
        if (const result<void> again = guarded.finish();
            !again && again.error().message() != finished.error().message()) {
            failure =
                detail::fail_with(failure.code(), failure.driver_code(), failure.message().c_str(),
                                  "; also ", again.error().message().c_str());
        }
        const std::lock_guard lock(owner->mutex);
        keeper->unreported.note(failure);
        if constexpr (std::same_as<Guarded, queue<Backend>>) {
            owner->busy_queues.add(*keeper); // So that the device's finish reports it too.
        }
    }

    std::optional<queue<Backend>> first_;
    std::vector<queue<Backend>> others_;
    std::optional<device<Backend>> device_;
};

template <std::ranges::input_range Queues>
sync_guard(const Queues&) -> sync_guard<typename std::ranges::range_value_t<Queues>::backend_type>;

} // namespace umem
