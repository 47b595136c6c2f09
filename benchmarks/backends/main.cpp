// Whether the pool and a submit cost the same on HIP and Level Zero as on OpenCL.
#include "entrants.hpp"

#include <common/opencl_sessions.hpp>

#include <map>

namespace bench::backends {
namespace {

using namespace std::chrono_literals;
using entrants = std::map<std::string, entrant>;

entrants enter_others() {
    entrants others;
    [[maybe_unused]] const auto try_to_enter = [&](const std::string& backend, entrant (*enter)()) {
        try {
            add_note(backend + " is " + others.emplace(backend, enter()).first->second.device +
                     ".");
        } catch (const std::runtime_error& failure) {
            add_note(backend + " is left out: " + failure.what() + ".");
        }
    };
#ifdef UMEM_HAS_HIP
    try_to_enter("HIP", enter_hip);
#endif
#ifdef UMEM_HAS_LEVEL_ZERO
    try_to_enter("Level Zero", enter_level_zero);
#endif
    return others;
}

readings compare(const contender& on_opencl, const entrants& others) {
    std::vector<contender> contenders{{"OpenCL", on_opencl.sample}};
    for (const auto& [backend, other] : others) {
        for (const contender& each : other.contenders) {
            if (each.name == on_opencl.name) {
                contenders.push_back({backend, each.sample});
            }
        }
    }
    readings times = interleave(contenders, 600ms);
    std::vector<verdict> verdicts;
    for (const auto& [backend, time] : times) {
        if (backend != "OpenCL") {
            verdicts.push_back(at_most(1.1, time, times.at("OpenCL"), "on " + backend));
        }
    }
    add_row({on_opencl.name, format_reading(times, "OpenCL"), format_reading(times, "HIP"),
             format_reading(times, "Level Zero")},
            verdicts);
    return times;
}

readings compare_all() {
    const entrants others = enter_others();
    readings all;
    for (const contender& on_opencl : enter_opencl().contenders) {
        for (const auto& [backend, time] : compare(on_opencl, others)) {
            all[backend + " " + on_opencl.name] = time;
        }
    }
    return all;
}

} // namespace
} // namespace bench::backends

int main(int argc, char** argv) {
    return bench::run(
        argc, argv,
        {.columns = {"Work", "OpenCL", "HIP", "Level Zero"},
         .open_device = [] { return bench::session().name(); },
         .add_benchmarks = [] { bench::add_benchmark("backends", bench::backends::compare_all); }});
}
