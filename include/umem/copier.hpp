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
/// The ring grows as copies need it and serves one copy at a time; others meanwhile go straight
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
            options.threads = std::clamp(std::thread::hardware_concurrency(), 1U, 12U);
        }
        auto pinned =
            make_heap<detail::ring_policy>(owner, {.named_only = true, .copies_only = true});
        if (!pinned) {
            return pinned.error().from("make_copier");
        }
        return copier(detail::make_ref<state>(std::move(pinned).value(), std::move(options),
                                              owner.capabilities().integrated));
    }

    /// Does what `on.copy_and_finish` does.
    result<void> copy(const queue<Backend>& on, void* to, const void* from, std::size_t bytes,
                      call_site where = call_site::current()) const {
        return run(on, to, from, detail::copy_shape::flat(bytes), where);
    }

    /// A 2D or 3D copy, and then `on.finish()`.
    result<void> copy(const queue<Backend>& on, const pitched<void>& to,
                      const pitched<const void>& from, const extent& size,
                      call_site where = call_site::current()) const {
        return run(on, to, from, size, where);
    }

    /// The pinned memory that the ring holds.
    [[nodiscard]] std::size_t pinned_bytes() const {
        return state_ ? state_->ring.blocks.stats().reserved_bytes : 0;
    }

private:
    using device_state = detail::device_state<Backend>;
    using queue_state = detail::queue_state<Backend>;

    // Measured on an H200. Its driver is slow to start a download to ordinary memory of any size,
    // but uploads as fast as one thread can, and waking others takes as long as copying 1 MiB.
    static constexpr std::size_t least_staged_upload = 6 * detail::mib;
    static constexpr std::size_t most_for_one_thread = 1 * detail::mib;
    static constexpr std::size_t worth_a_thread = 8 * detail::mib; // Beyond eight of them.
    static constexpr std::size_t least_chunk = 256 * detail::kib;

    struct state : detail::counted {
        state(heap<detail::ring_policy<Backend>> pinned, copier_options chosen, bool integrated)
            : options(std::move(chosen)), least_upload(options.min_staged_bytes.value_or(
                                              integrated ? unlimited : least_staged_upload)),
              least_download(options.min_staged_bytes.value_or(integrated ? unlimited : 0)),
              ring(std::move(pinned), options.piece_bytes) {}

        const copier_options options;
        const std::size_t least_upload;
        const std::size_t least_download;
        std::mutex busy; ///< Guards the rest.
        detail::pinned_ring<Backend> ring;
        detail::thread_team team;
    };

    explicit copier(detail::ref<state> made) : state_(std::move(made)) {}

    result<void> run(const queue<Backend>& on, const auto& to, const auto& from, const auto& size,
                     call_site where) const {
        const auto checked_copy = [&](device_state& device, queue_state& queue) -> result<void> {
            if (!state_) {
                return detail::moved_from();
            }
            if (detail::internals::handle_of(state_->ring.blocks).device() != &device) {
                return detail::fail(errc::invalid_argument,
                                    "the queue is not of this copier's device");
            }
            const result<detail::checked_copy> job =
                detail::check_copy(device, to, from, size, where);
            UMEM_TRY(job);
            return gains_from_staging(job.value())
                       ? try_to_stage(device, queue, job.value())
                       : detail::copy_and_finish(device, queue, job.value());
        };
        return detail::internals::handle_of(on).run("copier::copy", checked_copy);
    }

    [[nodiscard]] bool gains_from_staging(const detail::checked_copy& job) const {
        const bool downloads = job.to.is_ordinary();
        const memory_kind far_side = downloads ? job.from.where.kind : job.to.where.kind;
        return job.shape.bytes() >= (downloads ? state_->least_download : state_->least_upload) &&
               downloads != job.from.is_ordinary() &&
               (is_device_only(far_side) || far_side == memory_kind::coarse_grain);
    }

    [[nodiscard]] std::size_t threads_for(std::size_t bytes) const {
        const copier_options& options = state_->options;
        if (options.min_staged_bytes) {
            return options.threads;
        }
        return bytes <= most_for_one_thread
                   ? 1
                   : std::min(options.threads, std::max<std::size_t>(8, bytes / worth_a_thread));
    }

    result<void> try_to_stage(device_state& device, queue_state& queue,
                              const detail::checked_copy& job) const {
        UMEM_TRY(detail::require_may_wait(device));
        UMEM_TRY(queue.require_not_capturing());
        const copier_options& options = state_->options;
        const std::size_t bytes = job.shape.bytes();
        // Another thread's commands would go to another stream.
        const std::size_t threads = queue.is_thread_bound() ? 1 : threads_for(bytes);
        const detail::chunked_copy chunks(
            job.shape, std::min(options.piece_bytes, std::max(least_chunk, bytes / (4 * threads))));
        const std::size_t wanted = std::min(threads, (chunks.count() + 1) / 2);

        const std::unique_lock alone(state_->busy, std::try_to_lock);
        const std::size_t workers = alone ? state_->ring.grow_to(wanted) : 0;
        return workers != 0 ? stage(device, queue, job, chunks, workers)
                            : detail::copy_and_finish(device, queue, job);
    }

    result<void> stage(device_state& device, queue_state& queue, const detail::checked_copy& job,
                       const detail::chunked_copy& chunks, std::size_t workers) const {
        const auto finish = [&](detail::wait_scope scope) {
            detail::device_lock lock(device.mutex);
            return detail::attempt(
                [&] { return detail::finish_queue(device, lock, queue, scope); });
        };
        if (job.from.is_ordinary()) {
            UMEM_TRY(finish({.remaps = false})); // Earlier work may still be writing the source.
        }
        detail::staged_copy<Backend> staged(device, queue, job, chunks);
        const auto work = [&](std::size_t worker) { staged.work(state_->ring[worker]); };
        if (workers == 1) {
            work(0);
        } else if (state_->options.run_jobs) {
            state_->options.run_jobs(workers, work);
            work(0); // Nothing is left, unless the executor ran no job.
        } else {
            state_->team.run(workers, work);
        }

        const result<void> copied = staged.outcome();
        const result<void> finished = finish({.foreign_work = false});
        if (!finished) {
            state_->ring.give_up();
        }
        return copied ? finished : copied;
    }

    detail::ref<state> state_;
};

/// Fails on options out of range, or on a device that cannot copy by address.
template <backend Backend>
result<copier<Backend>> make_copier(const device<Backend>& owner, copier_options options = {}) {
    return detail::attempt([&] { return copier<Backend>::make(owner, std::move(options)); });
}

} // namespace umem
