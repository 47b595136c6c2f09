// The time of a free and an allocation, on one thread or many.
#include "benchmarks.hpp"
#include "live_blocks.hpp"
#include "pool_table.hpp"
#include "pools.hpp"
#include "svm_allocator_pool.hpp"
#include <common/thread_team.hpp>

#include <cmath>

namespace bench {
namespace {

using namespace std::chrono_literals;

struct churn_work {
    std::size_t slots; ///< For each thread.
    size_range sizes;
    std::size_t threads = 1;
    bool shared_slots = false;  ///< Any thread may replace any block.
    std::size_t hot_slots = 0;  ///< If not zero, only this many are ever replaced.
    std::size_t steps = 65'536; ///< In a sample: enough that it includes the rare slow calls.
    bool with_svm_allocator = false;
};

std::vector<churn_plan> plan_for_each_thread(const churn_work& work) {
    const std::size_t slots = scaled(work.slots) * (work.shared_slots ? work.threads : 1);
    std::vector<churn_plan> plans;
    for (std::size_t thread = 0; thread < work.threads; ++thread) {
        plans.push_back(plan_churn(slots, work.sizes, scaled(work.steps), thread + 1));
        if (work.hot_slots != 0) {
            const auto spacing = static_cast<std::uint32_t>(slots / scaled(work.hot_slots));
            for (churn_step& step : plans.back().steps) {
                step.slot -= step.slot % spacing;
            }
        }
    }
    return plans;
}

/// Sets up one workload on every pool and holds what their samples need.
class churn_race {
public:
    churn_race(const churn_work& work, const std::string& suffix = "")
        : work_(work), plans_(plan_for_each_thread(work)), team_(work.threads) {
        for_each_pool(
            [&](const std::string& name, const auto& pool) { enter(name + suffix, pool, plans_); });
        if (!work.with_svm_allocator) {
            return;
        }
        if (const auto pool = svm_allocator_pool::load()) {
            // It has no cache to warm and takes milliseconds a call, so it gets short samples and
            // few live blocks, which only helps it.
            churn_work light = work;
            light.slots = std::min<std::size_t>(work.slots, 256);
            light.steps = 32;
            light_plans_ = plan_for_each_thread(light);
            enter("svm_allocator", pool, light_plans_);
        } else {
            add_note("cl::SVMAllocator is missing: CL/opencl.hpp was not found.");
        }
    }

    [[nodiscard]] const std::vector<contender>& contenders() const { return contenders_; }

    void verify() const {
        for (const auto& check : checks_) {
            check();
        }
    }

private:
    template <class Pool>
    void enter(const std::string& name, const std::shared_ptr<Pool>& pool,
               const std::vector<churn_plan>& plans) {
        std::vector<std::shared_ptr<live_blocks<Pool>>> blocks(work_.shared_slots ? 1
                                                                                  : work_.threads);
        team_.run([&](std::size_t thread) {
            if (thread < blocks.size()) {
                blocks[thread] =
                    std::make_shared<live_blocks<Pool>>(pool, plans[thread].first_sizes);
            }
        });
        for (const auto& each : blocks) {
            checks_.emplace_back([each] { each->verify_distinct(); });
        }

        const auto churn = [this, blocks, &plans](std::size_t thread) {
            const std::span sequence{plans[thread].steps};
            if (work_.shared_slots) {
                blocks[0]->replace_shared(sequence);
            } else {
                blocks[thread]->replace(sequence);
            }
        };
        const auto steps = static_cast<double>(plans[0].steps.size());
        contenders_.push_back({name, [this, churn, steps] { return team_.run(churn) / steps; }});
    }

