// The suite's own Level Zero calls, for the strict driver or a real one. opencl.hpp documents the
// names.
#pragma once

#include "gave_up.hpp"
#include "host_buffer.hpp"
#include "level_zero_session.hpp"

#include <control.hpp>
#include <support/level_zero/gate.hpp>

#include <future>

namespace suite::platform {

inline status send(queue_handle on, const ze::stream::appender& append) {
    return native_queue::of(on).commands.send(append);
}

class buffer : public host_buffer {
public:
    buffer(session& owner, std::size_t bytes) : host_buffer(owner.scratch(bytes)) {}
};

/// On a real GPU it gives up in the end: there a shut gate may hold up every queue of its engine.
class gate : public ze::gate {
public:
    explicit gate(session& owner) : ze::gate(owner.events) {
        if (!strict::active()) {
            watchdog_ = std::async(std::launch::async, [this, end = destroyed_.get_future()] {
                if (end.wait_for(patience) == std::future_status::timeout && open()) {
                    report_gate_gave_up();
                }
            });
        }
    }
    gate(const gate&) = delete;
    gate& operator=(const gate&) = delete;
    ~gate() { destroyed_.set_value(); }

    [[nodiscard]] status hold(queue_handle on) const {
        return send(on, [this](ze_command_list_handle_t list) { return ze::gate::hold(list); });
    }

private:
    static constexpr std::chrono::seconds patience{5};

    std::promise<void> destroyed_;
    std::future<void> watchdog_;
};

/// Either event may be null.
inline status store(queue_handle on, int* target, int value, event_handle after,
                    event_handle done) {
    return send(on, [&](ze_command_list_handle_t list) {
        return zeCommandListAppendMemoryFill(list, target, &value, sizeof value, sizeof value, done,
                                             after != nullptr ? 1 : 0,
                                             after != nullptr ? &after : nullptr);
    });
}

/// Commands start in order, so this holds later ones too. It does not order their ends.
inline status store_after(const gate& until, queue_handle on, int* target, int value) {
    return store(on, target, value, until.event(), nullptr);
}

class watched_store {
public:
    watched_store(session& owner, queue_handle on, int* target, int value)
        : done_(owner.events.make()) {
        ze::check(store(on, target, value, nullptr, done_), "zeCommandListAppendMemoryFill");
    }

    [[nodiscard]] status wait() const { return zeEventHostSynchronize(done_, ze::forever); }

private:
    event_handle done_;
};

/// Before API 1.6 this appends to an immediate list, so umem must not be using it meanwhile.
inline status drain(queue_handle on) {
    return native_queue::of(on).commands.drain();
}

inline status wait_on_device(queue_handle on, event_handle awaited) {
    return send(on, [&](ze_command_list_handle_t list) {
        return zeCommandListAppendWaitOnEvents(list, 1, &awaited);
    });
}

/// Waits for an event of its own, since umem may reuse `end` before the thread looks at it.
inline status call_after(queue_handle on, event_handle /*end*/, std::function<void()> action) {
    return ze::status_of([&] {
        native_queue& target = native_queue::of(on);
        target.parent.start([reached = target.commands.mark(), action = std::move(action)] {
            zeEventHostSynchronize(reached, ze::forever);
            action();
        });
    });
}

} // namespace suite::platform
