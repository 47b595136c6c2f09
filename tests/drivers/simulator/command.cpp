#include "command.hpp"

#include "../common/scheduler.hpp"

#include <utility>

namespace simulator {
namespace {

struct threads {
    strict::worker_pool devices{64}; ///< Kernels may spin on each other or on the host.
    strict::worker_pool callbacks{SIZE_MAX};
};

namespace scheduler = strict::scheduler;

scheduler::goal goal_of(const command_ptr& target) {
    return {target.get(), [target] { return target->ended; }};
}

/// A marker takes no time, but a schedule may delay one that the application enqueued.
bool ends_at_once(const command& next) {
    return next.failed_at_reset ||
           (std::holds_alternative<marker>(next.what) && !(next.self && scheduler::is_steering()));
}

void inherit_failure(command& later, const command& earlier) {
    if (earlier.failed_at_reset == reset_count()) {
        later.failed_at_reset = earlier.failed_at_reset;
    }
}

void take_operands(command& committed) {
    if (!std::holds_alternative<prefetch>(committed.what)) {
        for (const storage_ptr& operand : committed.operands) {
            operand->lend(*committed.self);
        }
    }
}

/// Returns the commands that followed it.
std::vector<command_ptr> mark_ended(command& done) {
    done.ended = true;
    done.operands.clear();
    done.end_signal.notify_all();
    scheduler::note_change();
    if (done.on_end) {
        std::exchange(done.on_end, nullptr)();
    }
    for (const command_ptr& later : done.followers) {
        inherit_failure(*later, done);
    }
    return std::exchange(done.followers, {});
}

/// Counts one awaited end for each. A loop, since chains of markers can be long.
void count_ends(std::vector<command_ptr> waiting) {
    while (!waiting.empty()) {
        const command_ptr next = std::move(waiting.back());
        waiting.pop_back();
        if (--next->awaited_ends != 0) {
            continue;
        }
        if (ends_at_once(*next)) {
            const auto freed = mark_ended(*next);
            waiting.insert(waiting.end(), freed.begin(), freed.end());
            continue;
        }
        const auto run = [next] {
            execute(*next);
            count_ends(mark_ended(*next));
        };
        const auto leads_to = [first = next.get()](const void* last) {
            return scheduler::leads_to(*first, last, &command::followers);
        };
        scheduler::start(strict::immortal<threads>().devices, {run, leads_to});
    }
}

} // namespace

void follow(const command_ptr& later, const command_ptr& earlier) {
    if (earlier->awaited_commits == 0) {
        later->past.add(earlier->past);
    } else {
        ++later->awaited_commits;
    }
    if (earlier->ended) {
        inherit_failure(*later, *earlier);
    } else {
        ++later->awaited_ends;
        earlier->followers.push_back(later);
        scheduler::note_change();
    }
}

void allow_commit(const command_ptr& target) {
    std::vector<command*> waiting{target.get()};
    while (!waiting.empty()) {
        command& next = *waiting.back();
        waiting.pop_back();
        if (--next.awaited_commits != 0) {
            continue;
        }
        take_operands(next);
        for (const command_ptr& later : next.followers) {
            later->past.add(next.past);
            waiting.push_back(later.get());
        }
    }
}

void allow_start(const command_ptr& target) {
    count_ends({target});
}

status peek(const command_ptr& target) {
    if (!target->ended) {
        return status::pending;
    }
    return target->failed_at_reset ? status::failed : status::complete;
}

status query(const command_ptr& target, scope seen) {
    // The caller's pointer may change while the mutex is released.
    const command_ptr kept = target; // NOLINT(performance-unnecessary-copy-initialization)
    if (!kept->ended) {
        scheduler::poll(goal_of(kept), kept->polls);
    }
    if (kept->ended) {
        kept->past.show_to_host(seen);
    }
    return peek(kept);
}

status wait(const command_ptr& target, scope seen,
            std::optional<std::chrono::nanoseconds> timeout) {
    // The caller's pointer may change while the mutex is released.
    const command_ptr kept = target; // NOLINT(performance-unnecessary-copy-initialization)
    const auto ended = [&] { return kept->ended; };
    constexpr std::chrono::nanoseconds longest = std::chrono::years{1}; // Cannot overflow.
    if (!scheduler::advance_to(goal_of(kept), std::min(timeout.value_or(longest), longest))) {
        return query(kept, seen);
    }
    if (timeout) {
        std::unique_lock lock{strict::state().mutex, std::adopt_lock};
        kept->end_signal.wait_for(lock, std::min(*timeout, longest), ended);
        lock.release();
    } else {
        strict::sleep_until(kept->end_signal, ended);
    }
    return query(kept, seen);
}

void stall(const command_ptr& target) {
    const scheduler::goal awaited = goal_of(target);
    std::condition_variable& end_signal = target->end_signal;
    scheduler::advance_to(awaited);
    strict::sleep_until(end_signal, awaited.ended);
}

bool host_has_seen(const command_ptr& target) {
    return target->ended && target->past.known_to_host();
}

void call_after(const command_ptr& target, std::function<void(status)> function) {
    const command_ptr trigger = make_signal();
    trigger->on_end = [target, function = std::move(function)] {
        strict::immortal<threads>().callbacks.post([=] { function(query(target, scope::host)); });
    };
    raise_after(trigger, target);
    if (scheduler::is_steering() && !target->ended) {
        strict::immortal<threads>().callbacks.post([target] { stall(target); });
    }
}

} // namespace simulator
