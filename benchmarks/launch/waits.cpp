// The round trip of one 4 KiB block, through the other ways to wait and on other queues.
#include "benchmarks.hpp"
#include "floor_trips.hpp"

#include <common/table.hpp>
#include <common/umem_setup.hpp>

#include <optional>

namespace bench {
namespace {

using namespace std::chrono_literals;
using queue = umem::queue<umem::opencl>;

enum class queues : std::uint8_t { one, two, out_of_order };

struct wait_case {
    const char* name;
    const char* label;
    void (*wait)(const queue&);
    queues adopted = queues::one;
};

void finish(const queue& on) {
    on.finish().value();
}

void poll_event(const queue& on) {
    const auto end = on.record().value();
    while (end.status().value() != umem::event_status::done) {
    }
}

void run_host_task(const queue& on) {
    on.host_task([] {}).value();
    finish(on);
}

readings measure_wait(const wait_case& each) {
    const umem_setup<> setup;
    std::optional<queue> second;
    if (each.adopted != queues::one) {
        const auto order = each.adopted == queues::two ? support::queue_order::in_order
                                                       : support::queue_order::out_of_order;
        second = setup.device.adopt(session().make_queue(order).get()).value();
    }
    const queue& on = each.adopted == queues::out_of_order ? *second : setup.queue;
    void* block = setup.heap.allocate(4 * kib).value();
    echo_kernel echo{session()};
    floor_trips floor{setup.queue.native(), 4 * kib};

    const auto trip = [&] {
        on.submit([&] { return echo.launch(on.native(), block); }).value();
        each.wait(on);
    };
    readings times = interleave(
        {{"umem", [&] { return echo.time_trip(block, trip); }}, {"floor", std::ref(floor)}}, 300ms);
    add_row({"1 × 4 KiB", each.label, format_reading(times, "umem"), format_reading(times, "floor"),
             no_figure},
            {});
    return times;
}

} // namespace

void add_wait_benchmarks() {
    for (const wait_case& each : {
             wait_case{"guard", "a guard waits",
                       [](const queue& on) { const umem::sync_guard guard{on}; }},
             wait_case{"event", "an event is waited for",
                       [](const queue& on) { on.record().value().wait().value(); }},
             wait_case{"poll", "an event is polled", poll_event},
             wait_case{"host_task", "a host task follows", run_host_task},
             wait_case{"two_queues", "one of two queues", finish, queues::two},
             wait_case{"out_of_order", "an out-of-order queue", finish, queues::out_of_order},
         }) {
        add_benchmark(std::string("wait/") + each.name, [each] { return measure_wait(each); });
    }
}

} // namespace bench
