#include "sampling.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>

namespace bench {
namespace {

using namespace std::chrono_literals;

void take_turn(const contender& runner, std::vector<double>& samples) {
    // The first sample pays for the caches and the GPU context that the previous contender left.
    // That is lost in a long sample, which is also too dear to throw away.
    const auto start = clock::now();
    const double first = runner.sample();
    if (clock::now() - start > 20ms) {
        samples.push_back(first);
        return;
    }
    do {
        samples.push_back(runner.sample());
    } while (clock::now() - start < 2ms);
}

} // namespace

double median(std::vector<double> samples) {
    const auto middle = samples.begin() + std::ssize(samples) / 2;
    std::nth_element(samples.begin(), middle, samples.end());
    return *middle;
}

readings interleave(const std::vector<contender>& contenders, clock::duration budget) {
    for (const contender& runner : contenders) {
        runner.sample();
    }

    std::vector<std::vector<double>> samples(contenders.size());
    const std::size_t least_rounds = quick() ? 1 : 5;
    const auto deadline = clock::now() + (quick() ? 0s : budget);
    for (std::size_t round = 0; round < least_rounds || clock::now() < deadline; ++round) {
        for (std::size_t turn = 0; turn < contenders.size(); ++turn) {
            const std::size_t index = (round + turn) % contenders.size();
            take_turn(contenders[index], samples[index]);
        }
    }

    readings medians;
    for (std::size_t index = 0; index < contenders.size(); ++index) {
        medians[contenders[index].name] = median(std::move(samples[index]));
    }
    return medians;
}

} // namespace bench
