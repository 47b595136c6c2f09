#pragma once

#include <common/table.hpp>

#include <string>
#include <vector>

namespace bench {

void add_policy_benchmarks();
void add_copy_benchmarks();
void add_map_table_benchmarks();

/// A row with the readings "umem" and "baseline", each with `suffix`.
inline void add_comparison(const std::string& work, const std::string& baseline,
                           const readings& times, const std::vector<verdict>& verdicts,
                           const std::string& suffix = "") {
    add_row({work, format_reading(times, "umem" + suffix), baseline,
             format_reading(times, "baseline" + suffix)},
            verdicts);
}

} // namespace bench
