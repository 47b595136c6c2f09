// Times several contenders so that drift in clocks and load falls on all of them alike.
#pragma once

#include "harness.hpp"

#include <chrono>
#include <functional>
#include <string>
#include <vector>

namespace bench {

using clock = std::chrono::steady_clock;

inline double nanoseconds(clock::duration duration) {
    return std::chrono::duration<double, std::nano>(duration).count();
}

double nanoseconds_for(auto&& work) {
    const auto start = clock::now();
    work();
    return nanoseconds(clock::now() - start);
}

struct contender {
    std::string name;
    std::function<double()> sample; ///< Does the work once and returns nanoseconds.
};

double median(std::vector<double> samples);

/// Warms each contender with one sample, then gives them short turns in rotating order for about
/// `budget`, and for at least five rounds. Returns each one's median.
readings interleave(const std::vector<contender>& contenders, clock::duration budget);

} // namespace bench
