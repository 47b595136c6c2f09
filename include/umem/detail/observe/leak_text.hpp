// The wording of a leak report.
#pragma once

#include <umem/detail/errors.hpp>
#include <umem/detail/observe/block_ledger.hpp>
#include <umem/detail/observe/quote.hpp>

#include <algorithm>
#include <string>
#include <tuple>
#include <vector>

namespace umem::detail {

struct leak_line {
    const block_ledger::likeness<std::string>* like;
    block_tally tally;
    bool dropped;
};

inline std::string describe(block_tally tally, memory_role role = memory_role::block) {
    const char* noun = role == memory_role::buffer  ? " buffer"
                       : role == memory_role::range ? " mirrored range"
                                                    : " block";
    return join(tally.bytes, tally.bytes == 1 ? " byte in " : " bytes in ", tally.blocks, noun,
                tally.blocks == 1 ? "" : "s");
}

inline std::string describe(const leak_line& leak) {
    const auto& [heap_label, label, file, line, role] = *leak.like;
    std::string text = describe(leak.tally, role);
    if (!label.empty()) {
        append_quoted(text += ' ', label);
    }
    if (!heap_label.empty()) {
        append_quoted(text += " of heap ", heap_label);
    }
    if (line != 0) {
        append_escaped(text += ", from ", file);
        text += join(":", line);
    }
    return text + (leak.dropped ? ", ended with the heap" : "");
}

inline block_tally total_from(const std::vector<leak_line>& leaks, std::size_t first) {
    block_tally total;
    for (std::size_t index = first; index < leaks.size(); ++index) {
        total.blocks += leaks[index].tally.blocks;
        total.bytes += leaks[index].tally.bytes;
    }
    return total;
}

/// A total, and then a line for each of the largest groups. Empty if there are none.
inline std::string describe_leaks(const block_ledger& ledger, std::size_t max_lines) {
    std::vector<leak_line> leaks;
    for (const auto& [like, group] : ledger.groups()) {
        for (const leak_line next :
             {leak_line{&like, group.live, false}, leak_line{&like, group.dropped, true}}) {
            if (next.tally.blocks != 0) {
                leaks.push_back(next);
            }
        }
    }
    if (leaks.empty()) {
        return {};
    }
    std::sort(leaks.begin(), leaks.end(), [](const leak_line& a, const leak_line& b) {
        return std::tie(b.tally.bytes, *a.like, a.dropped) <
               std::tie(a.tally.bytes, *b.like, b.dropped);
    });
    std::string text = join("umem: not freed: ", describe(total_from(leaks, 0)), "\n");
    for (std::size_t index = 0; index < std::min(max_lines, leaks.size()); ++index) {
        text += join("  ", describe(leaks[index]), "\n");
    }
    if (leaks.size() > max_lines) {
        text += join("  and ", describe(total_from(leaks, max_lines)), " more\n");
    }
    return text;
}

} // namespace umem::detail
