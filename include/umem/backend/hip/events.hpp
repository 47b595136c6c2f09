#pragma once

#include <umem/backend/hip/event_homes.hpp>
#include <umem/detail/backoff.hpp>
#include <umem/detail/threads.hpp>

#include <memory>
#include <mutex>
#include <type_traits>
#include <vector>

namespace umem::detail::inline UMEM_HIP_NAMESPACE {

/// HIP's events, pooled. Thread-safe. Only the constructor and `take` allocate.
class hip_event_pool {
public:
    struct releaser {
        hip_event_pool* pool;
        void operator()(hipEvent_t event) const { pool->release(event); }
    };

    using owned_event = std::unique_ptr<std::remove_pointer_t<hipEvent_t>, releaser>;

    /// An event belongs to one device, so several devices share no pool.
    hip_event_pool(int device, bool alone, int runtime_version)
        : device_(device), keeps_homes_(!hip_on_nvidia && runtime_version >= 50'300'000),
          query_reads_stream_(!hip_on_nvidia && runtime_version >= 60'000'000),
          capacity_(alone ? 256 : 0) {
        spare_.reserve(capacity_);
    }

    /// An event of `device`, with room for all that is noted about it later.
    driver_status take(int device, owned_event& taken) {
        hipEvent_t event = take_spare();
        if (event == nullptr) {
            if (const driver_status made = create(device, event); made.code != 0) {
                return made;
            }
        }
        taken = owned_event(event, {this});
        if (keeps_homes_) {
            homes_.make_room(event);
        }
        return {};
    }

    void recorded(hipEvent_t event, hipStream_t stream, int device) {
        if (keeps_homes_) {
            homes_.recorded(event, stream, device);
        }
    }

    /// Recording an event again does not change what waits for its earlier use.
    void release(hipEvent_t event) {
        homes_.forget(event);
        const std::lock_guard lock(mutex_);
        spare_.size() < capacity_ ? spare_.push_back(event) : destroy(event);
    }

    /// The stream may soon be destroyed or captured.
    void leave(hipStream_t stream) { homes_.move_from(stream); }

    /// Call it in `hip_run`.
    driver_status hold_behind(hipStream_t stream, hipEvent_t event) {
        bool ended = false;
        const driver_status checked = keeps_homes_ ? homes_.check(event, ended) : driver_status{};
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
        for (; !spare_.empty(); spare_.pop_back()) {
            destroy(spare_.back());
        }
    }

private:
    hipEvent_t take_spare() {
        const std::lock_guard lock(mutex_);
        if (spare_.empty()) {
            return nullptr;
        }
        hipEvent_t event = spare_.back();
        spare_.pop_back();
        return event;
    }

    /// Without the release to the system, non-coherent memory could be stale after a wait.
    static driver_status create(int device, hipEvent_t& event) {
        return hip_run(device, hip_call::ordinary, [&]() -> driver_status {
            return {
                "hipEventCreateWithFlags",
                hipEventCreateWithFlags(&event, hipEventDisableTiming | hipEventReleaseToSystem)};
        });
    }

    void destroy(hipEvent_t event) const {
        hip_run(device_, hip_call::ordinary,
                [&] { return driver_status{"hipEventDestroy", hipEventDestroy(event)}; });
    }

    /// Before ROCm 6 a query ignores the event's stream.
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

    int device_;
    // ROCm 5.2's events ignore their stream. Asking after one would take a lock that it holds while
    // it waits for the device, and so perhaps for a host task that is waiting for `homes_`.
    bool keeps_homes_;
    bool query_reads_stream_;
    std::size_t capacity_;
    std::mutex mutex_;
    std::vector<hipEvent_t> spare_;
    hip_event_homes homes_;
};

} // namespace umem::detail::inline UMEM_HIP_NAMESPACE
