#include "command.hpp"

#include "../common/worker_pool.hpp"

#include <utility>

namespace simulator {
namespace {

struct threads {
    strict::worker_pool devices{64}; ///< Kernels may spin on each other or on the host.
    strict::worker_pool callbacks{SIZE_MAX};
};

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
        if (next->failed_at_reset || std::holds_alternative<marker>(next->what)) {
            const auto freed = mark_ended(*next);
            waiting.insert(waiting.end(), freed.begin(), freed.end());
            continue;
        }
        strict::immortal<threads>().devices.post([next] {
            execute(*next);
            count_ends(mark_ended(*next));
        });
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
    if (target->ended) {
        target->past.show_to_host(seen);
    }
    return peek(target);
}

status wait(const command_ptr& target, scope seen,
            std::optional<std::chrono::nanoseconds> timeout) {
    // The caller's pointer may change while the mutex is released.
    const command_ptr kept = target; // NOLINT(performance-unnecessary-copy-initialization)
    const auto ended = [&] { return kept->ended; };
    if (timeout) {
        constexpr std::chrono::nanoseconds longest = std::chrono::years{1}; // Cannot overflow.
        std::unique_lock lock{strict::state().mutex, std::adopt_lock};
        kept->end_signal.wait_for(lock, std::min(*timeout, longest), ended);
        lock.release();
    } else {
        strict::sleep_until(kept->end_signal, ended);
    }
    return query(kept, seen);
}

void stall(const command_ptr& target) {
    strict::sleep_until(target->end_signal, [target] { return target->ended; });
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
}

} // namespace simulator
