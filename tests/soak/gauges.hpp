// The counts that must level off in a soak.
#pragma once

#include "counting_backend.hpp"
#include "levels.hpp"
#include "process_memory.hpp"

#include <array>
#include <cstdio>
#include <vector>

namespace soak {

class gauges {
public:
    void print_heading() const {
        std::printf("%7s %11s", "seconds", "steps");
        for (const gauge& next : all_) {
            std::printf(" %13s", next.name);
        }
        std::puts("");
    }

    void sample() {
        for (gauge& next : all_) {
            next.samples.push_back(next.read());
        }
    }

    void print_latest(double seconds, std::size_t steps) const {
        std::printf("%7.0f %11zu", seconds, steps);
        for (const gauge& next : all_) {
            std::printf(" %13zu", next.samples.back());
        }
        std::puts("");
    }

    /// Prints each one's trend. False if one has not levelled off.
    [[nodiscard]] bool judge() const {
        bool all_level = true;
        std::printf("\n%-13s %22s %22s %9s\n", "", "highest in 2nd quarter",
                    "lowest in last quarter", "slack");
        for (const gauge& next : all_) {
            const trend seen(next.samples);
            const bool level = seen.is_level(next.slack);
            std::printf("%-13s %22zu %22zu %9zu  %s\n", next.name, seen.earlier_high, seen.late_low,
                        next.slack, level ? "level" : "GROWING");
            all_level = all_level && level;
        }
        return all_level;
    }

private:
    struct gauge {
        const char* name;
        std::size_t slack;
        std::size_t (*read)();
        std::vector<std::size_t> samples{};
    };

    static constexpr std::size_t kib = 1024;

    std::array<gauge, 6> all_{{
        {"resident KiB", 32 * kib, [] { return resident_bytes() / kib; }},
        {"malloc KiB", 4 * kib, [] { return malloc_bytes() / kib; }},
        {"reserved KiB", 16 * kib, [] { return held.bytes / kib; }},
        {"allocations", 16, [] { return held.allocations.load(); }},
        {"events", 16, [] { return held.events.load(); }},
        {"queues", 4, [] { return held.queues.load(); }},
    }};
};

} // namespace soak
