#include "harness.hpp"

#include "table.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <string_view>
#include <thread>
#include <utility>

namespace bench {
namespace {

bool quick_run = false;
int failures = 0;

void print_help() {
    std::puts("--quick         small, short runs that only check the benchmarks\n"
              "UMEM_DEVICE=... gpu, cpu, pocl or part of a device's name\n");
    benchmark::PrintDefaultHelp();
}

void run_once(benchmark::State& state, const std::function<readings()>& measure) {
    for ([[maybe_unused]] auto iteration : state) {
        for (const auto& [name, value] : measure()) {
            state.counters[name] = value;
            if (name == "umem") {
                state.SetIterationTime(value * 1e-9);
            }
        }
    }
}

} // namespace

bool quick() {
    return quick_run;
}

std::size_t scaled(std::size_t count) {
    return quick() ? std::max(count / 32, std::min<std::size_t>(count, 8)) : count;
}

void add_benchmark(const std::string& name, std::function<readings()> measure) {
    const auto guarded = [name, measure = std::move(measure)](benchmark::State& state) {
        try {
            run_once(state, measure);
        } catch (const std::exception& failure) {
            ++failures;
            add_note("FAILED: " + name + ": " + failure.what());
            state.SkipWithError(failure.what());
        }
    };
    benchmark::RegisterBenchmark(name.c_str(), guarded)->Iterations(1)->UseManualTime();
}

int run(int argc, char** argv, const program& benchmarks) try {
    benchmark::Initialize(&argc, argv, print_help);
    char** const end = std::remove(argv + 1, argv + argc, std::string_view{"--quick"});
    quick_run = end != argv + argc;
    if (benchmark::ReportUnrecognizedArguments(static_cast<int>(end - argv), argv)) {
        return 2;
    }

    const std::string device = benchmarks.open_device();
    benchmark::AddCustomContext("device", device);
    benchmarks.add_benchmarks();
    if (benchmark::RunSpecifiedBenchmarks() == 0) {
        return 2;
    }
    benchmark::Shutdown();

    if (quick()) {
        add_note("--quick shrinks counts and times, so these figures are not measurements.");
    }
    std::printf("\nDevice: %s. Host threads: %u.\n\n", device.c_str(),
                std::thread::hardware_concurrency());
    print_table(benchmarks.columns);
    return failures == 0 ? 0 : 1;
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}

} // namespace bench
