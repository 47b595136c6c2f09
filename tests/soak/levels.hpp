#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

namespace soak {

/// Compares the last quarter of a run's samples with the second, the first being its warm-up.
struct trend {
    /// There are at least four samples.
    explicit trend(std::span<const std::size_t> samples)
        : earlier_high(std::ranges::max(samples.subspan(samples.size() / 4, samples.size() / 4))),
          late_low(std::ranges::min(samples.last(samples.size() / 4))) {}

    /// Counts swing with the work, but only a leak lifts the lowest above what was the highest.
    [[nodiscard]] bool is_level(std::size_t slack) const {
        return late_low <= earlier_high + slack;
    }

    std::size_t earlier_high;
    std::size_t late_low;
};

} // namespace soak
