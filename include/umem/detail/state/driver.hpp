#pragma once

#include <umem/backend/concept.hpp>
#include <umem/detail/errors.hpp>

#include <atomic>
#include <cstdint>

namespace umem::detail {

enum class device_status : std::uint8_t { open, shutting_down, lost, shut_down, abandoned };

/// The one way to a backend. It turns codes into errors, notices a lost device, and makes no call
/// once abandoned. Thread-safe.
template <backend B>
class driver {
public:
    explicit driver(B opened) : backend_(std::move(opened)) {}

    [[nodiscard]] const capabilities& offers() const { return backend_.offers(); }
    [[nodiscard]] device_status status() const { return status_.load(std::memory_order_acquire); }
    [[nodiscard]] bool is_open() const { return status() == device_status::open; }

    /// Moves on to `next`. A status never goes back.
    void advance(device_status next) {
        device_status current = status();
        while (current < next && !status_.compare_exchange_weak(current, next)) {
        }
    }

    void set_probe_queue(B::queue_type idle) { probe_queue_.store(idle); }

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

    /// Runs `invoke(backend)`, which returns a `driver_status`.
    template <class Invoke>
    result<void> call(Invoke invoke) {
        UMEM_TRY(require_usable());
        const driver_status outcome = invoke(backend_);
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

    result<bool> adopt_queue(B::queue_type queue) {
        result<bool> in_order = backend_.adopt_queue(queue);
        if (!in_order && in_order.error().driver_code() != 0) {
            probe(in_order.error().driver_code());
            UMEM_TRY(require_usable());
        }
        return in_order;
    }

    /// The error for a failure that the driver reported, or `device_lost` if that is its cause.
    [[gnu::cold, gnu::noinline]] error failure(errc code, driver_status outcome) {
        probe(outcome.code);
        error cause = driver_error(code, outcome.call, B::code_name(outcome.code), outcome.code);
        if (status() == device_status::lost) {
            return {errc::device_lost, "the device is lost: " + cause.message(), outcome.code};
        }
        return cause;
    }

    [[nodiscard, gnu::cold, gnu::noinline]] error refusal() const {
        if (status() == device_status::lost) {
            const int code = lost_code_.load();
            return {errc::device_lost,
                    join("the device was lost, with ", B::code_name(code), " (", code, ")"), code};
        }
        return fail(errc::closed, "the device was ",
                    status() == device_status::abandoned ? "abandoned" : "shut down");
    }

private:
    void probe(int code) {
        if (status() <= device_status::shutting_down &&
            backend_.is_lost(code, probe_queue_.load())) {
            lost_code_.store(code);
            advance(device_status::lost);
        }
    }

    std::atomic<device_status> status_{device_status::open};
    std::atomic<int> lost_code_{0};
    std::atomic<typename B::queue_type> probe_queue_{};
    B backend_;
};

} // namespace umem::detail
