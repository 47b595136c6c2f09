// Compares what a job costs for each item at two sizes.
#pragma once

#include <common/table.hpp>
#include <pool/new_counter.hpp>

#include <algorithm>
#include <ctime>
#include <string>
#include <vector>

namespace bench {

/// The phases of one run of a job: the calling thread's processor time in each, and the host
/// memory that it then holds.
class phases {
public:
    struct cost {
        std::string name;
        double nanoseconds;
        double held_bytes;
    };

    void time(const char* name, const auto& work) {
        const double begun = thread_nanoseconds();
        work();
        const double spent = thread_nanoseconds() - begun;
        costs.push_back({name, spent, std::max(0.0, static_cast<double>(memory_.bytes()))});
    }

    /// Times `work(item)` on each of `items`.
    void time_each(const char* name, auto&& items, const auto& work) {
        time(name, [&] {
            for (auto&& item : items) {
                work(item);
            }
        });
    }

    std::vector<cost> costs;

private:
    static double thread_nanoseconds() {
        timespec now{};
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
        return (static_cast<double>(now.tv_sec) * 1e9) + static_cast<double>(now.tv_nsec);
    }

    new_counter memory_;
};

using job = void (*)(std::size_t count, phases& run);

/// Each phase's least time in a few runs, and its memory, both for one item.
inline std::vector<phases::cost> cost_of_an_item(job work, std::size_t count) {
    std::vector<phases::cost> least;
    for (int repeat = 0; repeat < (quick() ? 1 : 3); ++repeat) {
        phases run;
        work(count, run);
        least = least.empty() ? run.costs : least;
        for (std::size_t index = 0; index < least.size(); ++index) {
            least[index].nanoseconds =
                std::min(least[index].nanoseconds, run.costs[index].nanoseconds);
        }
    }
    for (phases::cost& phase : least) {
        phase.nanoseconds /= static_cast<double>(count);
        phase.held_bytes /= static_cast<double>(count);
    }
    return least;
}

inline double most_held(const std::vector<phases::cost>& costs) {
    return std::ranges::max(costs, {}, &phases::cost::held_bytes).held_bytes;
}

/// Runs `work` on `most` items and on a tenth of them. Quadratic work would cost ten times as much
/// for each; outgrowing the caches can cost three times. A phase of a few nanoseconds an item is
/// mostly the system taking pages back, and is not judged.
inline void add_growth_benchmark(const std::string& name, std::size_t most, job work) {
    constexpr double least_judged = 5;
    add_benchmark(name, [=] {
        const std::size_t usual = quick() ? 8 : most / 10;
        const std::vector<phases::cost> small = cost_of_an_item(work, usual);
        const std::vector<phases::cost> large = cost_of_an_item(work, 10 * usual);
        double total = 0;
        for (std::size_t index = 0; index < large.size(); ++index) {
            const phases::cost& few = small[index];
            const phases::cost& many = large[index];
            std::vector<verdict> verdicts;
            if (many.nanoseconds >= least_judged) {
                verdicts.push_back(at_most(3, many.nanoseconds, few.nanoseconds, "the time"));
            }
            if (index == 0) {
                verdicts.push_back(at_most(1.5, most_held(large), most_held(small), "the memory"));
            }
            add_row({format_count(10 * usual) + " " + name, many.name, format_time(few.nanoseconds),
                     format_time(many.nanoseconds), format_bytes(few.held_bytes),
                     format_bytes(many.held_bytes)},
                    verdicts);
            total += many.nanoseconds;
        }
        return readings{{"umem", total}};
    });
}

} // namespace bench
