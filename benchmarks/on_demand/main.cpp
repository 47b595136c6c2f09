// What it costs to move only what is touched: buffers, remap::on_touch and checked heaps.
#include "benchmarks.hpp"

int main(int argc, char** argv) {
    return bench::run(argc, argv,
                      {.columns = {"Work", "umem", "Compared with"},
                       .open_device = bench::open_opencl_device,
                       .add_benchmarks = [] {
                           bench::add_resident_benchmarks();
                           bench::add_touch_benchmarks();
                           bench::add_small_buffer_benchmarks();
                           bench::add_round_trip_benchmarks();
                       }});
}
