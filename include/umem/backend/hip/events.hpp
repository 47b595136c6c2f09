#pragma once

#include <umem/backend/hip/event_homes.hpp>
#include <umem/detail/backoff.hpp>

#include <chrono>
#include <mutex>
#include <thread>
#include <vector>

namespace umem::detail::inline UMEM_HIP_NAMESPACE {

/// HIP's events, pooled. Thread-safe.
class hip_event_pool {
public:
    /// An event belongs to one device, so several devices share no pool.
    hip_event_pool(int device, bool alone, int runtime_version)
        : device_(device), query_reads_stream_(!hip_on_nvidia && runtime_version >= 60'000'000),
          capacity_(alone ? 256 : 0) {}

    /// Call it in `hip_run`. Without the release to the system, non-coherent memory could be stale
    /// after a wait.
    driver_status take(hipEvent_t& event) {
        const std::lock_guard lock(mutex_);
        if (spare_.empty()) {
            return {
                "hipEventCreateWithFlags",
                hipEventCreateWithFlags(&event, hipEventDisableTiming | hipEventReleaseToSystem)};
        }
        event = spare_.back();
        spare_.pop_back();
        return {};
    }

    void recorded(hipEvent_t event, hipStream_t stream, int device) {
        if (!hip_on_nvidia) {
            homes_.recorded(event, stream, device);
        }
    }

    /// Recording an event again does not change what waits for its earlier use.
    void release(hipEvent_t event) {
        homes_.forget(event);
        const std::lock_guard lock(mutex_);
        spare_.push_back(event);
        shrink();
    }

    /// The stream may soon be destroyed or captured.
    void leave(hipStream_t stream) { homes_.move_from(stream); }

    /// Call it in `hip_run`.
    driver_status hold_behind(hipStream_t stream, hipEvent_t event) {
        bool ended = false;
        const driver_status checked = hip_on_nvidia ? driver_status{} : homes_.check(event, ended);
        return checked.code != 0 || ended
                   ? checked
                   : driver_status{"hipStreamWaitEvent", hipStreamWaitEvent(stream, event, 0)};
    }

    driver_status query(hipEvent_t event, bool& ended) {
        const driver_status outcome =
            hip_run(device_, hip_call::ordinary, [&] { return ask(event, ended); });
        return outcome.code == hip_event_homes::refused.code ? driver_status{} : outcome;
    }

    driver_status wait(hipEvent_t event) {
        return hip_run(device_, hip_call::ordinary, [&] {
            return hip_on_nvidia ? driver_status{"hipEventSynchronize", hipEventSynchronize(event)}
                                 : poll(event);
        });
    }

    void close() {
        homes_.close();
        const std::lock_guard lock(mutex_);
        capacity_ = 0;
        shrink();
    }

private:
    /// Before ROCm 6 a query ignores the event's stream. Asking after that would also take a lock
    /// which ROCm 5.2 holds while it waits for the device, and so perhaps for a host task.
    driver_status ask(hipEvent_t event, bool& ended) {
        return query_reads_stream_ ? homes_.check(event, ended) : hip_query(event, ended);
    }

    /// AMD's `hipEventSynchronize` locks the event, so another thread's query of it would block.
    driver_status poll(hipEvent_t event) {
        using clock = std::chrono::steady_clock;
        const auto spin_until = clock::now() + std::chrono::milliseconds(2);
        for (backoff pace;;) {
            bool ended = false;
            if (const driver_status outcome = ask(event, ended); outcome.code != 0 || ended) {
                return outcome;
            }
            clock::now() < spin_until ? std::this_thread::yield() : pace.pause();
        }
    }

    void shrink() {
        for (; spare_.size() > capacity_; spare_.pop_back()) {
            hip_run(device_, hip_call::ordinary, [&] {
                return driver_status{"hipEventDestroy", hipEventDestroy(spare_.back())};
            });
        }
    }

    int device_;
    bool query_reads_stream_;
    std::size_t capacity_;
    std::mutex mutex_;
    std::vector<hipEvent_t> spare_;
    hip_event_homes homes_;
};

} // namespace umem::detail::inline UMEM_HIP_NAMESPACE
