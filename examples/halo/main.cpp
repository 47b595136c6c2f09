// A stencil across MPI ranks. Each keeps a strip of the grid on its own device, and trades only the
// edges with its neighbours. MPI's default is to end the job on an error, so none is checked here.
#include "strip.hpp"

#include <cinttypes>
#include <cstdio>
#include <exception>

namespace {

bool run(example::place here) {
    if (here.ranks > static_cast<int>(example::rows)) {
        throw std::runtime_error("there are more ranks than rows");
    }
    const auto gpu = umem::open_default<umem::opencl>(example::wanted_device()).value();
    const auto heap = umem::make_heap<umem::CoarseGrainMapped>(gpu.device).value();
    example::strip strip{gpu, heap, here};

    strip.step(); // The first uploads the whole strip.
    const umem::heap_stats before = heap.stats();
    for (unsigned step = 1; step < example::steps; ++step) {
        strip.step();
    }
    const umem::heap_stats after = heap.stats();

    const std::uint64_t up = after.bytes_to_device - before.bytes_to_device;
    const std::uint64_t down = after.bytes_to_host - before.bytes_to_host;
    const std::uint64_t counted = example::steps - 1;
    const std::uint64_t halos = counted * 2 * example::columns * sizeof(example::cell);
    // Nothing at all moves on a device that shares the host's memory.
    const bool only_halos = up <= halos && down <= halos;
    std::printf("Rank %d has %u rows on %s. A step moves %" PRIu64 " B up and %" PRIu64
                " B down (%s)\n",
                here.rank, here.rows_of(here.rank), example::device_name(gpu.id).c_str(),
                up / counted, down / counted, only_halos ? "at most the halos" : "TOO MUCH");

    const std::vector<example::cell> answer = strip.gather();
    if (here.rank != 0) {
        return only_halos;
    }
    const bool right = answer == example::solve_on_one_rank();
    std::printf("After %u steps, the %u x %u cells %s the one-rank reference.\n", example::steps,
                example::rows, example::columns, right ? "equal" : "DIFFER from");
    return only_halos && right;
}

} // namespace

int main(int argc, char** argv) {
    // The driver starts threads, but only this one calls MPI.
    int granted = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &granted);
    example::place here;
    MPI_Comm_rank(MPI_COMM_WORLD, &here.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &here.ranks);

    bool right = false;
    try {
        right = run(here);
    } catch (const std::exception& failure) {
        std::fprintf(stderr, "Rank %d: %s\n", here.rank, failure.what());
        MPI_Abort(MPI_COMM_WORLD, 1); // The others would wait for this rank for ever.
    }
    MPI_Finalize();
    return right ? 0 : 1;
}
