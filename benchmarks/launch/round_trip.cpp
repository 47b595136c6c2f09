// One round trip: a host store, a launch, a wait and a host read.
#include "benchmarks.hpp"
#include "floor_trips.hpp"
#include "heap_shape.hpp"
#include <common/echo.hpp>

#include <support/known_fix.hpp>

#include <algorithm>
#include <optional>
#include <set>

namespace bench {
namespace {

using namespace std::chrono_literals;

/// Beyond this the known fix takes minutes to set up and seconds for each trip.
constexpr std::size_t known_fix_block_limit = 4096;

class umem_trips {
public:
    explicit umem_trips(const heap_shape& shape) : blocks_(populate(setup_, shape)) {}

    [[nodiscard]] const std::vector<live_block>& blocks() const { return blocks_; }
    [[nodiscard]] cl_command_queue queue() const { return setup_.native_queue.get(); }

    double without_list(void* block) {
        return echo_.time_trip(block, [&] {
            setup_.queue.submit([&] { return echo_.launch(queue(), block); }).value();
            setup_.queue.finish().value();
        });
    }

    double naming(void* block) {
        return echo_.time_trip(block, [&] {
            setup_.queue
                .submit({umem::read_write(block)}, [&] { return echo_.launch(queue(), block); })
                .value();
            setup_.queue.finish().value();
        });
    }

private:
    echo_kernel echo_{session()};
    umem_setup<> setup_;
    std::vector<live_block> blocks_;
};

/// The known fix keeps nothing of a freed block, so it needs only the live ones.
class known_fix_trips {
public:
    explicit known_fix_trips(const std::vector<live_block>& blocks) {
        for (const live_block& block : blocks) {
            block_ = fix_.allocate(block.bytes);
        }
    }

    double operator()() {
        return echo_.time_trip(block_, [&] {
            fix_.submit([&] { return echo_.launch(fix_.queue(), block_); });
            fix_.finish();
        });
    }

private:
    echo_kernel echo_{peer_session()};
    support::known_fix fix_{peer_session()};
    void* block_ = nullptr;
};

/// Even steps reach the large slabs; doubling steps reach the small ones that a heap starts with.
std::set<std::size_t> sample_indices(std::size_t count) {
    constexpr std::size_t even_samples = 512;
    std::set<std::size_t> indices{count - 1};
    for (std::size_t sample = 0; sample < even_samples; ++sample) {
        indices.insert(sample * count / even_samples);
    }
    for (std::size_t index = 1; index < count; index *= 2) {
        indices.insert(index);
    }
    return indices;
}

/// A knock-out in rounds of growing length, so that a noisy trip cannot hide the slowest block.
live_block slowest_block(umem_trips& trips) {
    struct candidate {
        live_block block;
        std::vector<double> samples;
    };
    std::vector<candidate> candidates;
    for (const std::size_t index : sample_indices(trips.blocks().size())) {
        candidates.push_back({trips.blocks()[index], {}});
    }
    for (std::size_t passes = 3; candidates.size() > 1; passes *= 2) {
        for (std::size_t pass = 0; pass < passes; ++pass) {
            for (candidate& each : candidates) {
                each.samples.push_back(trips.naming(each.block.pointer));
            }
        }
        std::ranges::sort(candidates, std::greater{},
                          [](const candidate& each) { return median(each.samples); });
        candidates.resize((candidates.size() + 3) / 4);
    }
    return candidates.front().block;
}

struct target {
    std::optional<double> times_floor = std::nullopt;
    double faster_than_known_fix = 1;
};

struct round_trip_case {
    heap_shape shape;
    target without_list;
    target naming_one;
};

void report(const heap_shape& shape, const std::string& launch, const target& goal,
            const readings& times, const std::string& ours) {
    std::vector<verdict> verdicts;
    if (goal.times_floor) {
        verdicts.push_back(
            at_most(*goal.times_floor, times.at(ours), times.at("floor"), "the floor"));
    }
    if (times.contains("known_fix")) {
        verdicts.push_back(faster_by(goal.faster_than_known_fix, times.at(ours),
                                     times.at("known_fix"), "the known fix"));
    }
    add_row({shape.label, launch, format_reading(times, ours), format_reading(times, "floor"),
             format_reading(times, "known_fix")},
            verdicts);
}

readings measure(const round_trip_case& each) {
    umem_trips trips{each.shape};
    const live_block slowest = slowest_block(trips);
    // The same queue as umem's: two queues of one device can differ by more than the target.
    floor_trips floor{trips.queue(), slowest.bytes};
    std::vector<contender> contenders{{"umem", [&] { return trips.without_list(slowest.pointer); }},
                                      {"umem_named", [&] { return trips.naming(slowest.pointer); }},
                                      {"floor", std::ref(floor)}};
    std::optional<known_fix_trips> known_fix;
    if (trips.blocks().size() <= known_fix_block_limit) {
        contenders.push_back({"known_fix", std::ref(known_fix.emplace(trips.blocks()))});
    }

    readings times = interleave(contenders, 1s);
    report(each.shape, "no use list", each.without_list, times, "umem");
    report(each.shape, "names one", each.naming_one, times, "umem_named");
    add_note("Round trips are medians. \"Names one\" is the slowest of up to about 500 blocks "
             "sampled across the heap, and the floor moves one block of that size.");
    return times;
}

std::vector<round_trip_case> cases() {
    const target near_floor{.times_floor = 1.1};
    const target within_three_floors{.times_floor = 3};
    const size_range small{64, 64 * kib};
    return {
        {equal_blocks(1, 4 * kib), near_floor, near_floor},
        {equal_blocks(16, 4 * kib), {}, within_three_floors},
        {equal_blocks(256, 4 * kib), {.faster_than_known_fix = 30}, within_three_floors},
        {equal_blocks(4096, 4 * kib), {.faster_than_known_fix = 60}, within_three_floors},
        {equal_blocks(100'000, 4 * kib), {}, within_three_floors},
        {equal_blocks(64, mib), {}, {}},
        {equal_blocks(16, 16 * mib), {}, near_floor},
        {{"mixed", "512 of 64 B to 4 MiB", 512, {64, 4 * mib}}, {}, {}},
        {{"churned_dense", "1,024 of 64 B to 64 KiB, after churn", 1024, small, 500'000}, {}, {}},
        {{"churned_64_left", "64 scattered survivors of 16,384", 16'384, small, 500'000, 64},
         {},
         {}},
        {{"churned_4_left", "4 scattered survivors of 16,384", 16'384, small, 500'000, 4}, {}, {}},
    };
}

} // namespace

void add_round_trip_benchmarks() {
    for (const round_trip_case& each : cases()) {
        add_benchmark("round_trip/" + each.shape.name, [each] { return measure(each); });
    }
}

} // namespace bench
