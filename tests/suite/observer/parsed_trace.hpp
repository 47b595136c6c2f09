// Reads a trace with Python's JSON parser, which Meson brings and which owes nothing to umem.
#pragma once

#include "../catch.hpp"

#include <cstdio>
#include <map>
#include <string>
#include <vector>

namespace suite::observing {

/// The fields of an event, and those of its `args`.
using trace_event = std::map<std::string, std::string>;

/// Fails the test unless the file is valid UTF-8 and JSON.
inline std::vector<trace_event> parse_trace(const std::string& path) {
    const std::string command = R"(python3 -I -S -c '
import json, sys
for event in json.load(open(sys.argv[1], encoding="utf-8")):
    event = {**event.pop("args", {}), **event}
    sys.stdout.buffer.write(b"%d " % len(event))
    for text in (str(part).encode() for field in event.items() for part in field):
        sys.stdout.buffer.write(b"%d:%s" % (len(text), text))
' ')" + path + "'";
    std::FILE* parsed = popen(command.c_str(), "r");
    REQUIRE(parsed != nullptr);
    const auto read_number = [&] {
        std::size_t number = 0;
        for (int next = std::fgetc(parsed); next >= '0' && next <= '9'; next = std::fgetc(parsed)) {
            number = (10 * number) + static_cast<std::size_t>(next - '0');
        }
        return number;
    };
    const auto read_text = [&] {
        std::string text(read_number(), '\0');
        text.resize(std::fread(text.data(), 1, text.size(), parsed));
        return text;
    };
    std::vector<trace_event> events;
    while (std::size_t fields = read_number()) {
        for (trace_event& event = events.emplace_back(); fields > 0; --fields) {
            const std::string key = read_text();
            event[key] = read_text();
        }
    }
    REQUIRE(pclose(parsed) == 0);
    return events;
}

inline std::vector<trace_event> events_with(std::vector<trace_event> events, const std::string& key,
                                            const std::string& value) {
    std::erase_if(events, [&](trace_event& event) { return event[key] != value; });
    return events;
}

} // namespace suite::observing
