// The Markdown table that ends a benchmark program.
#pragma once

#include "harness.hpp"

#include <cstddef>
#include <string>
#include <vector>

namespace bench {

/// One measured figure beside its target.
struct verdict {
    std::string measured;
    std::string target;
    bool met = false;
};

/// `ours` must be at most `limit` times `theirs`.
verdict at_most(double limit, double ours, double theirs, const std::string& peer);
/// `theirs` must be at least `factor` times `ours`.
verdict faster_by(double factor, double ours, double theirs, const std::string& peer);

struct table_row {
    std::vector<std::string> cells;
    std::vector<verdict> verdicts;

    /// "met", "MISSED" or "not judged".
    [[nodiscard]] const char* result() const;
};

/// The row is met if all its verdicts are. With none it is shown and not judged.
void add_row(std::vector<std::string> cells, const std::vector<verdict>& verdicts);
/// A line under the table. Repeats are dropped.
void add_note(const std::string& note);
void print_table(std::vector<std::string> columns);

const std::vector<table_row>& table_rows();
const std::vector<std::string>& table_notes();

inline const std::string no_figure = "–";

std::string format_number(double value, int decimals);
std::string format_count(std::size_t count);
std::string format_time(double nanoseconds);
std::string format_bytes(double bytes);
inline std::string format_bytes(std::size_t bytes) {
    return format_bytes(static_cast<double>(bytes));
}

/// The reading as a time or, if its name ends in _bytes, a size. A dash if it was not taken.
std::string format_reading(const readings& figures, const std::string& name);

} // namespace bench
