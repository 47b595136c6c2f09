// umem's pool beside UMF, mimalloc, Khronos's SVMAllocator and CUDA's stream-ordered pool.
#include "benchmarks.hpp"

#include <common/opencl_sessions.hpp>

int main(int argc, char** argv) {
    return bench::run(argc, argv,
                      {.columns = {"Work", "umem", "UMF disjoint", "UMF scalable", "mimalloc",
                                   "cl::SVMAllocator", "CUDA"},
                       .open_device = bench::open_opencl_device,
                       .add_benchmarks = [] {
                           bench::add_churn_benchmarks();
                           bench::add_lookup_benchmarks();
                           bench::add_queue_ordered_benchmarks();
                           bench::add_reserved_memory_benchmarks();
                           bench::add_metadata_benchmarks();
                       }});
}
