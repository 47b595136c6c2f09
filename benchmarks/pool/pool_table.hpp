// Rows and verdicts in the shape of the pool table.
#pragma once

#include <common/table.hpp>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace bench {

/// One cell for each pool. `suffix` picks among a pool's readings.
inline void add_pool_row(const std::string& work, const readings& figures,
                         const std::vector<verdict>& verdicts, const std::string& suffix = "") {
    std::vector<std::string> cells{work};
    for (const char* pool :
         {"umem", "umf_disjoint", "umf_scalable", "mimalloc", "svm_allocator", "cuda"}) {
        cells.push_back(format_reading(figures, pool + suffix));
    }
    add_row(std::move(cells), verdicts);
}

/// The time of UMF's better pool. Empty unless both ran, since either may be the better.
inline std::optional<double> best_umf_time(const readings& times) {
    if (!times.contains("umf_disjoint") || !times.contains("umf_scalable")) {
        return std::nullopt;
    }
    return std::min(times.at("umf_disjoint"), times.at("umf_scalable"));
}

inline std::vector<verdict> faster_than_umf_by(double factor, const readings& times) {
    if (const auto umf = best_umf_time(times)) {
        return {faster_by(factor, times.at("umem"), *umf, "UMF")};
    }
    return {};
}

} // namespace bench
