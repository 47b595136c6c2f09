// umem's own time in a submit that moves nothing: the callable makes no driver call.
#include "benchmarks.hpp"
#include "heap_shape.hpp"
#include <common/echo.hpp>

namespace bench {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t submits = 1000;
constexpr double limit_ns = 100;

class submit_runs {
public:
    explicit submit_runs(const heap_shape& shape) {
        const std::vector<live_block> blocks = populate(setup_, shape);
        for (std::size_t index = 0; index < submits; ++index) {
            spread_.push_back(blocks[index * blocks.size() / submits].pointer);
        }
    }

    double without_list() {
        return time_run([&](std::size_t, auto callable) { return setup_.queue.submit(callable); });
    }

    double naming_one() {
        return time_run([&](std::size_t, auto callable) { return submit_naming(0, callable); });
    }

    double naming_each_in_turn() {
        return time_run(
            [&](std::size_t index, auto callable) { return submit_naming(index, callable); });
    }

private:
    umem::result<void> submit_naming(std::size_t index, auto callable) {
        return setup_.queue.submit({umem::read_write(spread_[index])}, callable);
    }

    double time_run(auto submit) {
        std::size_t calls = 0;
        const auto submit_all = [&] {
            for (std::size_t index = 0; index < submits; ++index) {
                submit(index, [&] {
                    ++calls;
                    return cl_int{CL_SUCCESS};
                }).value();
            }
        };

        double elapsed = 0;
        echo_.time_trip(spread_[0], [&] {
            submit_all(); // This pass moves the memory, so that the timed one moves nothing.
            elapsed = nanoseconds_for(submit_all);
            submit(0, [&] { return echo_.launch(setup_.native_queue.get(), spread_[0]); }).value();
            setup_.queue.finish().value();
        });
        if (calls != 2 * submits) {
            throw std::runtime_error("a submit did not run its callable exactly once");
        }
        return elapsed / submits;
    }

    echo_kernel echo_{session()};
    umem_setup<> setup_;
    std::vector<void*> spread_; ///< One block for each submit, from all over the heap.
};

readings measure(const heap_shape& shape) {
    submit_runs runs{shape};
    readings times = interleave({{"umem", [&] { return runs.without_list(); }},
                                 {"umem_named", [&] { return runs.naming_one(); }},
                                 {"umem_in_turn", [&] { return runs.naming_each_in_turn(); }}},
                                400ms);
    const auto report = [&](const std::string& launch, const std::string& name) {
        const std::string time = format_reading(times, name);
        add_row(
            {shape.label + ", 1,000 submits, one wait", launch, time, no_figure, no_figure},
            {{time + " a submit", "under " + format_time(limit_ns), times.at(name) < limit_ns}});
    };
    report("no use list", "umem");
    report("names one", "umem_named");
    if (shape.blocks > 1) {
        report("names another each time", "umem_in_turn");
    }
    return times;
}

} // namespace

void add_submit_cost_benchmarks() {
    for (const std::size_t count : {1U, 4096U, 100'000U}) {
        const heap_shape shape = equal_blocks(count, 4 * kib);
        add_benchmark("submit_cost/" + shape.name, [shape] { return measure(shape); });
    }
}

} // namespace bench
