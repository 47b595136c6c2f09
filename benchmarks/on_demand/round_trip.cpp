// A host store, a launch and a host read: through a small buffer, and on a checked heap.
#include "buffer_echoes.hpp"
#include "by_hand.hpp"
#include <launch/floor_trips.hpp>

#include <support/umem_memory.hpp>

namespace bench {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t trip_bytes = 4 * kib;

class copying_trips {
public:
    explicit copying_trips(cl_command_queue queue) : queue_(queue) {}

    double operator()() {
        return echo_.time_trip(pinned_.data(), [&] {
            copy_by_hand(queue_, CL_FALSE, block_.data(), pinned_.data(), trip_bytes);
            support::check(echo_.launch(queue_, block_.data()), "launching echo");
            copy_by_hand(queue_, CL_TRUE, pinned_.data(), block_.data(), trip_bytes);
        });
    }

private:
    echo_kernel echo_{session()};
    cl_command_queue queue_;
    support::svm_block block_{session().context(), trip_bytes};
    pinned_words pinned_{queue_, trip_bytes};
};

readings measure_buffer_trip() {
    buffer_echoes setup;
    const word_buffer words = setup.make(trip_bytes);
    copying_trips copying{setup.native_queue.get()};
    floor_trips mapping{setup.native_queue.get(), trip_bytes};
    readings times =
        interleave({{"umem", [&] { return nanoseconds_for([&] { setup.trip(words); }); }},
                    {"floor_copy", std::ref(copying)},
                    {"floor_map", std::ref(mapping)}},
                   1s);
    add_comparison("write, launch on and read a buffer of 4 KiB", times.at("umem"),
                   best_floor(times), "the floor");
    return times;
}

class block_trips {
public:
    block_trips(std::size_t live_blocks, bool checked) : memory_(session(), {.checked = checked}) {
        for (std::size_t index = 0; index < live_blocks; ++index) {
            block_ = memory_.allocate(trip_bytes);
        }
    }

    double operator()() {
        return echo_.time_trip(block_, [&] {
            memory_.submit([&] { return echo_.launch(memory_.queue(), block_); });
            memory_.finish();
        });
    }

private:
    echo_kernel echo_{session()};
    support::umem_memory memory_;
    void* block_ = nullptr;
};

readings measure_checked_trip(std::size_t live_blocks) {
    if (const auto offered =
            umem::make_heap<umem::CoarseGrainMapped>(umem_queue{}.device, {.checked = true});
        !offered && offered.error().code() == umem::errc::unsupported) {
        add_note("No checked heap was timed: " + std::string(offered.error().message()));
        return {};
    }
    block_trips checked{live_blocks, true};
    block_trips plain{live_blocks, false};
    readings times =
        interleave({{"umem", std::ref(checked)}, {"unchecked", std::ref(plain)}}, 600ms);
    add_comparison("round trip on a checked heap of " + format_count(live_blocks) + " × 4 KiB",
                   times.at("umem"), times.at("unchecked"), "unchecked");
    return times;
}

} // namespace

void add_round_trip_benchmarks() {
    add_benchmark("round_trip/buffer", measure_buffer_trip);
    for (const std::size_t blocks : {1U, 1000U}) {
        add_benchmark("round_trip/checked/" + std::to_string(blocks),
                      [blocks] { return measure_checked_trip(blocks); });
    }
}

} // namespace bench
