#include "command.hpp"

#include "../common/scheduler.hpp"

#include <utility>

namespace strict {
namespace {

struct workers {
    worker_pool device;
    worker_pool callbacks;
    worker_pool pullers{SIZE_MAX}; ///< Under a schedule, they run what a callback waits for.
};

thread_local bool inside_callback = false;

scheduler::goal goal_of(const command_ptr& target) {
    return {target.get(), [target] { return target->ended(); }};
}

} // namespace

command::command(command_origin origin, operation work)
    : origin_{std::move(origin)}, work_{std::move(work)} {
    for (const allocation_ptr& used : work_.uses) {
        ++used->unjudged_commands;
    }
}

void command::wait_on(const command_ptr& earlier) {
    depend_on(earlier, true);
}

void command::follow(const command_ptr& earlier) {
    depend_on(earlier, false);
}

void command::depend_on(const command_ptr& earlier, bool shares_failure) {
    if (earlier->spreading_ && *earlier->spreading_) {
        spreading_ = earlier->spreading_;
        doomed_ = true;
    }
    if (earlier->judged_) {
        past_.add(earlier->past_);
        doomed_ = doomed_ || (shares_failure && earlier->doomed_);
    } else {
        ++unjudged_dependencies_;
    }
    if (!earlier->ended()) {
        ++unended_dependencies_;
        earlier->dependants_.push_back(shared_from_this());
    }
}

void command::submit() {
    if (work_.run && take_work_failure()) {
        spreading_ = std::make_shared<bool>(true);
        doomed_ = true;
    }
    if (unjudged_dependencies_ == 0) {
        judge();
    }
    run_if_ready();
}

void command::signal(cl_int status) {
    judged_ = true;
    doomed_ = status < 0;
    judge_dependants();
    end(status);
}

void command::judge() {
    judged_ = true;
    const moment now{origin_.call, past_, past_.append(origin_.queue->id)};
    for (const allocation_ptr& used : work_.uses) {
        --used->unjudged_commands;
        if (used->freed && !doomed_) {
            report(breach_kind::use_after_free, now.call, " uses ", used->rules.subject(),
                   " after its free");
        }
    }
    if (work_.judge && !doomed_) {
        work_.judge(now);
    }
}

// A loop rather than recursion: a user event may hold back any number of commands.
void command::judge_dependants() {
    std::deque<command*> judged{this};
    for (; !judged.empty(); judged.pop_front()) {
        const command& earlier = *judged.front();
        for (const command_ptr& later : earlier.dependants_) {
            later->past_.add(earlier.past_);
            later->doomed_ = later->doomed_ || earlier.doomed_;
            if (--later->unjudged_dependencies_ == 0) {
                later->judge();
                judged.push_back(later.get());
            }
        }
    }
}

void command::run_if_ready() {
    if (unended_dependencies_ != 0) {
        return;
    }
    const auto run = [self = shared_from_this()] { self->run(); };
    const auto leads_to = [this](const void* last) {
        return scheduler::leads_to(*this, last, &command::dependants_);
    };
    if (work_.calls_host) { // It may need a lock that the caller of the driver holds.
        immortal<workers>().device.post(run);
    } else {
        scheduler::start(immortal<workers>().device, {run, leads_to});
    }
}

void command::run() {
    if (doomed_) {
        if (work_.cancel) {
            work_.cancel();
        }
        end(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        return;
    }
    status_ = CL_RUNNING;
    if (work_.calls_host) {
        mark_waited_for();
    }
    const bool has_effect = work_.run && (work_.calls_host || losses_before_ == state().losses);
    end(has_effect ? work_.run() : CL_COMPLETE);
}

void command::end(cl_int status) {
    status_ = status;
    work_ = {};
    for (const command_ptr& later : std::exchange(dependants_, {})) {
        --later->unended_dependencies_;
        later->run_if_ready();
    }
    for (auto& callback : std::exchange(callbacks_, {})) {
        when_ended(std::move(callback));
    }
    end_signal_.notify_all();
    scheduler::note_change();
}

void command::note_poll() {
    scheduler::poll(goal_of(shared_from_this()), polls_);
}

bool command::wait() {
    scheduler::advance_to(goal_of(shared_from_this()));
    sleep_until(end_signal_, [this] { return ended(); });
    mark_waited_for();
    note_seen();
    return status_ == CL_COMPLETE;
}

void command::note_seen() {
    if (spreading_ && ended()) {
        *spreading_ = false;
    }
}

void command::when_ended(std::function<void(cl_int)> callback) {
    if (!ended()) {
        callbacks_.push_back(std::move(callback));
        if (scheduler::is_steering()) {
            immortal<workers>().pullers.post(
                [awaited = goal_of(shared_from_this())] { scheduler::advance_to(awaited); });
        }
        return;
    }
    immortal<workers>().callbacks.post([self = shared_from_this(), callback = std::move(callback)] {
        self->mark_waited_for();
        callback(self->status_);
    });
}

bool command::flushed() const {
    return !origin_.queue || origin_.position <= origin_.queue->flushed;
}

void run_callback(const std::function<void()>& callback) {
    inside_callback = true;
    unlocked(callback);
    inside_callback = false;
}

void forbid_in_callback(const char* call) {
    if (inside_callback) {
        report(breach_kind::blocking_in_callback, call, " may block, and is called in a callback");
    }
}

} // namespace strict
