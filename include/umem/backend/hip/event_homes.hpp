#pragma once

#include <umem/backend/hip/thread_state.hpp>
#include <umem/detail/threads.hpp>

#include <algorithm>
#include <cstdint>
#include <map>
#include <mutex>
#include <unordered_map>
#include <utility>
#include <vector>

namespace umem::detail::inline UMEM_HIP_NAMESPACE {

/// On AMD an event points to the stream that it was recorded on. Using it reads freed memory once
/// that stream is destroyed, and spoils a capture that the stream has begun since. This class knows
/// each event's stream, and can record the events again on a stream of umem's. Thread-safe.
/// Only `make_room` allocates.
class hip_event_homes {
public:
    /// What `check` returns while the event's stream is capturing.
    static constexpr driver_status refused{"asking after a stream's earlier work",
                                           hipErrorStreamCaptureUnsupported};

    /// Comes before the event is recorded. `forget` undoes it, even if it threw.
    void make_room(hipEvent_t event) {
        const std::lock_guard lock(mutex_);
        // Each unfinished event may come to need a relay of its own.
        const std::size_t most_relays = relays_.size() + unfinished_.size() + 1;
        if (relays_.capacity() < most_relays) {
            relays_.reserve(2 * most_relays);
        }
        const place nowhere{nullptr, ++records_};
        homes_[event] = {nowhere, 0};
        unfinished_[nowhere] = event;
    }

    /// A thread's own stream goes when the thread does, so its events move at once.
    void recorded(hipEvent_t event, hipStream_t stream, int device) {
        const std::lock_guard lock(mutex_);
        home& known = homes_.at(event);
        auto entry = unfinished_.extract(known.at);
        known = {{stream, ++records_}, device};
        entry.key() = known.at;
        unfinished_.insert(std::move(entry));
        if (stream == hipStreamPerThread) {
            move_locked(stream, std::this_thread::get_id());
        }
    }

    void forget(hipEvent_t event) {
        const std::lock_guard lock(mutex_);
        if (const auto found = homes_.find(event); found != homes_.end()) {
            unfinished_.erase(found->second.at);
            homes_.erase(found);
        }
    }

    /// Whether the event has ended. If it has, it may not be used again. Call it in `hip_run`.
    driver_status check(hipEvent_t event, bool& ended) {
        const std::lock_guard lock(mutex_);
        const auto found = homes_.find(event);
        ended = found == homes_.end();
        if (ended) {
            return {};
        }
        hipStream_t stream = found->second.at.first;
        bool capturing = false;
        const driver_status asked =
            hip_is_builtin(stream) ? driver_status{} : hip_is_capturing(stream, capturing);
        if (asked.code != 0 || capturing) {
            return capturing ? refused : asked;
        }
        const driver_status outcome = hip_query(event, ended);
        if (ended) {
            unfinished_.erase(found->second.at);
            homes_.erase(found);
        }
        return outcome;
    }

    /// Moves the unfinished events of `stream` to one that only waits for them.
    void move_from(hipStream_t stream) {
        const std::lock_guard lock(mutex_);
        if (!hip_is_builtin(stream)) {
            move_locked(stream, {});
        }
    }

    void close() {
        const std::lock_guard lock(mutex_);
        for (const relay_stream& next : std::exchange(relays_, {})) {
            hip_run(next.device, hip_call::ordinary, [&] {
                return driver_status{"hipStreamDestroy", hipStreamDestroy(next.stream)};
            });
        }
    }

private:
    using place = std::pair<hipStream_t, std::uint64_t>;
    using origin = std::pair<hipStream_t, std::thread::id>;

    struct home {
        place at;
        int device;
    };

    struct relay_stream {
        hipStream_t stream;
        int device;
        origin from;
    };

    void move_locked(hipStream_t stream, std::thread::id thread) {
        const origin from{stream, thread};
        hipStream_t to = nullptr;
        for (auto next = unfinished_.lower_bound({stream, 0});
             next != unfinished_.end() && next->first.first == stream;
             next = unfinished_.erase(next)) {
            hipEvent_t event = next->second;
            home& moved = homes_.at(event);
            moved.at.first = nullptr;
            const int device = moved.device;
            // There is no caller to try again.
            for (int tries = 3; tries > 0; --tries) {
                const auto move = [&] { return relay(event, from, device, to); };
                if (hip_run(device, hip_call::ordinary, move).code == 0) {
                    break;
                }
            }
        }
    }

    driver_status relay(hipEvent_t event, const origin& from, int device, hipStream_t& to) {
        bool capturing = false;
        bool ended = false;
        driver_status outcome =
            hip_is_builtin(from.first) ? driver_status{} : hip_is_capturing(from.first, capturing);
        if (outcome.code != 0 || capturing) {
            return outcome;
        }
        outcome = hip_query(event, ended);
        if (ended) {
            homes_.erase(event);
        }
        if (outcome.code != 0 || ended) {
            return outcome;
        }
        outcome = to == nullptr ? find_relay(from, device, to) : outcome;
        if (outcome.code == 0) {
            outcome = {"hipStreamWaitEvent", hipStreamWaitEvent(to, event, 0)};
        }
        return outcome.code == 0 ? hip_record(event, to) : outcome;
    }

    /// One that waits for no other stream.
    driver_status find_relay(const origin& from, int device, hipStream_t& found) {
        auto usable = std::find_if(relays_.begin(), relays_.end(), [&](const relay_stream& next) {
            return next.device == device && next.from == from;
        });
        // A few in turn, or each of many busy streams would ask after all the others.
        constexpr std::size_t looks = 4;
        for (std::size_t left = std::min(looks, relays_.size());
             left > 0 && usable == relays_.end(); --left) {
            const auto next =
                relays_.begin() + static_cast<std::ptrdiff_t>(next_asked_++ % relays_.size());
            if (next->device == device && hipStreamQuery(next->stream) == hipSuccess) {
                usable = next;
            }
        }
        if (usable == relays_.end()) {
            hipStream_t made = nullptr;
            if (const driver_status outcome = hip_create_stream(made); outcome.code != 0) {
                return outcome;
            }
            usable = relays_.insert(usable, {made, device, from});
        }
        usable->from = from;
        found = usable->stream;
        return {};
    }

    std::mutex mutex_;
    std::uint64_t records_ = 0;
    std::unordered_map<hipEvent_t, home> homes_; // Of those not known to have ended.
    std::map<place, hipEvent_t> unfinished_;     // Of those, the ones that have not moved.
    std::vector<relay_stream> relays_;
    std::size_t next_asked_ = 0;
};

} // namespace umem::detail::inline UMEM_HIP_NAMESPACE
