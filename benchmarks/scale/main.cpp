// Whether time and host memory grow faster than the job.
#include "handle_jobs.hpp"
#include "memory_jobs.hpp"

int main(int argc, char** argv) {
    return bench::run(argc, argv,
                      {.columns = {"Job", "Phase", "Time an item, at a tenth", "At full size",
                                   "Host memory an item, at a tenth", "At full size"},
                       .open_device = [] { return bench::session().name(); },
                       .add_benchmarks =
                           [] {
                               bench::add_handle_benchmarks();
                               bench::add_memory_benchmarks();
                           }});
}
