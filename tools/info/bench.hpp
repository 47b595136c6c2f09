// Times one policy. examine.hpp says what a Rig is.
#pragma once

#include "shared_ints.hpp"

#include <algorithm>
#include <chrono>
#include <functional>
#include <stdexcept>

namespace info {

/// The shortest of about 30 ms of runs, in nanoseconds. Other programs, and a first
/// touch of the memory, only ever add time.
inline double shortest_time(const std::function<void()>& work) {
    using clock = std::chrono::steady_clock;
    constexpr int fewest = 3;
    constexpr int most = 50;
    auto shortest = clock::duration::max();
    const auto deadline = clock::now() + std::chrono::milliseconds(30);
    for (int runs = 0; runs < fewest || (runs < most && clock::now() < deadline); ++runs) {
        const auto start = clock::now();
        work();
        shortest = std::min(shortest, clock::now() - start);
    }
    return std::chrono::duration<double, std::nano>(shortest).count();
}

double time_allocate_and_free(const auto& heap) {
    constexpr int pairs = 100; // One pair takes no longer than reading the clock.
    const double all = shortest_time([&] {
        for (int pair = 0; pair < pairs; ++pair) {
            heap.deallocate(heap.allocate(small_bytes).value()).value();
        }
    });
    return all / pairs;
}

/// The host writes every number, a kernel adds to each, and the host reads them all.
double time_round_trip(const auto& numbers, const auto& add_one) {
    const std::span<int> values = numbers.on_host();
    int round = 0;
    return shortest_time([&] {
        const int stored = round += 2;
        std::fill_n(values.data(), values.size(), stored);
        numbers.round_trip(add_one);
        // Each equals the next. Unlike a loop, this runs at the memory's speed in any build.
        if (values[0] != stored + 1 ||
            !std::equal(values.data() + 1, values.data() + values.size(), values.data())) {
            throw std::runtime_error("a round trip gave wrong numbers");
        }
    });
}

timings time_policy(auto& rig, const umem::wish& asked, std::size_t large_bytes) {
    const auto add_one_to = [&](std::size_t bytes) {
        return [&rig, bytes](int* values) { return rig.add_one(values, bytes / sizeof(int)); };
    };
    const auto make_ints = [&](std::size_t bytes) {
        return shared_ints(rig.device, rig.queue, asked, bytes / sizeof(int));
    };
    // One heap at a time, since a submit takes them all.
    timings times{.large_bytes = large_bytes};
    times.allocate_and_free =
        time_allocate_and_free(umem::choose_heap(rig.device, {asked}).value());
    times.small_trip = time_round_trip(make_ints(small_bytes), add_one_to(small_bytes));
    const auto large = make_ints(large_bytes);
    times.large_trip = time_round_trip(large, add_one_to(large_bytes));
    times.large_kernel = shortest_time([&] { large.run_on_device(add_one_to(large_bytes)); });
    return times;
}

} // namespace info
