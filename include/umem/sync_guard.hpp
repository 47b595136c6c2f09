#pragma once

#include <umem/device.hpp>

#include <concepts>
#include <iterator>
#include <optional>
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

    ~sync_guard();

    /// Finishes now, and returns the first error. The destructor then does nothing.
    result<void> finish();

private:
    void for_each_queue(detail::function_ref<void(const queue<Backend>&)> visit) const;

    std::optional<queue<Backend>> first_;
    std::vector<queue<Backend>> others_;
    std::optional<device<Backend>> device_;
};

template <std::ranges::input_range Queues>
sync_guard(const Queues&) -> sync_guard<typename std::ranges::range_value_t<Queues>::backend_type>;

} // namespace umem

#if !defined(UMEM_SEPARATE_COMPILATION)
#include <umem/definitions/sync_guard.hpp>
#endif
