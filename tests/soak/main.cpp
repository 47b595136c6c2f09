// Runs mixed work for a long time, and fails on wrong data, a stall or a leak. See scripts/soak.
#include "crew.hpp"
#include "gauges.hpp"

#include <control.hpp>

#include <cstdlib>
#include <future>

namespace {

using backend = soak::counting<umem::backend_calls<suite::backend>>;
using worker = soak::worker<backend>;
using seconds = std::chrono::duration<double>;
using steady = std::chrono::steady_clock;

constexpr seconds patience{60};
constexpr std::size_t max_block_bytes = 4 << 20;
constexpr std::size_t steps_in_a_shift = 500;
/// The heaps and their caches fill during the first quarter of these.
constexpr std::size_t steps_to_judge = 10'000;

/// Leaves at once, since other threads may be stuck in the driver.
[[noreturn]] void fail(const std::string& cause) {
    std::printf("FAILED: %s\n", cause.c_str());
    std::fflush(stdout);
    std::_Exit(1);
}

struct settings {
    seconds duration;
    std::size_t threads;
    std::uint64_t seed;
};

std::optional<settings> read_settings(std::span<char*> arguments) {
    std::array<double, 3> values{10, 16, static_cast<double>(std::random_device()())};
    for (std::size_t index = 0; index < arguments.size(); ++index) {
        char* end = nullptr;
        const double value = std::strtod(arguments[index], &end);
        const bool in_range = value > 0 && value < 1e10 && (index == 0 || value >= 1);
        if (index == values.size() || *end != '\0' || !in_range) {
            return std::nullopt;
        }
        values.at(index) = value;
    }
    return settings{seconds(60 * values[0]), static_cast<std::size_t>(values[1]),
                    static_cast<std::uint64_t>(values[2])};
}

/// Fails the run once any one worker has taken no step for too long.
class progress_watch {
public:
    explicit progress_watch(const std::deque<worker>& workers)
        : workers_(&workers), seen_(workers.size()) {}

    /// Returns the steps so far.
    std::size_t look() {
        std::size_t total = 0;
        for (std::size_t index = 0; index < seen_.size(); ++index) {
            const std::size_t steps = (*workers_)[index].steps;
            if (steps != seen_[index].steps) {
                seen_[index] = {steps};
            } else if (steady::now() - seen_[index].when > patience) {
                report_stall("worker " + std::to_string(index));
            }
            total += steps;
        }
        return total;
    }

    [[noreturn]] void report_stall(const std::string& who) const {
        for (std::size_t index = 0; index < seen_.size(); ++index) {
            std::printf("worker %zu: %s\n", index, (*workers_)[index].doing.load());
        }
        fail(who + " made no progress for a minute");
    }

private:
    struct sighting {
        std::size_t steps = 0;
        steady::time_point when = steady::now();
    };

    const std::deque<worker>* workers_;
    std::vector<sighting> seen_;
};

std::future<void> start(worker& runner, const std::atomic<bool>& stop) {
    return std::async(std::launch::async, [&] {
        try {
            while (!stop) {
                runner.run_shift(steps_in_a_shift, stop);
            }
        } catch (const std::exception& failure) {
            fail(std::string(runner.doing) + ": " + failure.what());
        }
    });
}

void fail_on_breach() {
    for (const strict::breach& found : strict::take_breaches()) {
        fail("breach of the driver contract: " + found.text);
    }
}

/// False if a count did not level off.
bool run(std::deque<worker>& workers, seconds duration) {
    constexpr int lines = 20;
    const int samples_a_line = std::max(4, static_cast<int>(duration.count()) / lines);
    std::atomic<bool> stop = false;
    std::vector<std::future<void>> running;
    running.reserve(workers.size());
    for (worker& next : workers) {
        running.push_back(start(next, stop));
    }

    soak::gauges counts;
    progress_watch watch(workers);
    counts.print_heading();
    const steady::time_point begun = steady::now();
    for (int sample = 1; sample <= lines * samples_a_line; ++sample) {
        std::this_thread::sleep_until(begun + duration * sample / (lines * samples_a_line));
        counts.sample();
        fail_on_breach();
        const std::size_t steps = watch.look();
        if (sample % samples_a_line == 0) {
            counts.print_latest(seconds(steady::now() - begun).count(), steps);
        }
    }
    const bool warm = watch.look() >= steps_to_judge * workers.size();
    if (!warm) {
        std::printf("\nThe counts are not judged: that takes %zu steps a thread.\n",
                    steps_to_judge);
    }
    const bool level = !warm || counts.judge();

    stop = true;
    for (const std::future<void>& next : running) {
        if (next.wait_for(patience) == std::future_status::timeout) {
            watch.report_stall("a last step");
        }
    }
    return level;
}

void tear_down(std::unique_ptr<soak::crew<backend>>& crew) {
    std::future<void> ending = std::async(std::launch::async, [&] {
        try {
            crew->wind_up();
        } catch (const std::exception& failure) {
            fail(std::string("at the end: ") + failure.what());
        }
        crew.reset();
    });
    if (ending.wait_for(patience) == std::future_status::timeout) {
        fail("the teardown took over a minute");
    }
    fail_on_breach();
    const soak::holdings& left = soak::held;
    std::printf("\nAfter the teardown: %zu allocations, %zu events and %zu queues.\n",
                left.allocations.load(), left.events.load(), left.queues.load());
    if (left.allocations != 0 || left.events != 0 || left.queues != 0) {
        fail("some of the driver's objects were never released");
    }
}

} // namespace

int main(int argc, char** argv) try {
    const std::optional<settings> chosen = read_settings({argv + 1, argv + argc});
    if (!chosen) {
        std::fprintf(stderr, "Usage: %s [MINUTES [THREADS [SEED]]], each above 0\n", argv[0]);
        return 2;
    }
    std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
    std::printf("Device: %s. %.0f s on %zu threads, seed %s.\n",
                suite::the_session().name().c_str(), chosen->duration.count(), chosen->threads,
                std::to_string(chosen->seed).c_str());

    auto crew =
        std::make_unique<soak::crew<backend>>(chosen->threads, chosen->seed, max_block_bytes);
    const bool level = run(crew->workers, chosen->duration);
    tear_down(crew);
    if (!level) {
        fail("a count did not level off");
    }
    std::puts("Passed.");
    return 0;
} catch (const std::exception& failure) {
    fail(failure.what());
}
