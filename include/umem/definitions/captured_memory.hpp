#pragma once

#include <umem/captured_memory.hpp>
#include <umem/detail/buffer/lifetime.hpp>

namespace umem {

template <backend Backend>
std::span<const use> captured_memory<Backend>::uses() const noexcept {
    return state_ ? state_->replay_uses : std::span<const use>{};
}

template <backend Backend>
captured_memory<Backend>::captured_memory(detail::device_state<Backend>& device,
                                          std::unique_ptr<state_type> ended)
    : device_(&device), state_(std::move(ended)) {}

template <backend Backend>
captured_memory<Backend>::captured_memory(captured_memory&&) noexcept = default;

template <backend Backend>
captured_memory<Backend>::~captured_memory() = default;

} // namespace umem
