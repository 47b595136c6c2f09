// Memory held from the driver, against the most that the program ever had live.
#include "benchmarks.hpp"
#include "live_blocks.hpp"
#include "pool_table.hpp"
#include "pools.hpp"

#include <deque>
#include <numeric>

namespace bench {
namespace {

/// Allocate `slots` blocks, churn them, and free them.
struct phase {
    std::size_t slots;
    size_range sizes;
    std::size_t steps;
};

struct history {
    std::string name;
    std::string label;
    std::vector<phase> phases;
    std::size_t keep_one_in = 0; ///< If not zero, these blocks outlive their phase.

    [[nodiscard]] bool keeps(std::size_t slot) const {
        return keep_one_in != 0 && slot % keep_one_in == keep_one_in - 1;
    }
};

/// Counts bytes as they were asked for, so a pool's rounding counts against it.
std::size_t peak_live_bytes(const history& work, const std::vector<churn_plan>& plans) {
    std::size_t live = 0;
    std::size_t peak = 0;
    for (const churn_plan& plan : plans) {
        std::vector<std::uint32_t> sizes = plan.first_sizes;
        live = std::accumulate(sizes.begin(), sizes.end(), live);
        peak = std::max(peak, live);
        for (const churn_step& step : plan.steps) {
            live = live - std::exchange(sizes[step.slot], step.bytes) + step.bytes;
            peak = std::max(peak, live);
        }
        for (std::size_t slot = 0; slot < sizes.size(); ++slot) {
            live -= work.keeps(slot) ? 0 : sizes[slot];
        }
    }
    return peak;
}

/// The most that the pool holds at the end of any phase's churn.
template <class Pool>
std::size_t most_reserved(const std::shared_ptr<Pool>& pool, const history& work,
                          const std::vector<churn_plan>& plans) {
    std::size_t most = 0;
    std::deque<live_blocks<Pool>> generations;
    for (const churn_plan& plan : plans) {
        live_blocks<Pool>& blocks = generations.emplace_back(pool, plan.first_sizes);
        blocks.replace(plan.steps);
        blocks.verify_distinct();
        most = std::max(most, pool->reserved_bytes());
        for (std::size_t slot = 0; slot < plan.first_sizes.size(); ++slot) {
            if (!work.keeps(slot)) {
                blocks.release(slot);
            }
        }
    }
    return most;
}

readings measure(const history& work) {
    std::vector<churn_plan> plans;
    plans.reserve(work.phases.size());
    for (const phase& each : work.phases) {
        plans.push_back(
            plan_churn(scaled(each.slots), each.sizes, scaled(each.steps), plans.size() + 1));
    }

    const auto peak_live = static_cast<double>(peak_live_bytes(work, plans));
    readings figures{{"peak_live_bytes", peak_live}};
    for_each_pool([&](const std::string& name, const auto& pool) {
        if constexpr (requires { pool->reserved_bytes(); }) {
            figures[name + "_bytes"] = static_cast<double>(most_reserved(pool, work, plans));
        }
    });

    const double reserved = figures.at("umem_bytes");
    const double allowed = 1.3 * peak_live + 16 * mib;
    add_pool_row("reserved after " + work.label, figures,
                 {{format_number(reserved / peak_live, 2) + "× the peak of " +
                       format_bytes(peak_live) + " live",
                   "at most " + format_bytes(allowed), reserved <= allowed}},
                 "_bytes");
    add_note("Reserved memory is the most held at the end of any phase. It may be 1.3× the peak "
             "of live bytes, counted as requested, plus 16 MiB.");
    return figures;
}

std::vector<history> histories() {
    // Each phase has about 128 MiB live, in sizes that the one before did not use.
    const std::vector<phase> phases{
        {400'000, {64, kib}, 400'000},        {384, {64 * kib, mib}, 20'000},
        {32'768, {4 * kib, 4 * kib}, 65'536}, {24, {mib, 16 * mib}, 200},
        {6000, {5 * kib, 64 * kib}, 100'000}, {400'000, {64, kib}, 400'000},
    };
    return {
        {"small_churn",
         "2,000,000 replacements of 64 B to 64 KiB",
         {{16'384, {64, 64 * kib}, 2'000'000}}},
        {"large_churn", "500,000 replacements of 64 B to 16 MiB", {{256, {64, 16 * mib}, 500'000}}},
        {"phases", "six phases of different sizes", phases},
        {"phases_with_survivors", "six phases that one block in 1,000 outlives", phases, 1000},
    };
}

} // namespace

void add_reserved_memory_benchmarks() {
    for (const history& each : histories()) {
        add_benchmark("reserved/" + each.name, [each] { return measure(each); });
    }
}

} // namespace bench
