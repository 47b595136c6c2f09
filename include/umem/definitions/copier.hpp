#pragma once

#include <umem/copier.hpp>
#include <umem/detail/copier/copier_state.hpp>
#include <umem/detail/threads.hpp>

#include <algorithm>

namespace umem {

namespace detail {

template <backend B>
result<void> run_copy(copier_state<B>* copier, const queue<B>& on, const auto& to, const auto& from,
                      const auto& size, call_site where) {
    return internals::handle_of(on).run(
        "copier::copy", [&](auto& device, auto& queue) -> result<void> {
            if (copier == nullptr) {
                return moved_from();
            }
            if (internals::handle_of(copier->pinned()).device() != &device) {
                return fail(errc::invalid_argument, "the queue is not of this copier's device");
            }
            const result<checked_copy> job = check_copy(device, to, from, size, where);
            UMEM_TRY(job);
            return copier->copy(device, queue, job.value());
        });
}

} // namespace detail

template <backend Backend>
auto copier<Backend>::make(const device<Backend>& owner, copier_options options) -> result<copier> {
    constexpr std::size_t max_threads = 64;
    constexpr std::size_t max_piece_bytes = 256 * detail::mib;
    if (options.threads > max_threads) {
        return detail::fail(errc::invalid_argument, "make_copier: threads is ", options.threads,
                            ", but the limit is ", max_threads);
    }
    if (options.piece_bytes < 4 * detail::kib || options.piece_bytes > max_piece_bytes) {
        return detail::fail(errc::invalid_argument, "make_copier: piece_bytes is ",
                            options.piece_bytes, ", but must be 4 KiB to 256 MiB");
    }
    if (options.threads == 0) {
        options.threads = std::clamp(std::thread::hardware_concurrency(), 1U, 12U);
    }
    auto pinned = make_heap<detail::ring_policy>(
        owner, {.named_only = true, .copies_only = true, .label = "copier"});
    if (!pinned) {
        return pinned.error().from("make_copier");
    }
    return copier(new state_type(std::move(pinned).value(), std::move(options),
                                 owner.capabilities().integrated));
}

template <backend Backend>
result<void> copier<Backend>::copy(const queue<Backend>& on, void* to, const void* from,
                                   std::size_t bytes, call_site where) const {
    return detail::run_copy(state_.get(), on, to, from, detail::copy_shape::flat(bytes), where);
}

template <backend Backend>
result<void> copier<Backend>::copy(const queue<Backend>& on, const pitched<void>& to,
                                   const pitched<const void>& from, const extent& size,
                                   call_site where) const {
    return detail::run_copy(state_.get(), on, to, from, size, where);
}

template <backend Backend>
std::size_t copier<Backend>::pinned_bytes() const {
    return state_ ? state_->pinned().stats().reserved_bytes : 0;
}

} // namespace umem
