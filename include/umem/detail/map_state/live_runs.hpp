// Chooses which parts of a slab to map.
#pragma once

#include <umem/detail/pool/pool.hpp>

#include <algorithm>
#include <vector>

namespace umem::detail {

inline constexpr std::size_t window_step = 4 * kib;

/// On an H200 one more map and unmap costs as much as moving this many bytes there and back.
inline constexpr std::size_t max_bridged_gap = 160 * kib;

/// What must be mapped to cover the slab's blocks and `extra`, and is not yet.
inline std::vector<range> missing_windows(pool& owner, slab& record, range extra) {
    const std::size_t slab_bytes = record.size();
    std::vector<range> runs;
    const auto add_run = [&](range run) {
        run = {run.begin / window_step * window_step,
               std::min(round_up(run.end, window_step), slab_bytes)};
        if (!runs.empty() && run.begin <= runs.back().end + max_bridged_gap) {
            runs.back().end = std::max(runs.back().end, run.end);
        } else {
            runs.push_back(run);
        }
    };
    owner.inspect(record, [&](const free_space& space) {
        space.for_each_used([&](range used) {
            if (!extra.empty() && extra.begin <= used.begin) {
                add_run(std::exchange(extra, {}));
            }
            add_run(used);
        });
    });
    if (!extra.empty()) {
        add_run(extra);
    }
    if (record.mapped.empty()) {
        return runs;
    }
    std::vector<range> missing;
    for (const range& run : runs) {
        record.mapped.for_each_missing(run, [&](range part) { missing.push_back(part); });
    }
    return missing;
}

} // namespace umem::detail
