// Entering and exiting a range that is present, beside LLVM's design: an ordered set and one lock.
#include "benchmarks.hpp"

#include <common/thread_team.hpp>
#include <common/umem_setup.hpp>
#include <umem/map_table.hpp>

#include <iterator>
#include <mutex>
#include <random>
#include <set>
#include <stdexcept>

namespace bench {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t range_bytes = 256;

class locked_set {
public:
    void add(const char* host) { entries_.insert({host, host + range_bytes}); }

    const char* enter(const char* host, std::size_t bytes) {
        const std::lock_guard lock(mutex_);
        const entry& found = containing(host, bytes);
        ++found.count;
        return found.begin;
    }

    void exit(const char* host, std::size_t bytes) {
        const std::lock_guard lock(mutex_);
        if (--containing(host, bytes).count == 0) {
            throw std::runtime_error("an entry lost its last count");
        }
    }

private:
    struct entry {
        bool operator<(const entry& other) const { return begin < other.begin; }

        const char* begin;
        const char* end;
        mutable std::uint64_t count = 1;
    };

    [[nodiscard]] const entry& containing(const char* host, std::size_t bytes) const {
        const auto above = entries_.upper_bound({host, host});
        if (above == entries_.begin() || host + bytes > std::prev(above)->end) {
            throw std::runtime_error("a range is not present");
        }
        return *std::prev(above);
    }

    std::mutex mutex_;
    std::set<entry> entries_;
};

struct table_work {
    std::string name;
    std::string label;
    std::size_t used_ranges;
    std::size_t starts; ///< How many places in each range a use may start at.
};

readings measure_table(const table_work& work, std::size_t threads) {
    const std::size_t ranges = scaled(100'000);
    const std::vector<char> host(ranges * range_bytes);
    const umem_setup<umem::AutoZeroCopy> setup{{}, {.zero_copy = umem::zero_copy_mode::forbid}};
    const auto table = umem::make_map_table(setup.heap).value();
    locked_set set;
    for (std::size_t index = 0; index < ranges; ++index) {
        table.enter(setup.queue, &host[index * range_bytes], range_bytes, umem::map::alloc).value();
        set.add(&host[index * range_bytes]);
    }

    const std::size_t bytes = range_bytes / work.starts;
    const std::size_t used = std::min(work.used_ranges, ranges);
    std::vector<std::vector<const char*>> plans(threads);
    std::mt19937_64 random(1);
    for (std::vector<const char*>& plan : plans) {
        plan.resize(scaled(131'072) / threads);
        std::ranges::generate(plan, [&] {
            const std::size_t range = random() % used * (ranges / used);
            return &host[(range * range_bytes) + (random() % work.starts * bytes)];
        });
    }

    thread_team team{threads};
    const auto time_pairs = [&](auto enter_and_exit) {
        const double elapsed = team.run(
            [&](std::size_t thread) { std::ranges::for_each(plans[thread], enter_and_exit); });
        return elapsed / static_cast<double>(plans[0].size());
    };
    const auto ours = [&](const char* begin) {
        table.enter(setup.queue, begin, bytes, umem::map::tofrom).value();
        table.exit(setup.queue, begin, bytes, umem::map::tofrom).value();
    };
    const auto theirs = [&](const char* begin) {
        set.enter(begin, bytes);
        set.exit(begin, bytes);
    };
    readings times = interleave({{"umem", [&] { return time_pairs(ours); }},
                                 {"baseline", [&] { return time_pairs(theirs); }}},
                                400ms);
    if (table.size() != ranges || table.find(host.data()).value().dynamic_count != 1) {
        throw std::runtime_error("the table lost count");
    }
    add_comparison("enter + exit " + work.label + ", " + format_count(ranges) + " entries, " +
                       std::to_string(threads) + (threads == 1 ? " thread" : " threads"),
                   "a locked set", times,
                   {faster_by(2, times.at("umem"), times.at("baseline"), "the set")});
    return times;
}

} // namespace

void add_map_table_benchmarks() {
    for (const table_work& work :
         {table_work{"any", "any range", 100'000, 1}, table_work{"few", "one of 16 ranges", 16, 1},
          table_work{"parts", "any eighth of a range", 100'000, 8}}) {
        for (const std::size_t threads : {1U, 16U}) {
            add_benchmark("map_table/" + work.name + "/" + std::to_string(threads),
                          [=] { return measure_table(work, threads); });
        }
    }
}

} // namespace bench
