// The settings of the random tests.
#pragma once

#include <cstdlib>
#include <numeric>
#include <string>
#include <vector>

namespace suite {

inline std::size_t model_setting(const char* name, std::size_t fallback) {
    const char* text = std::getenv(name); // NOLINT(concurrency-mt-unsafe): never set
    return text != nullptr ? std::stoul(text) : fallback;
}

/// UMEM_MODEL_SEEDS seeds, or `usual_count`, from UMEM_MODEL_SEED on.
inline std::vector<std::size_t> model_seeds(std::size_t usual_count) {
    std::vector<std::size_t> seeds(model_setting("UMEM_MODEL_SEEDS", usual_count));
    std::iota(seeds.begin(), seeds.end(), model_setting("UMEM_MODEL_SEED", 1));
    return seeds;
}

} // namespace suite
