// Runs scenarios on the device under test, and says what went wrong.
#pragma once

#include "world.hpp"

#include <chrono>
#include <condition_variable>
#include <thread>

namespace suite::model {

struct outcome {
    std::string failure; ///< Empty if there was none.
    std::size_t bytes_compared = 0;
};

class trials {
public:
    explicit trials(const surveyed_machine& on);
    trials(const trials&) = delete;
    trials& operator=(const trials&) = delete;
    ~trials();

    /// A wrong byte, an error, a breach or a leak is a failure. So is taking longer than
    /// `patience`, after which the gates open. If even that ends nothing, the process aborts.
    outcome run(const scenario& played, std::chrono::milliseconds patience);

private:
    struct watched_run {
        const scenario* played;
        world* place;
        verdict* judge;
        std::chrono::steady_clock::time_point deadline;
    };

    void play(const scenario& played, verdict& judge, std::chrono::milliseconds patience);
    void set_watched(const std::optional<watched_run>& run);
    void watch();

    const surveyed_machine* machine_;
    std::mutex mutex_;
    std::condition_variable ending_;
    bool ended_ = false;
    std::optional<watched_run> watched_;
    std::thread watchdog_;
};

} // namespace suite::model
