// Finding the owner of an interior pointer: device.find beside umfPoolByPtr.
#include "benchmarks.hpp"
#include "live_blocks.hpp"
#include "pool_table.hpp"
#include "pools.hpp"
#include <common/thread_team.hpp>

namespace bench {
namespace {

using namespace std::chrono_literals;

template <class Pool>
class lookups {
public:
    lookups(const std::shared_ptr<Pool>& pool, const churn_plan& plan)
        : pool_(pool), blocks_(pool, plan.first_sizes) {
        for (const churn_step& step : plan.steps) {
            const std::size_t offset = step.bytes % plan.first_sizes[step.slot];
            pointers_.push_back(static_cast<const char*>(blocks_[step.slot]) + offset);
        }
    }

    double time_on(thread_team& team) {
        const double elapsed = team.run([this](std::size_t) {
            Pool& pool = *pool_;
            for (const void* pointer : pointers_) {
                if (!pool.owns(pointer)) {
                    throw std::runtime_error("a pointer into a live block was not found");
                }
            }
        });
        return elapsed / static_cast<double>(pointers_.size());
    }

private:
    std::shared_ptr<Pool> pool_;
    live_blocks<Pool> blocks_;
    std::vector<const void*> pointers_;
};

readings measure_lookups() {
    // Half the hardware threads, since two readers on one core would slow each other anyway.
    const std::size_t readers = std::clamp(std::thread::hardware_concurrency() / 2, 2U, 16U);
    const churn_plan plan = plan_churn(scaled(4096), {64, 64 * kib}, scaled(131'072));
    thread_team alone{1};
    thread_team together{readers};

    std::vector<contender> contenders;
    for_each_pool([&]<class Pool>(const std::string& name, const std::shared_ptr<Pool>& pool) {
        if constexpr (requires { pool->owns(nullptr); }) {
            const auto work = std::make_shared<lookups<Pool>>(pool, plan);
            contenders.push_back({name, [work, &alone] { return work->time_on(alone); }});
            contenders.push_back(
                {name + "_together", [work, &together] { return work->time_on(together); }});
        }
    });

    readings times = interleave(contenders, 1s);
    add_pool_row("interior lookup among 4,096 blocks", times, faster_than_umf_by(2, times));
    add_pool_row("interior lookup on " + std::to_string(readers) + " threads at once", times,
                 {at_most(1.5, times.at("umem_together"), times.at("umem"), "its time alone")},
                 "_together");
    return times;
}

} // namespace

void add_lookup_benchmarks() {
    add_benchmark("lookup", measure_lookups);
}

} // namespace bench
