// What each policy costs, and what is built on them: copies and the map table.
#include "benchmarks.hpp"

#include <common/harness.hpp>

int main(int argc, char** argv) {
    return bench::run(argc, argv,
                      {.columns = {"Work", "umem", "Baseline", "Its time"}, .add_benchmarks = [] {
                           bench::add_policy_benchmarks();
                           bench::add_copy_benchmarks();
                           bench::add_map_table_benchmarks();
                       }});
}
