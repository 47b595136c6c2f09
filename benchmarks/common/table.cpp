#include "table.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <span>
#include <utility>

namespace bench {
namespace {

std::vector<table_row> rows;
std::vector<std::string> notes;

void print_row(const std::vector<std::string>& cells) {
    for (const std::string& cell : cells) {
        std::printf("| %s ", cell.c_str());
    }
    std::puts("|");
}

std::string join(const std::vector<verdict>& verdicts, std::string verdict::* part) {
    std::string joined;
    for (const verdict& each : verdicts) {
        joined += (joined.empty() ? "" : "; ") + each.*part;
    }
    return joined.empty() ? no_figure : joined;
}

std::string without_trailing_zeros(std::string number) {
    if (number.find('.') != std::string::npos) {
        number.erase(number.find_last_not_of('0') + 1);
        number.erase(number.find_last_not_of('.') + 1);
    }
    return number;
}

std::string three_digits(double value) {
    return format_number(value, int{value < 100} + int{value < 10});
}

std::string in_units(double value, double step, std::span<const char* const> units) {
    while (value >= step && units.size() > 1) {
        value /= step;
        units = units.subspan(1);
    }
    return without_trailing_zeros(three_digits(value)) + " " + units.front();
}

std::string format_limit(double limit) {
    return without_trailing_zeros(three_digits(limit)) + "×";
}

} // namespace

verdict at_most(double limit, double ours, double theirs, const std::string& peer) {
    return {three_digits(ours / theirs) + "× " + peer, "at most " + format_limit(limit),
            ours <= limit * theirs};
}

verdict faster_by(double factor, double ours, double theirs, const std::string& peer) {
    return {three_digits(theirs / ours) + "× as fast as " + peer,
            "at least " + format_limit(factor), theirs >= factor * ours};
}

const char* table_row::result() const {
    if (verdicts.empty()) {
        return "not judged";
    }
    return std::ranges::all_of(verdicts, &verdict::met) ? "met" : "MISSED";
}

void add_row(std::vector<std::string> cells, const std::vector<verdict>& verdicts) {
    rows.push_back({std::move(cells), verdicts});
}

void add_note(const std::string& note) {
    if (std::ranges::find(notes, note) == notes.end()) {
        notes.push_back(note);
    }
}

void print_table(std::vector<std::string> columns) {
    columns.insert(columns.end(), {"Measured", "Target", "Result"});
    print_row(columns);
    print_row(std::vector<std::string>(columns.size(), "---"));
    for (const table_row& row : rows) {
        std::vector<std::string> cells = row.cells;
        cells.insert(cells.end(), {join(row.verdicts, &verdict::measured),
                                   join(row.verdicts, &verdict::target), row.result()});
        print_row(cells);
    }
    std::puts("");
    for (const std::string& note : notes) {
        std::printf("- %s\n", note.c_str());
    }
}

const std::vector<table_row>& table_rows() {
    return rows;
}

const std::vector<std::string>& table_notes() {
    return notes;
}

std::string format_number(double value, int decimals) {
    std::array<char, 64> text{};
    std::snprintf(text.data(), text.size(), "%.*f", decimals, value);
    return text.data();
}

std::string format_count(std::size_t count) {
    std::string digits = std::to_string(count);
    for (std::size_t position = digits.size(); position > 3;) {
        position -= 3;
        digits.insert(position, 1, ',');
    }
    return digits;
}

std::string format_time(double nanoseconds) {
    return in_units(nanoseconds, 1000, std::array{"ns", "µs", "ms", "s"});
}

std::string format_bytes(double bytes) {
    return in_units(bytes, 1024, std::array{"B", "KiB", "MiB", "GiB"});
}

std::string format_reading(const readings& figures, const std::string& name) {
    const auto found = figures.find(name);
    if (found == figures.end()) {
        return no_figure;
    }
    return name.ends_with("_bytes") ? format_bytes(found->second) : format_time(found->second);
}

} // namespace bench
