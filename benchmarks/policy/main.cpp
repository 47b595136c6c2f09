// What each policy costs, and what is built on them: copies and the map table.
#include "benchmarks.hpp"

#include <common/opencl_sessions.hpp>

int main(int argc, char** argv) {
    return bench::run(argc, argv,
                      {.columns = {"Work", "umem", "Baseline", "Its time"},
                       .open_device = bench::open_opencl_device,
                       .add_benchmarks = [] {
                           bench::add_policy_benchmarks();
                           bench::add_copy_benchmarks();
                           bench::add_map_table_benchmarks();
                       }});
}
