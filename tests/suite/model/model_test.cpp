// Random legal programs over the whole library, against a model. scripts/model runs many more.
#include "../seeds.hpp"
#include "generator.hpp"
#include "shrink.hpp"
#include "trial.hpp"

#include <algorithm>

namespace suite::model {
namespace {

using namespace std::chrono_literals;

/// Shrinks a failure, and explains it.
std::string report(trials& runs, const machine& on, const scenario& failing, std::string failure) {
    const std::string seed = std::to_string(failing.code.seed);
    // Shrinking could crash or hang, so the seed comes first.
    std::cout << "The program of seed " << seed << " fails: " << failure << '\n' << std::flush;
    const auto give_up = std::chrono::steady_clock::now() + 60s;
    const scenario smallest = shrink(failing, on, [&](const scenario& smaller) {
        const bool repeatable = smaller.code.threads == 1 && strict::active() &&
                                smaller.code.schedule != strict::schedule::threads;
        for (int tries = repeatable ? 1 : 20;
             tries > 0 && std::chrono::steady_clock::now() < give_up; --tries) {
            if (outcome result = runs.run(smaller, 1s); !result.failure.empty()) {
                failure = std::move(result.failure);
                return true;
            }
        }
        return false;
    });
    return "UMEM_MODEL_SEED=" + seed + " fails. Shrunk from " +
           std::to_string(failing.code.steps.size()) + " steps:\n" + describe(smallest.code, on) +
           failure;
}

TEST_CASE("Random programs agree with the model", "[model][programs]") {
    const surveyed_machine on;
    trials runs(on);
    const std::chrono::seconds patience(model_setting("UMEM_MODEL_PATIENCE", 20));
    const std::size_t progress = model_setting("UMEM_MODEL_PROGRESS", 0);
    const auto seeds = model_seeds(100);
    std::size_t programs = 0;
    std::size_t steps = 0;
    std::size_t bytes = 0;
    for (const std::size_t seed : seeds) {
        CAPTURE(seed); // For a crash.
        const scenario played = generate(seed, on);
        const outcome result = runs.run(played, patience);
        if (!result.failure.empty()) {
            FAIL(report(runs, on, played, result.failure));
        }
        ++programs;
        steps += played.code.steps.size();
        bytes += result.bytes_compared;
        if (progress != 0 && (programs % progress == 0 || programs == seeds.size())) {
            std::cout << programs << " programs, " << steps << " steps, " << bytes
                      << " bytes compared\n"
                      << std::flush;
        }
    }
    CHECK(steps > 0);
}

} // namespace
} // namespace suite::model
