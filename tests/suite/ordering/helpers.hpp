// What the ordering tests share: ways to see that a call does or does not wait.
#pragma once

#include "../policy_rig.hpp"

#include <chrono>
#include <future>
#include <thread>
#include <vector>

namespace suite::ordering {

using umem::errc;
using umem::event_status;
using umem::read_write;

/// A gate that fails the test, instead of hanging it, if the host waits for it while it is shut.
class watched_gate : public gate {
public:
    explicit watched_gate(const rig& r) : gate(r.session) {}

    ~watched_gate() {
        dismissed_.set_value();
        const bool host_waited_for_the_gate = forced_.get();
        CHECK_FALSE(host_waited_for_the_gate);
    }

private:
    static constexpr std::chrono::seconds patience{30};

    std::promise<void> dismissed_;
    std::future<bool> forced_ =
        std::async(std::launch::async, [this, dismissal = dismissed_.get_future()] {
            const bool late = dismissal.wait_for(patience) == std::future_status::timeout;
            open();
            return late;
        });
};

/// Starts `wait` on another thread, and returns once that is blocked in the strict driver.
template <class Wait>
std::future<umem::result<void>> pending_wait(Wait wait) {
    // A wait that polls makes far more queries than any call that does not wait.
    constexpr std::size_t many_polls = 30;
    const std::size_t blocked = strict::counts().blocking_calls;
    const std::size_t polls = strict::calls(facts::wait_call);
    auto call = elsewhere(std::move(wait));
    while (strict::counts().blocking_calls == blocked &&
           strict::calls(facts::wait_call) < polls + many_polls) {
        std::this_thread::yield();
    }
    CHECK(is_blocked(call));
    return call;
}

inline std::future<umem::result<void>> pending_finish(const queue& on) {
    return pending_wait([on] { return on.finish(); });
}

/// Polls until the event is done or has failed.
inline umem::result<event_status> poll_to_end(const event& end) {
    for (;; std::this_thread::yield()) {
        umem::result<event_status> status = end.status();
        if (!status || status.value() == event_status::done) {
            return status;
        }
    }
}

/// A new block that holds `value`.
inline int* new_int(const some_heap& heap, int value) {
    int* block = new_ints(heap);
    *block = value;
    return block;
}

inline bool was_ever_taken(const some_heap& heap) {
    return heap.stats().bytes_to_device != 0;
}

/// Whether umem must put a barrier between two submits on the rig's first queue.
inline bool needs_barriers([[maybe_unused]] const rig& r) {
#ifdef UMEM_SUITE_LEVEL_ZERO
    return !r.main.native().is_in_order;
#else
    return false;
#endif
}

/// Checks that two submits by `submit_twice` cost no driver call, or only what keeps their order.
inline void check_submits_are_free(const rig& r, bool takes_memory, const auto& submit_twice) {
    const strict::counters before = strict::counts();
    submit_twice();
    const strict::counters after = strict::counts();
    if (needs_barriers(r) || (takes_memory && facts::has_captures)) {
        const std::size_t allowed = needs_barriers(r) ? 2 : 0;
        CHECK(after.barriers - before.barriers <= allowed);
        CHECK(after.markers - before.markers <= allowed); // On a regular queue.
        CHECK(after.prefetches == before.prefetches);
        CHECK(after.blocking_calls == before.blocking_calls);
    } else {
        CHECK(after.calls == before.calls);
    }
}

/// A callable for a submit that must be refused.
inline status must_not_run() {
    FAIL_CHECK("the callable of a refused submit ran");
    return success;
}

} // namespace suite::ordering
