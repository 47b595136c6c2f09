// What a launch costs with umem, with the known fix, and with hand-written maps.
#include "benchmarks.hpp"

#include <common/opencl_sessions.hpp>

int main(int argc, char** argv) {
    return bench::run(argc, argv,
                      {.columns = {"Live blocks", "Launch", "umem", "Floor", "Known fix"},
                       .open_device = bench::open_opencl_device,
                       .add_benchmarks = [] {
                           bench::add_round_trip_benchmarks();
                           bench::add_wait_benchmarks();
                           bench::add_submit_cost_benchmarks();
                           bench::add_streaming_benchmarks();
                       }});
}
