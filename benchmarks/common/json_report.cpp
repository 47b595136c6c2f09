#include "json_report.hpp"

#include "table.hpp"

#include <picojson.h>

#include <cmath>
#include <fstream>
#include <stdexcept>
#include <string_view>
#include <thread>

namespace bench {
namespace {

using json = picojson::value;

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
    return json(text);
}

json to_json(double number) {
    return std::isfinite(number) ? json(number) : json();
}

json to_json(const verdict& judged) {
    return json(picojson::object{{"measured", json(judged.measured)},
                                 {"target", json(judged.target)},
                                 {"met", json(judged.met)}});
}

json to_json(const table_row& row);

template <class Element>
json to_json(const std::vector<Element>& elements) {
    picojson::array array;
    for (const Element& element : elements) {
        array.push_back(to_json(element));
    }
    return json(std::move(array));
}

template <class Value>
json to_json(const std::map<std::string, Value>& values) {
    picojson::object object;
    for (const auto& [name, value] : values) {
        object[name] = to_json(value);
    }
    return json(std::move(object));
}

json to_json(const table_row& row) {
    return json(picojson::object{{"cells", to_json(row.cells)},
                                 {"verdicts", to_json(row.verdicts)},
                                 {"result", json(row.result())}});
}

std::string program_name(const std::string& path) {
    constexpr std::string_view prefix = "umem-bench-";
    const std::string file = path.substr(path.rfind('/') + 1);
    return file.starts_with(prefix) ? file.substr(prefix.size()) : file;
}

} // namespace

void write_json(const std::string& file, const finished_run& run) {
    const json report(picojson::object{
        {"program", json(program_name(run.program_path))},
        {"device", json(run.device)},
        {"compiler", json(compiler)},
        {"optimised", json(optimised)},
        {"quick", json(quick())},
        {"host_threads", to_json(std::thread::hardware_concurrency())},
        {"columns", to_json(run.columns)},
        {"rows", to_json(table_rows())},
        {"notes", to_json(table_notes())},
        {"readings", to_json(run.readings_by_benchmark)},
    });
    std::ofstream out(file);
    if (!(out << report.serialize(true) << std::flush)) {
        throw std::runtime_error("cannot write " + file);
    }
}

} // namespace bench
