#pragma once

#include <umem/copier_options.hpp>
#include <umem/detail/copier/staged_copy.hpp>
#include <umem/detail/copier/thread_team.hpp>
#include <umem/heap.hpp>

#include <algorithm>
#include <mutex>
#include <thread>
#include <utility>

namespace umem {

/// Blocking copies, from `make_copier`. Large ones between ordinary host memory and a block go
/// through a ring of pinned pieces that several threads fill. A cheap shared handle; thread-safe.
///
/// The ring is made when first needed and serves one copy at a time; others meanwhile go straight
/// to the driver. Dropping the last handle joins the copier's threads. A copy that fails in the
/// driver may have copied a part.
template <backend Backend>
class copier {
public:
    /// What `make_copier` calls.
    static result<copier> make(const device<Backend>& owner, copier_options options) {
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
            options.threads = std::clamp(std::thread::hardware_concurrency(), 1U, 8U);
        }
        if (!options.min_staged_bytes) {
            options.min_staged_bytes =
                owner.capabilities().integrated ? unlimited : staging_pays_from;
        }
        auto pinned = make_heap<PinnedHost>(owner, {.named_only = true, .copies_only = true});
        if (!pinned) {
            return pinned.error().from("make_copier");
        }
        return copier(detail::make_ref<state>(std::move(pinned).value(), std::move(options)));
    }

    /// Does what `on.copy_and_finish` does.
    result<void> copy(const queue<Backend>& on, void* to, const void* from,
                      std::size_t bytes) const {
        return run(on, to, from, detail::copy_shape::flat(bytes));
    }

    /// A 2D or 3D copy, and then `on.finish()`.
    result<void> copy(const queue<Backend>& on, const pitched<void>& to,
                      const pitched<const void>& from, const extent& size) const {
        return run(on, to, from, size);
    }

    /// The pinned memory that the ring holds.
    [[nodiscard]] std::size_t pinned_bytes() const {
        return state_ ? state_->pinned.stats().reserved_bytes : 0;
    }

private:
    using device_state = detail::device_state<Backend>;
    using queue_state = detail::queue_state<Backend>;

    static constexpr std::size_t staging_pays_from = 1 * detail::mib;
    static constexpr std::size_t least_chunk = 256 * detail::kib;

    struct state : detail::counted {
        state(heap<PinnedHost<Backend>> made, copier_options chosen)
            : pinned(std::move(made)), options(std::move(chosen)) {}

        const heap<PinnedHost<Backend>> pinned;
        const copier_options options;
        std::mutex busy; ///< Guards the rest.
        void* ring = nullptr;
        detail::thread_team team;
    };

    explicit copier(detail::ref<state> made) : state_(std::move(made)) {}

    result<void> run(const queue<Backend>& on, const auto& to, const auto& from,
                     const auto& size) const {
        const auto& handle = detail::internals::handle_of(on);
        return handle.run(
            "copier::copy", [&](device_state& device, queue_state& queue) -> result<void> {
                if (!state_) {
                    return detail::moved_from();
                }
                if (detail::internals::handle_of(state_->pinned).device() != &device) {
                    return detail::fail(errc::invalid_argument,
                                        "the queue is not of this copier's device");
                }
                const result<detail::checked_copy> job = detail::check_copy(device, to, from, size);
                UMEM_TRY(job);
                if (gains_from_staging(job.value())) {
                    UMEM_TRY(detail::require_may_wait(device));
                    if (const std::unique_lock alone(state_->busy, std::try_to_lock);
                        alone && has_ring()) {
                        return stage(device, queue, job.value());
                    }
                }
                return detail::copy_and_finish(device, queue, job.value());
            });
    }

    [[nodiscard]] bool gains_from_staging(const detail::checked_copy& job) const {
        const memory_kind far_side = job.to.is_ordinary() ? job.from.where.kind : job.to.where.kind;
        return job.shape.bytes() >= std::max<std::size_t>(1, *state_->options.min_staged_bytes) &&
               job.to.is_ordinary() != job.from.is_ordinary() &&
               (is_device_only(far_side) || far_side == memory_kind::coarse_grain);
    }

    [[nodiscard]] std::size_t ring_bytes() const {
        return 2 * state_->options.threads * state_->options.piece_bytes;
    }

    /// Without pinned memory the copy is only slower.
    [[nodiscard]] bool has_ring() const {
        if (state_->ring == nullptr) {
            const result<void*> made = state_->pinned.allocate(ring_bytes());
            state_->ring = made ? made.value() : nullptr;
        }
        return state_->ring != nullptr;
    }

    result<void> stage(device_state& device, queue_state& queue,
                       const detail::checked_copy& job) const {
        const auto finish = [&](detail::wait_scope scope) {
            detail::device_lock lock(device.mutex);
            return detail::finish_queue(device, lock, queue, scope);
        };
        if (job.from.is_ordinary()) {
            UMEM_TRY(finish({.remaps = false})); // Earlier work may still be writing the source.
        }
        const result<detail::located> ring =
            detail::locate(device, {"ring", state_->ring, ring_bytes(), access::read_write, false});
        UMEM_TRY(ring);

        const copier_options& options = state_->options;
        const std::size_t chunk_bytes = std::min(
            options.piece_bytes, std::max(least_chunk, job.shape.bytes() / (4 * options.threads)));
        detail::staged_copy<Backend> staged(device, queue, job, ring.value(), options.piece_bytes,
                                            chunk_bytes);
        const std::size_t workers = std::min(options.threads, (staged.chunk_count() + 1) / 2);
        const std::function<void(std::size_t)> work = [&](std::size_t worker) {
            staged.work(worker);
        };
        if (options.run_jobs) {
            options.run_jobs(workers, work);
        } else {
            state_->team.run(workers, work);
        }

        const result<void> copied = staged.outcome();
        const result<void> finished = finish({.foreign_work = false});
        if (!finished) {
            // It may still be on the bus, and the heap keeps it until then.
            static_cast<void>(state_->pinned.deallocate(std::exchange(state_->ring, nullptr)));
        }
        return copied ? finished : copied;
    }

    detail::ref<state> state_;
};

/// Fails on options out of range, or on a device that cannot copy by address.
template <backend Backend>
result<copier<Backend>> make_copier(const device<Backend>& owner, copier_options options = {}) {
    return copier<Backend>::make(owner, std::move(options));
}

} // namespace umem