    churn_work work_;
    std::vector<churn_plan> plans_;
    std::vector<churn_plan> light_plans_;
    thread_team team_;
    std::vector<contender> contenders_;
    std::vector<std::function<void()>> checks_;
};

readings measure(const churn_work& work) {
    const churn_race race{work};
    readings times = interleave(race.contenders(), 1s);
    race.verify();
    add_note("Times are medians for one free and one allocation, or one lookup, as each thread "
             "sees them. UMF's better pool counts.");
    return times;
}

struct churn_case {
    std::string name;
    std::string label;
    churn_work work;
};

constexpr size_range small_sizes{64, 64 * kib};

/// Each must beat UMF, and once all have run, their geometric mean must be twice as fast.
void add_headline_benchmarks() {
    std::vector<churn_case> cases{
        {"one_block", "one 256 B block", {1, {256, 256}}},
        {"small", "4,096 live, 64 B to 64 KiB", {4096, small_sizes}},
        {"large", "256 live, 64 B to 16 MiB", {256, {64, 16 * mib}}},
        {"two_threads", "two threads, each 4,096 live, 64 B to 64 KiB", {4096, small_sizes, 2}},
    };
    const auto speedups = std::make_shared<readings>();
    for (churn_case& each : cases) {
        // On NVIDIA's driver it fails when threads use it, since their allocations overlap.
        each.work.with_svm_allocator = each.work.threads == 1;
        add_benchmark("churn/" + each.name, [each, speedups, count = cases.size()] {
            readings times = measure(each.work);
            add_pool_row(each.label, times, faster_than_umf_by(1, times));
            if (const auto umf = best_umf_time(times)) {
                (*speedups)[each.name] = *umf / times.at("umem");
            }
            if (speedups->size() == count) {
                double mean = 1;
                for (const auto& [name, speedup] : *speedups) {
                    mean *= std::pow(speedup, 1 / static_cast<double>(count));
                }
                add_pool_row("geometric mean of those four", {}, {faster_by(2, 1, mean, "UMF")});
            }
            return times;
        });
    }
}

void add_many_thread_benchmarks() {
    const churn_work own{.slots = 1024, .sizes = small_sizes, .threads = 16, .steps = 16'384};
    churn_work shared = own;
    shared.shared_slots = true;
    for (const churn_case& each :
         {churn_case{"16_threads", "16 threads, each 1,024 live, 64 B to 64 KiB", own},
          churn_case{"16_threads_shared", "16 threads, freeing each other's blocks", shared}}) {
        add_benchmark("churn/" + each.name, [each] {
            readings times = measure(each.work);
            add_pool_row(each.label, times, faster_than_umf_by(2, times));
            return times;
        });
    }
}

/// Replacing only 1,000 of the live blocks keeps the cache misses the same at every count, so any
/// growth there is the pool's own. Replacing any of them shows what the misses add.
readings measure_scaling(std::size_t live) {
    constexpr std::size_t few = 1000;
    constexpr size_range sizes{64, kib};
    const churn_race base{{.slots = few, .sizes = sizes}, "_base"};
    const churn_race hot{{.slots = live, .sizes = sizes, .hot_slots = few}};
    const churn_race any{{.slots = live, .sizes = sizes, .steps = std::max(live / 2, 64 * kib)},
                         "_any"};
    std::vector<contender> contenders;
    for (const churn_race* race : {&base, &hot, &any}) {
        contenders.insert(contenders.end(), race->contenders().begin(), race->contenders().end());
    }
    readings times = interleave(contenders, 500ms);
    hot.verify();
    any.verify();

    const std::string label = format_count(live) + " live, 64 B to 1 KiB, replacing ";
    add_pool_row(
        label + "1,000 of them", times,
        {at_most(1.5, times.at("umem"), times.at("umem_base"), "its time with 1,000 live")});
    add_pool_row(label + "any", times, {}, "_any");
    add_note("Cost may grow with the number of live blocks only by cache misses. That is judged "
             "where the same 1,000 blocks are replaced, with 1.5× allowed for their wider spread.");
    return times;
}

} // namespace

void add_churn_benchmarks() {
    add_headline_benchmarks();
    add_many_thread_benchmarks();
    add_benchmark("live_count/1000", [] {
        readings times = measure({1000, {64, kib}});
        add_pool_row("1,000 live, 64 B to 1 KiB, replacing any", times, {});
        return times;
    });
    for (const std::size_t live : {32'000U, 1'000'000U}) {
        add_benchmark("live_count/" + std::to_string(live),
                      [live] { return measure_scaling(live); });
    }
}

} // namespace bench
