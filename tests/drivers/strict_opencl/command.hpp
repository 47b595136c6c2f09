// The graph of commands and user events, and how it advances.
//
// A command is judged, then run. It is judged as soon as no unset user event lies before it: at
// once when enqueued, or else inside clSetUserEventStatus. Both are the application's own calls,
// so verdicts do not depend on how fast the device is. It runs when all before it have ended.
#pragma once

#include "../common/state.hpp"
#include "allocation.hpp"
#include "ordering.hpp"

#include <condition_variable>
#include <functional>

namespace strict {

/// What a command does. Any part may be empty.
struct operation {
    std::vector<allocation_ptr> uses = {};
    std::function<void(const moment&)> judge = {};
    std::function<cl_int()> run = {};
    /// Replaces `judge` and `run` when a dependency has failed.
    std::function<void()> cancel = {};
    /// Whether `run` is a callback, which tells the host that all before it has ended.
    bool calls_host = false;
};

/// How far a queue has been flushed. Its commands keep this after the queue has gone.
struct queue_progress {
    cl_command_queue handle = nullptr;
    std::uint64_t id = 0;
    std::uint64_t enqueued = 0;
    std::uint64_t flushed = 0;

    void flush() { flushed = enqueued; }
};

class command;
using command_ptr = std::shared_ptr<command>;

struct command_origin {
    const char* call = "";
    cl_command_type type = CL_COMMAND_USER;
    cl_context context = nullptr;
    std::shared_ptr<queue_progress> queue = {}; ///< Null for a user event.
    std::uint64_t position = 0;                 ///< In its queue, from 1.
};

class command : public std::enable_shared_from_this<command> {
public:
    command(command_origin origin, operation work);

    /// Orders this after an event of its wait list, whose failure it shares.
    void wait_on(const command_ptr& earlier);
    /// Orders this after a command of its queue. It shares only a failure that is yet to be
    /// signalled, so the queue stays usable afterwards.
    void follow(const command_ptr& earlier);
    /// Call once, after the last wait_on and follow.
    void submit();
    /// Ends a user event.
    void signal(cl_int status);

    /// Blocks until this has ended, and returns whether it succeeded.
    bool wait();
    /// The host asks for its status, which a schedule may take as a wait.
    void note_poll();
    /// The host has learnt its status.
    void note_seen();
    /// Has another thread call `callback` once this has ended.
    void when_ended(std::function<void(cl_int status)> callback);
    /// Tells the ordering rules that the host knows this has ended.
    void mark_waited_for() { past_.mark_waited_for(); }

    [[nodiscard]] const command_origin& origin() const { return origin_; }
    [[nodiscard]] cl_int status() const { return status_; }
    [[nodiscard]] bool ended() const { return status_ <= CL_COMPLETE; }
    [[nodiscard]] bool waited_for() const { return ended() && history{}.contains(past_); }
    [[nodiscard]] bool flushed() const;

private:
    void depend_on(const command_ptr& earlier, bool shares_failure);
    void judge();
    void judge_dependants();
    void run_if_ready();
    void run();
    void end(cl_int status);

    command_origin origin_;
    operation work_;
    cl_int status_ = CL_SUBMITTED;
    history past_; ///< Includes this command, once it is judged.
    bool judged_ = false;
    bool doomed_ = false;
    std::shared_ptr<bool> spreading_; ///< Of a failure from fail_work: true until the host sees it.
    std::uint64_t losses_before_ = state().losses; ///< After one more, the device does nothing.
    std::size_t polls_ = 0;
    std::size_t unjudged_dependencies_ = 0;
    std::size_t unended_dependencies_ = 0;
    std::vector<command_ptr> dependants_;
    std::vector<std::function<void(cl_int)>> callbacks_;
    std::condition_variable end_signal_;
};

/// Runs the application's `callback` without the mutex, and watches it for blocking calls.
void run_callback(const std::function<void()>& callback);
/// Reports a breach if this thread is inside run_callback.
void forbid_in_callback(const char* call);

} // namespace strict
