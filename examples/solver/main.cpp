// Runs one solver on the known fix and three ways on umem, and checks each against the CPU.
#include "plate.hpp"
#include "storage.hpp"
#include "tiled_plate.hpp"

#include <support/known_fix.hpp>

#include <chrono>
#include <cstdio>
#include <exception>
#include <optional>

namespace {

/// Prints a line for each run. The first is the baseline, whose answer the rest must match exactly.
class comparison {
public:
    comparison(const support::opencl_session& session, std::size_t tiles_across)
        : session_(session), tiles_across_(tiles_across) {}

    void run(const char* title, auto storage) {
        const support::owned_kernel kernel = session_.build_kernel(solver::relax_source, "relax");
        solver::tiled_plate plate{storage, kernel.get(), tiles_across_};
        plate.relax(0, 0); // Changes nothing, but some drivers compile at the first launch.

        const auto start = std::chrono::steady_clock::now();
        const solver::solution answer = plate.solve();
        const milliseconds time = std::chrono::steady_clock::now() - start;
        if (!baseline_) {
            baseline_ = {answer, time};
        }

        const bool right = answer.cells == baseline_->answer.cells && is_near_reference(answer);
        all_right_ = all_right_ && right;
        std::printf("  %-18s %8.1f ms for %d steps, %5.1f times as fast  (%s)\n", title,
                    time.count(), answer.steps, baseline_->time / time, right ? "right" : "WRONG");
    }

    [[nodiscard]] bool all_right() const { return all_right_; }

private:
    using milliseconds = std::chrono::duration<double, std::milli>;

    struct outcome {
        solver::solution answer;
        milliseconds time;
    };

    /// The CPU may fuse a multiply and an add, and so stop a step or two sooner or later.
    [[nodiscard]] bool is_near_reference(const solver::solution& answer) const {
        return std::ranges::equal(answer.cells, reference_.cells, [](float ours, float theirs) {
            return std::abs(ours - theirs) <= 5e-3F; // False for a NaN too.
        });
    }

    const support::opencl_session& session_;
    std::size_t tiles_across_;
    solver::solution reference_ = solver::solve_on_cpu(tiles_across_ * solver::tile_side);
    std::optional<outcome> baseline_;
    bool all_right_ = true;
};

} // namespace

int main() try {
    const support::opencl_session session;
    // A CPU, or the strict layer's simulated GPU, would take minutes over the large plate.
    const bool is_fast = session.is_gpu() && !session.name().starts_with("strict");
    const std::size_t across = is_fast ? solver::most_tiles_across : 4;
    const std::size_t side = across * solver::tile_side;
    std::printf("Heat in a plate on %s\n"
                "%zu x %zu cells in %zu separately allocated tiles. After every launch the host "
                "reads\nthe residual and changes the parameters.\n",
                session.name().c_str(), side, side, across * across);

    comparison runs{session, across};
    {
        support::known_fix fix{session};
        runs.run("Known fix:", solver::on_pointers{fix});
    }
    {
        support::umem_memory eager{session};
        runs.run("umem, eager:", solver::on_pointers{eager});
    }
    {
        support::umem_memory lazy{session, {.remap = umem::remap::on_touch}};
        runs.run("umem, first touch:", solver::on_pointers{lazy});
        if (const umem::remap_decision remap = lazy.heap().remap();
            remap.mode != umem::remap::on_touch) {
            std::printf("    First touch is not in force; %s.\n", remap.reason.c_str());
        }
    }
    {
        support::umem_memory memory{session};
        runs.run("umem, buffers:", solver::in_buffers{memory});
    }

    if (runs.all_right()) {
        std::puts("All four answers are the same, bit for bit, and agree with the CPU's.");
    }
    if (!session.coarse_only()) {
        std::puts("This device has fine-grained SVM, so its maps move nothing and the known fix "
                  "costs little.");
    }
    return runs.all_right() ? 0 : 1;
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
