// Runs comparisons under Google Benchmark.
#pragma once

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

/// Registers a comparison. It runs once and does its own sampling, so that it can interleave its
/// contenders. Its readings become counters, and the one named "umem" the benchmark's time.
void add_benchmark(const std::string& name, std::function<readings()> measure);

struct program {
    std::vector<std::string> columns;         ///< Of the closing table.
    std::function<std::string()> open_device; ///< Returns its name.
    std::function<void()> add_benchmarks;
    std::function<void()> conclude = [] {}; ///< Runs after the last of them.
};

/// Runs the selected benchmarks and prints the table. Fails on wrong data or a failed call, but
/// not on a missed target.
int run(int argc, char** argv, const program& benchmarks);

} // namespace bench
