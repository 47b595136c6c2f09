#include "scheduler.hpp"

#include <algorithm>
#include <random>
#include <utility>

namespace strict::scheduler {
namespace {

/// A look in passing finds a late command pending, and a loop soon finds that it has ended.
constexpr std::size_t polls_that_wait = 4;

struct steering {
    schedule order = schedule::threads;
    std::minstd_rand random;
    std::size_t calls_per_command = 1; ///< On average, under schedule::random.
    std::vector<ready_command> ready;
    worker_pool* workers = nullptr;
    std::condition_variable changed;
};

steering& current() {
    return immortal<steering>();
}

void run_at(std::size_t place) {
    std::vector<ready_command>& ready = current().ready;
    const std::function<void()> run = std::move(ready[place].run);
    ready.erase(ready.begin() + static_cast<std::ptrdiff_t>(place));
    run();
}

/// False if no command that is ready would bring `awaited` nearer.
bool step_towards(const goal& awaited) {
    steering& now = current();
    const auto needed =
        std::ranges::find_if(now.ready.rbegin(), now.ready.rend(), [&](const ready_command& next) {
            return next.leads_to(awaited.command);
        });
    if (needed == now.ready.rend()) {
        return false;
    }
    run_at(now.order == schedule::random ? now.random() % now.ready.size()
                                         : static_cast<std::size_t>(now.ready.rend() - needed) - 1);
    return true;
}

} // namespace

bool is_steering() {
    return current().order != schedule::threads;
}

void choose(schedule order, std::uint64_t seed) {
    steering& now = current();
    now.order = order;
    now.random.seed(static_cast<std::uint32_t>(seed ^ (seed >> 32U)));
    now.calls_per_command = std::size_t{2} << (now.random() % 5);
    for (ready_command& waiting : std::exchange(now.ready, {})) {
        start(*now.workers, std::move(waiting));
    }
    note_change();
}

void start(worker_pool& workers, ready_command ready) {
    if (!is_steering()) {
        workers.post(std::move(ready.run));
        return;
    }
    current().workers = &workers;
    current().ready.push_back(std::move(ready));
    note_change();
}

void before_call() {
    steering& now = current();
    while (now.order == schedule::eager && !now.ready.empty()) {
        run_at(0);
    }
    while (now.order == schedule::random && !now.ready.empty() &&
           now.random() % now.calls_per_command == 0) {
        run_at(now.random() % now.ready.size());
    }
}

void poll(const goal& asked, std::size_t& polls) {
    if (is_steering() && ++polls >= polls_that_wait) {
        while (!asked.ended() && step_towards(asked)) {
        }
    }
}

bool advance_to(const goal& awaited, std::optional<std::chrono::nanoseconds> timeout) {
    const auto deadline =
        std::chrono::steady_clock::now() + timeout.value_or(std::chrono::years{1});
    while (is_steering() && !awaited.ended()) {
        if (step_towards(awaited)) {
            continue;
        }
        std::unique_lock lock{state().mutex, std::adopt_lock};
        const std::cv_status woken = current().changed.wait_until(lock, deadline);
        lock.release();
        if (woken == std::cv_status::timeout) {
            return false;
        }
    }
    return true;
}

void note_change() {
    current().changed.notify_all();
}

} // namespace strict::scheduler
