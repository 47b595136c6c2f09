#include "trial.hpp"

#include <cstdio>
#include <cstdlib>

namespace suite::model {
namespace {

using namespace std::chrono_literals;

/// Runs each thread's steps. Only a join orders threads, so that nothing here hides a race.
class cast {
public:
    cast(const program& code, world& place, verdict& judge)
        : code_(&code), place_(&place), judge_(&judge) {}

    void play() {
        std::vector<std::jthread> others;
        for (std::size_t thread = 1; thread < code_->threads; ++thread) {
            others.emplace_back([this, thread] { play_part(thread); });
        }
        play_part(0);
    }

private:
    void play_part(std::size_t thread) {
        for (std::size_t index = 0; index < code_->steps.size(); ++index) {
            const step& next = code_->steps[index];
            if (next.thread != thread) {
                continue;
            }
            for (std::size_t earlier = 0; next.joins && earlier < index; ++earlier) {
                returned_[earlier].wait(0, std::memory_order_acquire);
            }
            if (!judge_->failed()) {
                attempt(index);
            }
            returned_[index].store(1, std::memory_order_release);
            returned_[index].notify_all();
        }
    }

    void attempt(std::size_t index) {
        try {
            place_->perform(index);
        } catch (const std::exception& thrown) {
            judge_->fail("step " + std::to_string(index) + ": " + thrown.what());
        }
        if (judge_->failed()) {
            place_->open_gates(); // The steps that would have are skipped.
        }
    }

    const program* code_;
    world* place_;
    verdict* judge_;
    std::array<std::atomic<int>, max_steps> returned_{};
};

void check_for_leaks(const strict::counters& before, verdict& judge) {
    using counter = std::size_t strict::counters::*;
    constexpr auto kinds = std::to_array<std::pair<counter, const char*>>({
        {&strict::counters::live_allocations, "an allocation"},
        {&strict::counters::live_registrations, "a registration"},
        {&strict::counters::live_events, "an event"},
        {&strict::counters::live_queues, "a queue"},
        {&strict::counters::live_buffers, "a buffer"},
    });
    const strict::counters after = strict::counts();
    for (const auto& [live, name] : kinds) {
        if (after.*live > before.*live) {
            judge.fail(std::string(name) + " of the driver's leaked");
        }
    }
}

} // namespace

trials::trials(const surveyed_machine& on) : machine_(&on), watchdog_([this] { watch(); }) {}

trials::~trials() {
    {
        const std::lock_guard lock(mutex_);
        ended_ = true;
    }
    ending_.notify_one();
    watchdog_.join();
}

outcome trials::run(const scenario& played, std::chrono::milliseconds patience) {
    verdict judge;
    const strict::counters before = strict::counts();
    strict::set_schedule(played.code.schedule, played.code.seed);
    strict::recycle_addresses(4 * mib);
    if (played.code.small_slabs) {
        strict::set_max_alloc_size(least_slab);
    }
    play(played, judge, patience);
    strict::reset();
    the_session().tidy();
    for (const strict::breach& found : strict::take_breaches()) {
        judge.fail("breach of the driver contract: " + found.text);
    }
    check_for_leaks(before, judge);
    return {judge.failure(), judge.bytes_compared()};
}

void trials::play(const scenario& played, verdict& judge, std::chrono::milliseconds patience) {
    world place(played, *machine_, judge);
    set_watched({{&played, &place, &judge, std::chrono::steady_clock::now() + patience}});
    cast(played.code, place, judge).play();
    place.tear_down();
    set_watched(std::nullopt);
}

void trials::set_watched(const std::optional<watched_run>& run) {
    const std::lock_guard lock(mutex_);
    watched_ = run;
}

void trials::watch() {
    std::unique_lock lock(mutex_);
    while (!ending_.wait_for(lock, 20ms, [this] { return ended_; })) {
        const auto now = std::chrono::steady_clock::now();
        if (!watched_ || now < watched_->deadline) {
            continue;
        }
        watched_->judge->fail("it hung, perhaps waiting for a gate that it should not have");
        watched_->place->open_gates();
        if (now > watched_->deadline + 30s) {
            const program& code = watched_->played->code;
            std::printf("FAILED: the program of seed %s hangs:\n%s",
                        std::to_string(code.seed).c_str(), describe(code, *machine_).c_str());
            std::fflush(stdout);
            std::abort();
        }
    }
}

} // namespace suite::model
