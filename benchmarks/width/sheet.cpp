#include "sheet.hpp"

#include <common/table.hpp>

#include <algorithm>
#include <map>
#include <vector>

namespace bench::width {
namespace {

using namespace std::chrono_literals;

constexpr auto time_for_a_row = 30ms;
constexpr std::size_t listed_gaps = 20;

struct gap {
    double ratio = 0;
    std::string description;
};

std::map<std::string, gap> worst_by_call;

/// Each sample repeats the work for long enough that reading the clock does not count.
contender batched(const char* name, const repeated& work) {
    constexpr double shortest_sample = 5000;
    work(1);
    std::size_t times = 1;
    while (!quick() && nanoseconds_for([&] { work(times); }) < shortest_sample && times < 4096) {
        times *= 2;
    }
    return {name, [&work, times] {
                return nanoseconds_for([&] { work(times); }) / static_cast<double>(times);
            }};
}

readings measure(const std::vector<contender>& contenders) {
    if (!quick()) {
        return interleave(contenders, time_for_a_row);
    }
    // There are too many rows for even the shortest turns.
    readings times;
    for (const contender& each : contenders) {
        times[each.name] = each.sample();
    }
    return times;
}

} // namespace

void sheet::compare(const std::string& call, const repeated& ours, const baseline& theirs) {
    add(call, measure({batched("umem", ours), batched("baseline", theirs.work)}), theirs.name);
}

void sheet::time(const std::string& call, const repeated& ours) {
    add(call, measure({batched("umem", ours)}), "nothing");
}

void sheet::add(const std::string& call, const readings& times, const std::string& beside) {
    const std::string work = bytes_ == 0 ? call : call + ", " + format_bytes(bytes_);
    const std::string ours = format_reading(times, "umem");
    const std::string theirs = format_reading(times, "baseline");
    figures_[work] = times.at("umem");

    std::string ratio_cell = no_figure;
    if (times.contains("baseline")) {
        figures_[work + " (baseline)"] = times.at("baseline");
        const double ratio = times.at("umem") / times.at("baseline");
        ratio_cell = format_number(ratio, ratio < 0.01 ? 5 : 2) + "×";
        if (gap& worst = worst_by_call[backend_ + call]; ratio > worst.ratio) {
            worst = {ratio, backend_ + ", " + policy_ + ": " + work + " takes " + ours + ", and " +
                                beside + " " + theirs};
        }
    }
    add_row({backend_, policy_, work, beside, ours, theirs, ratio_cell}, {});
}

void note_worst_gaps() {
    std::multimap<double, std::string, std::greater<>> ranking;
    for (const auto& [call, worst] : worst_by_call) {
        ranking.emplace(worst.ratio, worst.description);
    }
    for (std::size_t place = 1; const auto& [ratio, description] : ranking) {
        add_note("Gap " + std::to_string(place) + ", " + format_number(ratio, 2) + "×. " +
                 description + ".");
        if (place++ == listed_gaps) {
            break;
        }
    }
}

} // namespace bench::width
