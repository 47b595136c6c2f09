// Runs comparisons under Google Benchmark.
#pragma once

#include <support/opencl_session.hpp>

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace bench {

constexpr std::size_t kib = 1024;
constexpr std::size_t mib = 1024 * kib;

/// Figures by name: nanoseconds, unless the name ends in _bytes.
using readings = std::map<std::string, double>;

/// Whether --quick was given: small, short runs that check the programs and measure nothing.
bool quick();

/// `count`, or a small part of it under --quick.
std::size_t scaled(std::size_t count);

/// The context that umem runs in.
const support::opencl_session& session();

/// A second context on the device, for peers that make a driver allocation for each block.
/// Drivers slow down as those pile up, which would blur the other contenders' times.
const support::opencl_session& peer_session();

/// Registers a comparison. It runs once and does its own sampling, so that it can interleave its
/// contenders. Every reading becomes a counter, and the one named "umem" the benchmark's time.
void add_benchmark(const std::string& name, std::function<readings()> measure);

struct program {
    std::vector<std::string> columns; ///< Of the closing table.
    std::function<void()> add_benchmarks;
};

/// Runs the selected benchmarks and prints the table. Fails on wrong data or a failed call, but
/// not on a missed target.
int run(int argc, char** argv, const program& benchmarks);

} // namespace bench
