#pragma once

#include <umem/backend/concept.hpp>
#include <umem/detail/errors.hpp>

#include <atomic>
#include <cstdint>

namespace umem::detail {

enum class device_status : std::uint8_t { open, shutting_down, lost, shut_down, abandoned };

/// The one way to a backend. It turns codes into errors, notices a lost device, and makes no call
/// once abandoned. Thread-safe: the lost code and the probe queue are each written before the
/// atomic that announces them.
template <backend B>
class driver {
public:
    explicit driver(backend_calls<B> opened) : backend_(std::move(opened)) {}

    [[nodiscard]] const capabilities& offers() const { return backend_.offers(); }
    [[nodiscard]] device_status status() const { return status_.load(std::memory_order_acquire); }
    [[nodiscard]] bool is_open() const { return status() == device_status::open; }

    /// Moves on to `next`. A status never goes back.
    void advance(device_status next) {
        device_status current = status();
        while (current < next && !status_.compare_exchange_weak(current, next)) {
        }
    }

    /// Only the first call counts. It needs the device's lock.
    void set_probe_queue(B::queue_type idle) {
        if (!has_probe_queue_.load(std::memory_order_relaxed)) {
            probe_queue_ = idle;
            has_probe_queue_.store(true, std::memory_order_release);
        }
    }

    [[nodiscard]] result<void> require_open() const {
        if (is_open()) [[likely]] {
            return {};
        }
        return refusal();
    }

    /// Calls under way when a shutdown starts may still finish.
    [[nodiscard]] result<void> require_usable() const {
        if (status() <= device_status::shutting_down) [[likely]] {
            return {};
        }
        return refusal();
    }

    /// Runs `invoke(backend)`, which returns a `driver_status`. It throws nothing.
    template <class Invoke>
    result<void> call(Invoke invoke) {
        UMEM_TRY(require_usable());
        return call_even_if_lost(invoke);
    }

    /// For a call that lets go of something. Once abandoned, it does nothing.
    template <class Invoke>
    result<void> call_even_if_lost(Invoke invoke) {
        driver_status outcome;
        if (status() != device_status::abandoned &&
            !fits_in_memory([&] { outcome = invoke(backend_); })) [[unlikely]] {
            return no_host_memory();
        }
        if (outcome.code == 0) [[likely]] {
            return {};
        }
        return failure(errc::driver_failure, outcome);
    }

    /// Runs `invoke(backend)` even on a lost device, as releases and frees must.
    template <class Invoke>
    void unless_abandoned(Invoke invoke) {
        if (status() != device_status::abandoned) {
            invoke(backend_);
        }
    }

    result<queue_traits> adopt_queue(B::queue_type queue) {
        result<queue_traits> adopted = backend_.adopt_queue(queue);
        if (!adopted && adopted.error().driver_code() != 0) {
            probe(adopted.error().driver_code());
            UMEM_TRY(require_usable());
        }
        return adopted;
    }

    /// The error for a failure that the driver reported, or `device_lost` if that is its cause.
    [[gnu::cold, gnu::noinline]] error failure(errc code, driver_status outcome) {
        if constexpr (capturing_backend<B>) {
            if (backend_calls<B>::is_capture_refusal(outcome.code)) {
                return fail_with(errc::capturing, outcome.code, "a graph capture forbids ",
                                 outcome.call);
            }
        }
        probe(outcome.code);
        error cause = driver_error(code, outcome.call, backend_calls<B>::code_name(outcome.code),
                                   outcome.code);
        if (status() == device_status::lost) {
            return fail_with(errc::device_lost, outcome.code,
                             "the device is lost: ", cause.message().c_str());
        }
        return cause;
    }

    [[nodiscard, gnu::cold, gnu::noinline]] error refusal() const {
        if (status() == device_status::lost) {
            const int code = lost_code_.load();
            return fail_with(errc::device_lost, code, "the device was lost, with ",
                             backend_calls<B>::code_name(code), " (", code, ")");
        }
        return fail(errc::closed, "the device was ",
                    status() == device_status::abandoned ? "abandoned" : "shut down");
    }

private:
    void probe(int code) {
        const typename B::queue_type idle = has_probe_queue_.load(std::memory_order_acquire)
                                                ? probe_queue_
                                                : typename B::queue_type{};
        bool lost = false;
        if (status() <= device_status::shutting_down) {
            fits_in_memory([&] { lost = backend_.is_lost(code, idle); });
        }
        if (lost) {
            lost_code_.store(code);
            advance(device_status::lost);
        }
    }

    std::atomic<device_status> status_{device_status::open};
    std::atomic<int> lost_code_{0};
    std::atomic<bool> has_probe_queue_{false};
    B::queue_type probe_queue_{};
    backend_calls<B> backend_;
};

} // namespace umem::detail
