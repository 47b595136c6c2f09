// Runs one solver on umem and on the known fix, and checks both against the CPU.
#include "plate.hpp"
#include "tiled_plate.hpp"

#include <support/known_fix.hpp>
#include <umem/opencl.hpp>

#include <chrono>
#include <cstdio>
#include <exception>

namespace {

/// All that the solver needs of umem.
class umem_memory {
public:
    explicit umem_memory(const support::opencl_session& session)
        : native_queue_(session.make_queue()),
          device_(umem::device<umem::opencl>::adopt(session.context(), session.device()).value()),
          queue_(device_.adopt(native_queue_.get()).value()),
          heap_(umem::make_heap<umem::CoarseGrainMapped>(device_).value()) {}

    [[nodiscard]] cl_command_queue queue() const { return native_queue_.get(); }
    void* allocate(std::size_t bytes) { return heap_.allocate(bytes).value(); }
    void submit(auto command) { queue_.submit(command).value(); }
    void finish() { queue_.finish().value(); }

private:
    support::owned_queue native_queue_;
    umem::device<umem::opencl> device_;
    umem::queue<umem::opencl> queue_;
    umem::heap<umem::CoarseGrainMapped<umem::opencl>> heap_;
};

struct run_result {
    double milliseconds;
    bool right;
};

template <class Memory>
run_result run(const char* title, const support::opencl_session& session,
               const solver::solution& reference) {
    const support::owned_kernel kernel = session.build_kernel(solver::relax_source, "relax");
    Memory memory{session};
    solver::tiled_plate plate{memory, kernel.get()};
    plate.relax(0, 0); // Changes nothing, but some drivers compile at the first launch.

    const auto start = std::chrono::steady_clock::now();
    const solver::solution result = plate.solve();
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;

    // The device may fuse a multiply and an add, and so stop a few steps sooner or later.
    constexpr float allowed_difference = 5e-4F;
    float largest_difference = 0;
    bool right = true;
    for (std::size_t index = 0; index < reference.cells.size(); ++index) {
        const float difference = std::abs(result.cells[index] - reference.cells[index]);
        largest_difference = std::max(largest_difference, difference);
        right = right && difference <= allowed_difference; // False for a NaN too.
    }
    std::printf("  %-11s %8.1f ms for %d steps; largest difference from the CPU %.1e  (%s)\n",
                title, time.count(), result.steps, double{largest_difference},
                right ? "right" : "WRONG");
    return {time.count(), right};
}

} // namespace

int main() try {
    const support::opencl_session session;
    std::printf(
        "Heat in a plate on %s\n"
        "%zu x %zu cells in %zu separately allocated tiles. After every launch the host "
        "reads\neach tile's residuals and changes the parameters, through plain pointers.\n",
        session.name().c_str(), solver::plate_side, solver::plate_side, solver::tile_count);

    const solver::solution reference = solver::solve_on_cpu();
    const run_result ours = run<umem_memory>("umem:", session, reference);
    const run_result theirs = run<support::known_fix>("Known fix:", session, reference);
    std::printf("umem ran %.1f times as fast as the known fix.\n",
                theirs.milliseconds / ours.milliseconds);
    if (!session.coarse_only()) {
        std::puts("This device has fine-grained SVM, so its maps move nothing and the known fix "
                  "costs little.");
    }
    return ours.right && theirs.right ? 0 : 1;
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
