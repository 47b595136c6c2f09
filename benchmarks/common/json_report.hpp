// A program's results for other programs, such as the plots. docs/performance.md gives the format.
#pragma once

#include "harness.hpp"

#include <map>
#include <string>
#include <vector>

namespace bench {

struct finished_run {
    std::string program_path;
    std::string device;
    std::vector<std::string> columns;
    std::map<std::string, readings> readings_by_benchmark;
};

/// Writes the run with the table's rows and notes. Throws if the file cannot be written.
void write_json(const std::string& file, const finished_run& run);

} // namespace bench
