#include "harness.hpp"

#include "json_report.hpp"
#include "table.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <span>
#include <string_view>
#include <thread>
#include <utility>

namespace bench {
namespace {

/// More would make a line that nobody can read. The JSON file has them all.
constexpr std::size_t most_counters = 32;

bool quick_run = false;
int failures = 0;
std::map<std::string, readings> all_readings;

void print_help() {
    std::puts("--quick         small, short runs that only check the benchmarks\n"
              "--json=FILE     also write the table and every reading there\n"
              "UMEM_DEVICE=... gpu, cpu, pocl or part of a device's name\n");
    benchmark::PrintDefaultHelp();
}

readings run_once(benchmark::State& state, const std::function<readings()>& measure) {
    readings figures;
    for ([[maybe_unused]] auto iteration : state) {
        figures = measure();
        for (const auto& [name, value] : figures) {
            if (figures.size() <= most_counters) {
                state.counters[name] = value;
            }
            if (name == "umem") {
                state.SetIterationTime(value * 1e-9);
            }
        }
    }
    return figures;
}

/// Takes the harness's own options out of `arguments`, and returns the JSON file's name.
std::string take_own_options(std::span<char*>& arguments) {
    constexpr std::string_view json_option = "--json=";
    std::string json_file;
    std::size_t kept = 1;
    for (char* const argument : arguments.subspan(1)) {
        const std::string_view text = argument;
        if (text == "--quick") {
            quick_run = true;
        } else if (text.starts_with(json_option)) {
            json_file = text.substr(json_option.size());
        } else {
            arguments[kept++] = argument;
        }
    }
    arguments = arguments.first(kept);
    return json_file;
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
            all_readings[name] = run_once(state, measure);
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
    std::span arguments(argv, static_cast<std::size_t>(argc));
    const std::string json_file = take_own_options(arguments);
    if (benchmark::ReportUnrecognizedArguments(static_cast<int>(arguments.size()), argv)) {
        return 2;
    }

    const std::string device = benchmarks.open_device();
    benchmark::AddCustomContext("device", device);
    benchmarks.add_benchmarks();
    if (benchmark::RunSpecifiedBenchmarks() == 0) {
        return 2;
    }
    benchmark::Shutdown();
    benchmarks.conclude();

    if (quick()) {
        add_note("--quick shrinks counts and times, so these figures are not measurements.");
    }
    std::printf("\nDevice: %s. Host threads: %u.\n\n", device.c_str(),
                std::thread::hardware_concurrency());
    print_table(benchmarks.columns);
    if (!json_file.empty()) {
        write_json(json_file, {argv[0], device, benchmarks.columns, all_readings});
    }
    return failures == 0 ? 0 : 1;
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}

} // namespace bench
