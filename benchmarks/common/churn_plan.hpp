// Seeded allocation sequences, computed before any timing starts.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

namespace bench {

struct size_range {
    std::size_t smallest;
    std::size_t largest;

    /// Log-uniform: every doubling of size is as likely as any other.
    std::uint32_t draw(std::mt19937_64& random) const {
        std::uniform_real_distribution<double> exponent(std::log2(smallest), std::log2(largest));
        return static_cast<std::uint32_t>(std::lround(std::exp2(exponent(random))));
    }
};

/// Free the block in `slot` and put one of `bytes` there.
struct churn_step {
    std::uint32_t slot;
    std::uint32_t bytes;
};

struct churn_plan {
    std::vector<std::uint32_t> first_sizes; ///< One for each slot.
    std::vector<churn_step> steps;
};

inline churn_plan plan_churn(std::size_t slots, size_range sizes, std::size_t steps,
                             std::uint64_t seed = 1) {
    std::mt19937_64 random(seed);
    churn_plan plan{std::vector<std::uint32_t>(slots), std::vector<churn_step>(steps)};
    for (std::uint32_t& bytes : plan.first_sizes) {
        bytes = sizes.draw(random);
    }
    for (churn_step& step : plan.steps) {
        step = {static_cast<std::uint32_t>(random() % slots), sizes.draw(random)};
    }
    return plan;
}

} // namespace bench
