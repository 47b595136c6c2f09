#pragma once

#include <umem/copier_options.hpp>
#include <umem/detail/copier/staged_copy.hpp>
#include <umem/detail/copier/thread_team.hpp>

#include <algorithm>
#include <mutex>
#include <utility>

namespace umem::detail {

/// Decides how each of a copier's copies goes, and has the ring and the threads. Thread-safe.
template <backend B>
class copier_state : public counted {
public:
    copier_state(heap<ring_policy<B>> pinned, copier_options chosen, bool integrated)
        : options_(std::move(chosen)), least_upload_(options_.min_staged_bytes.value_or(
                                           integrated ? unlimited : least_staged_upload)),
          least_download_(options_.min_staged_bytes.value_or(integrated ? unlimited : 0)),
          ring_(std::move(pinned), options_.piece_bytes) {}

    [[nodiscard]] const basic_heap<B>& pinned() const { return ring_.blocks; }

    result<void> copy(device_state<B>& device, queue_state<B>& queue, const checked_copy& job) {
        return gains_from_staging(job) ? try_to_stage(device, queue, job)
                                       : copy_and_finish(device, queue, job);
    }

private:
    // Measured on an H200. Its driver is slow to start a download to ordinary memory of any size,
    // but uploads as fast as one thread can, and waking others takes as long as copying 1 MiB.
    static constexpr std::size_t least_staged_upload = 6 * mib;
    static constexpr std::size_t most_for_one_thread = 1 * mib;
    static constexpr std::size_t worth_a_thread = 8 * mib; // Beyond eight of them.
    static constexpr std::size_t least_chunk = 256 * kib;

    [[nodiscard]] bool gains_from_staging(const checked_copy& job) const {
        const bool downloads = job.to.is_ordinary();
        const memory_kind far_side = downloads ? job.from.where.kind : job.to.where.kind;
        return job.shape.bytes() >= (downloads ? least_download_ : least_upload_) &&
               downloads != job.from.is_ordinary() &&
               (is_device_only(far_side) || far_side == memory_kind::coarse_grain);
    }

    [[nodiscard]] std::size_t threads_for(std::size_t bytes) const {
        if (options_.min_staged_bytes) {
            return options_.threads;
        }
        return bytes <= most_for_one_thread
                   ? 1
                   : std::min(options_.threads, std::max<std::size_t>(8, bytes / worth_a_thread));
    }

    result<void> try_to_stage(device_state<B>& device, queue_state<B>& queue,
                              const checked_copy& job) {
        UMEM_TRY(require_may_wait(device));
        UMEM_TRY(queue.require_not_capturing());
        const std::size_t bytes = job.shape.bytes();
        // Another thread's commands would go to another stream.
        const std::size_t threads = queue.is_thread_bound() ? 1 : threads_for(bytes);
        const chunked_copy chunks(
            job.shape,
            std::min(options_.piece_bytes, std::max(least_chunk, bytes / (4 * threads))));
        const std::size_t wanted = std::min(threads, (chunks.count() + 1) / 2);

        const std::unique_lock alone(busy_, std::try_to_lock);
        const std::size_t workers = alone ? ring_.grow_to(wanted) : 0;
        if (workers == 0) {
            return copy_and_finish(device, queue, job);
        }
        return hold_off_shutdown(device,
                                 [&] { return stage(device, queue, job, chunks, workers); });
    }

    result<void> stage(device_state<B>& device, queue_state<B>& queue, const checked_copy& job,
                       const chunked_copy& chunks, std::size_t workers) {
        const auto finish = [&](wait_scope scope) {
            device_lock lock(device.mutex);
            return attempt([&] { return finish_queue(device, lock, queue, scope); });
        };
        if (job.from.is_ordinary()) {
            UMEM_TRY(finish({.remaps = false})); // Earlier work may still be writing the source.
        }
        staged_copy<B> staged(device, queue, job, chunks);
        const auto work = [&](std::size_t worker) { staged.work(ring_[worker]); };
        if (workers == 1) {
            work(0);
        } else if (options_.run_jobs) {
            options_.run_jobs(workers, work);
            work(0); // Nothing is left, unless the executor ran no job.
        } else {
            team_.run(workers, work);
        }

        const result<void> copied = staged.outcome();
        const result<void> finished = finish({.foreign_work = false});
        if (!finished) {
            ring_.give_up();
        }
        return copied ? finished : copied;
    }

    const copier_options options_;
    const std::size_t least_upload_;
    const std::size_t least_download_;
    std::mutex busy_; // Guards the rest.
    pinned_ring<B> ring_;
    thread_team team_;
};

} // namespace umem::detail
