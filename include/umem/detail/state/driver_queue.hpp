#pragma once

#include <umem/detail/state/fence.hpp>
#include <umem/detail/threads.hpp>

#include <atomic>
#include <optional>

namespace umem::detail {

inline bool failed_by_capture(const auto& outcome) {
    return !outcome && outcome.error().code() == errc::capturing;
}

/// The one way to enqueue on a driver's queue. It refuses a command that the queue cannot take from
/// this thread, or that would spoil a graph capture. Guarded by the device's lock.
template <backend B>
class driver_queue {
public:
    /// With no `adopted` traits, the queue is umem's own.
    driver_queue(driver<B>& through, B::queue_type queue, std::optional<queue_traits> adopted)
        : traits(adopted.value_or(queue_traits{})), driver_(&through), queue_(queue),
          own_(!adopted) {}

    /// This and `is_attached` need no lock.
    [[nodiscard]] B::queue_type native() const {
        return is_attached() ? queue_ : typename B::queue_type{};
    }

    [[nodiscard]] bool is_attached() const { return attached_.load(std::memory_order_relaxed); }
    [[nodiscard]] bool in_order() const { return traits.in_order; }

    [[nodiscard]] bool is_thread_bound() const {
        return !B::traits.thread_safe_queues && traits.threads == queue_threads::adopter;
    }

    [[nodiscard]] bool belongs_elsewhere() const {
        return is_thread_bound() && thread_ != std::this_thread::get_id();
    }

    result<void> require_own_thread() const {
        if (belongs_elsewhere()) [[unlikely]] {
            return fail(errc::invalid_argument,
                        "a per-thread stream takes work only from the thread that adopted it");
        }
        return {};
    }

    /// Needs no lock.
    result<bool> is_capturing() const {
        bool capturing = false;
        if constexpr (capturing_backend<B>) {
            if (!own_ && is_attached() && !belongs_elsewhere()) {
                UMEM_TRY(driver_->call([&](backend_calls<B>& calls) {
                    return calls.is_capturing(queue_, capturing);
                }));
            }
        }
        return capturing;
    }

    result<void> require_not_capturing() const {
        if constexpr (capturing_backend<B>) {
            const result<bool> capturing = is_capturing();
            UMEM_TRY(capturing);
            if (capturing.value()) {
                return fail(errc::capturing, traits.implicit == implicit_order::default_queue
                                                 ? "a blocking stream is being captured, so the "
                                                   "null stream cannot be used"
                                                 : "the stream is being captured into a graph");
            }
        }
        return {};
    }

    /// Runs `command(backend, queue)`, which returns a `driver_status`.
    template <class Command>
    result<void> run(Command command) {
        UMEM_TRY(require_own_thread());
        UMEM_TRY(require_not_capturing());
        unflushed_ = true;
        return driver_->call([&](backend_calls<B>& calls) { return command(calls, queue_); });
    }

    const queue_traits traits;

protected:
    /// `more_may_come` if commands are being enqueued without the lock.
    result<void> flush(bool more_may_come) {
        if (unflushed_) {
            UMEM_TRY(driver_->call([&](backend_calls<B>& calls) { return calls.flush(queue_); }));
            unflushed_ = more_may_come;
        }
        return {};
    }

    /// Stops enqueuing. `release` ends umem's use of the handle.
    void stop() {
        retained_ = retained_ || attached_.exchange(false, std::memory_order_relaxed);
        unflushed_ = false;
    }

    void release() {
        if (retained_) [[unlikely]] {
            driver_->unless_abandoned([this](backend_calls<B>& calls) {
                own_ ? calls.destroy_queue(queue_) : calls.release_queue(queue_);
            });
            retained_ = false;
        }
    }

    driver<B>* driver_;
    bool unflushed_ = false;
    std::thread::id thread_ = std::this_thread::get_id(); ///< Its adopter, or its latest user.

private:
    const B::queue_type queue_;
    const bool own_;
    std::atomic<bool> attached_{true};
    bool retained_ = false;
};

} // namespace umem::detail
