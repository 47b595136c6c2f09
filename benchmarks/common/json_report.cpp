#include "json_report.hpp"

#include "table.hpp"

#include <json/json.h>

#include <cmath>
#include <fstream>
#include <stdexcept>
#include <string_view>
#include <thread>

namespace bench {
namespace {

using json = Json::Value;

#ifdef __clang__
constexpr const char* compiler = __VERSION__;
#else
constexpr const char* compiler = "g++ " __VERSION__;
#endif

#ifdef __OPTIMIZE__
constexpr bool optimised = true;
#else
constexpr bool optimised = false;
#endif

json to_json(const std::string& text) {
    return text;
}

json to_json(double number) {
    return std::isfinite(number) ? json(number) : json();
}

json to_json(const verdict& judged) {
    json object;
    object["measured"] = judged.measured;
    object["target"] = judged.target;
    object["met"] = judged.met;
    return object;
}

json to_json(const table_row& row);

template <class Element>
json to_json(const std::vector<Element>& elements) {
    json array(Json::arrayValue);
    for (const Element& element : elements) {
        array.append(to_json(element));
    }
    return array;
}

template <class Value>
json to_json(const std::map<std::string, Value>& values) {
    json object(Json::objectValue);
    for (const auto& [name, value] : values) {
        object[name] = to_json(value);
    }
    return object;
}

json to_json(const table_row& row) {
    json object;
    object["cells"] = to_json(row.cells);
    object["verdicts"] = to_json(row.verdicts);
    object["result"] = row.result();
    return object;
}

std::string program_name(const std::string& path) {
    constexpr std::string_view prefix = "umem-bench-";
    const std::string file = path.substr(path.rfind('/') + 1);
    return file.starts_with(prefix) ? file.substr(prefix.size()) : file;
}

} // namespace

void write_json(const std::string& file, const finished_run& run) {
    json report;
    report["program"] = program_name(run.program_path);
    report["device"] = run.device;
    report["compiler"] = compiler;
    report["optimised"] = optimised;
    report["quick"] = quick();
    report["host_threads"] = std::thread::hardware_concurrency();
    report["columns"] = to_json(run.columns);
    report["rows"] = to_json(table_rows());
    report["notes"] = to_json(table_notes());
    report["readings"] = to_json(run.readings_by_benchmark);
    std::ofstream out(file);
    if (!(out << report << '\n' << std::flush)) {
        throw std::runtime_error("cannot write " + file);
    }
}

} // namespace bench
