#pragma once

#include <umem/backend/hip/events.hpp>
#include <umem/backend/hip/hold.hpp>

#include <memory>
#include <span>
#include <vector>

namespace umem::detail::inline UMEM_HIP_NAMESPACE {

using hip_events = std::span<const hipEvent_t>;

/// HIP's streams and events. Thread-safe.
class hip_streams {
public:
    hip_streams(std::span<const int> devices, int runtime_version)
        : devices_(devices.begin(), devices.end()),
          events_(std::make_unique<hip_event_pool>(devices.front(), devices.size() == 1,
                                                   runtime_version)) {}

    void close() { events_->close(); }

    /// Streams of one priority share a few hardware queues, where one's work holds up another's.
    driver_status create_queue(hipStream_t& stream, own_queue_role role) {
        if (role == own_queue_role::waiting) {
            return run(hip_call::ordinary, [&] { return hip_create_stream(stream); });
        }
        const driver_status made = run(hip_call::ordinary, [&] {
            constexpr int high = -1;
            return driver_status{"hipStreamCreateWithPriority",
                                 hipStreamCreateWithPriority(&stream, hipStreamNonBlocking, high)};
        });
        prompt_ = made.code == 0 ? stream : nullptr;
        return made;
    }

    void destroy_queue(hipStream_t stream) const {
        events_->leave(stream);
        run(hip_call::ordinary,
            [&] { return driver_status{"hipStreamDestroy", hipStreamDestroy(stream)}; });
    }

    void release_queue(hipStream_t borrowed) const { events_->leave(borrowed); }
    void expect_capture(hipStream_t stream) const { events_->leave(stream); }

    static bool is_capture_refusal(int code) { return code == hip_event_homes::refused.code; }

    static driver_status flush(hipStream_t /*stream*/) { return {}; }

    driver_status is_capturing(hipStream_t stream, bool& capturing) const {
        return run(hip_call_on(stream), [&] { return hip_is_capturing(stream, capturing); });
    }

    driver_status finish_default(hipStream_t stream) const {
        return run(hip_call::ordinary, [&] {
            return driver_status{"hipStreamSynchronize", hipStreamSynchronize(stream)};
        });
    }

    driver_status mark(hipStream_t stream, hipEvent_t& done) const {
        return enqueue(stream, {}, &done, [](int /*device*/) { return driver_status{}; });
    }

    driver_status barrier(hipStream_t stream, hip_events after) const {
        return enqueue(stream, after, nullptr, [](int /*device*/) { return driver_status{}; });
    }

    driver_status hold(hipStream_t stream, hip_hold& until) const {
        until = hip_hold::closed(holds_);
        return enqueue(stream, {}, nullptr, [&](int /*device*/) { return until.place_on(stream); });
    }

    static driver_status let_go(hip_hold& hold) {
        hold = {};
        return {};
    }

    driver_status query(hipEvent_t event, command_state& state) const {
        state = {};
        return events_->query(event, state.ended);
    }

    driver_status wait(hipEvent_t event) const { return events_->wait(event); }

    void release_event(hipEvent_t event) const { events_->release(event); }

    /// Work that fails takes its device with it, and every later call then fails.
    [[nodiscard]] bool is_lost(int code, hipStream_t idle) const {
        if (idle != nullptr) {
            code = run(hip_call::often_fails, [&] {
                       return driver_status{"hipStreamQuery", hipStreamQuery(idle)};
                   }).code;
            return code != hipSuccess && code != hipErrorNotReady && code != hipErrorOutOfMemory &&
                   !is_capture_refusal(code);
        }
        // ROCm 7 has codes for it that also have harmless causes, but then fails even
        // `hipGetDevice`.
        return code == hipErrorIllegalAddress || code == hipErrorLaunchFailure ||
               code == hipErrorLaunchTimeOut || code == hipErrorECCNotCorrectable ||
               code == hipErrorAssert ||
               run(hip_call::often_fails, [] { return driver_status{}; }).code == code;
    }

protected:
    [[nodiscard]] std::span<const int> devices() const { return devices_; }

    [[nodiscard]] bool is_prompt(hipStream_t stream) const {
        return stream != nullptr && stream == prompt_;
    }

    [[nodiscard]] bool has_holds() const { return holds_->references.load() > 1; }

    template <class Calls>
    driver_status run(hip_call sort, Calls calls) const {
        return hip_run(devices_.front(), sort, calls);
    }

    /// Enqueues waits for `after`, then `command(device)`, then the event `done` if that is set.
    template <class Command>
    driver_status enqueue(hipStream_t stream, hip_events after, hipEvent_t* done,
                          Command command) const {
        int device = devices_.front();
        if (devices_.size() > 1 && !hip_is_builtin(stream)) {
            const driver_status found = run(hip_call::ordinary, [&] {
                return driver_status{"hipGetStreamDeviceId", hip_device_of(stream, device)};
            });
            if (found.code != 0) {
                return found;
            }
        }
        hip_event_pool::owned_event event;
        if (done != nullptr) {
            if (const driver_status taken = events_->take(device, event); taken.code != 0) {
                return taken;
            }
        }
        const driver_status outcome = hip_run(device, hip_call_on(stream), [&] {
            driver_status step;
            for (auto next = after.begin(); next != after.end() && step.code == 0; ++next) {
                step = events_->hold_behind(stream, *next);
            }
            step = step.code == 0 ? command(device) : step;
            return step.code == 0 && done != nullptr ? hip_record(event.get(), stream) : step;
        });
        if (done != nullptr && outcome.code == 0) {
            events_->recorded(event.get(), stream, device);
            *done = event.release();
        }
        return outcome;
    }

private:
    std::vector<int> devices_;
    hipStream_t prompt_ = nullptr; // Set before any memory exists.
    std::unique_ptr<hip_event_pool> events_;
    ref<counted> holds_ = make_ref<counted>(); // Each hold has one more reference.
};

} // namespace umem::detail::inline UMEM_HIP_NAMESPACE
