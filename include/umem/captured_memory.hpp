#pragma once

#include <umem/detail/handles.hpp>
#include <umem/use.hpp>

#include <memory>
#include <span>
#include <utility>

namespace umem {

template <backend Backend>
class queue;

/// The memory that a captured graph could use, from `queue::end_capture`. While it lives, none of
/// that is reused or returned to the driver, even if it is freed or its heap is dropped.
///
/// It has a handle to each buffer that was named. Any thread may read it. Destroying it is safe
/// while replays are pending, and waits only as dropping those handles would.
template <backend Backend>
class captured_memory {
public:
    /// The use list for a submit that replays the graph.
    [[nodiscard]] std::span<const use> uses() const noexcept;

    captured_memory(captured_memory&&) noexcept;
    ~captured_memory();

    // Swaps, so that the old state goes before its device.
    captured_memory& operator=(captured_memory other) noexcept {
        std::swap(device_, other.device_);
        std::swap(state_, other.state_);
        return *this;
    }

private:
    friend class queue<Backend>;
    using state_type = detail::capture_state<Backend>;

    captured_memory(detail::device_state<Backend>& device, std::unique_ptr<state_type> ended);

    detail::device_handle<Backend> device_;
    std::unique_ptr<state_type> state_;
};

} // namespace umem

#if !defined(UMEM_SEPARATE_COMPILATION)
#include <umem/definitions/captured_memory.hpp>
#endif
